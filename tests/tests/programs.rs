//! The execution tests. Each program under `tests/programs` is compiled in several ways and run in
//! the testbed, where it must print what it prints on `java`. `docs/testing.md` has the details.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::{Arc, OnceLock};
use std::{env, fs, io, panic};

use libtest_mimic::{Arguments, Failed, Trial};
use oatmill_compiler::{
    Cpu, Isa, Job, Observer, Options, Output, Pattern, Problem, Source, Target,
};
use oatmill_tests::{Form, Programs, jdk_home, scratch};
use similar::TextDiff;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/programs");

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Default,
    Quick,
    /// For this machine's CPU.
    Native,
    /// Without a JDK, so that no class links and every reference is left to the runtime.
    Unbound,
}

fn main() -> io::Result<ExitCode> {
    let folder = scratch();
    let workshop = Arc::new(Workshop { folder: folder.path().into(), prepared: OnceLock::new() });
    let mut trials = Vec::new();
    for form in Form::ALL {
        for mode in [Mode::Default, Mode::Quick, Mode::Native, Mode::Unbound] {
            let name = format!("{}-{mode:?}", form.name).to_lowercase();
            let variant =
                Variant { workshop: workshop.clone(), form, mode, name, oat: OnceLock::new() };
            let variant = Arc::new(variant);
            for main in form.programs()? {
                let variant = variant.clone();
                trials.push(Trial::test(format!("{}/{main}", variant.name), move || {
                    variant.run(&main)
                }));
            }
        }
    }
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    if conclusion.has_failed() {
        eprintln!("What the tests ran is kept in {}", folder.keep().display());
    }
    Ok(conclusion.exit_code())
}

/// What all tests share, which the first to run makes.
struct Workshop {
    folder: PathBuf,
    prepared: OnceLock<Result<Prepared, Failed>>,
}

struct Prepared {
    library: PathBuf,
    programs: Programs,
}

impl Workshop {
    fn prepared(&self) -> Result<&Prepared, Failed> {
        // A panic would leave each test to try again.
        let prepare = || {
            panic::catch_unwind(|| self.prepare()).unwrap_or_else(|_| Err("a tool failed".into()))
        };
        self.prepared.get_or_init(prepare).as_ref().map_err(Failed::clone)
    }

    fn prepare(&self) -> Result<Prepared, Failed> {
        let programs = Programs::build(&self.folder)?;
        let mut options = Options::default();
        let patterns = fs::read_to_string(Path::new(ROOT).join("support/library.txt"))?;
        options.only = patterns
            .lines()
            .filter(|line| !line.starts_with('#'))
            .flat_map(str::split_whitespace)
            .map(Pattern::new)
            .collect();
        let mut inputs = Source::split("jrt:java.base");
        inputs.push(Source::Path(programs.support()));
        let job = Job::new(options, Some(&jdk_home()))?;
        let library = compile(job, &inputs, &[], Cpu::Baseline, self.folder.join("library.oat"))?;
        Ok(Prepared { library, programs })
    }
}

/// All the programs of one form, compiled in one way.
struct Variant {
    workshop: Arc<Workshop>,
    form: Form,
    mode: Mode,
    name: String,
    oat: OnceLock<Result<PathBuf, Failed>>,
}

impl Variant {
    fn compile(&self) -> Result<PathBuf, Failed> {
        let programs = &self.workshop.prepared()?.programs;
        let inputs = programs.class_path(self.form);
        let inputs: Vec<_> = inputs.into_iter().map(Source::Path).collect();
        let mut options = Options::default();
        options.verify_ir = true;
        options.quick = self.mode == Mode::Quick;
        let job = Job::new(options, Some(&jdk_home()))?;
        let job = if self.mode == Mode::Unbound { job.without_jdk() } else { job };
        let cpu = if self.mode == Mode::Native { Cpu::Native } else { Cpu::Baseline };
        let path = self.workshop.folder.join(&self.name).with_extension("oat");
        compile(job, &inputs, &[Source::Path(programs.support())], cpu, path)
    }

    fn run(&self, main: &str) -> Result<(), Failed> {
        let Prepared { library, programs } = self.workshop.prepared()?;
        let oat = self.oat.get_or_init(|| self.compile()).clone()?;
        let class_path = programs.class_path(self.form).into_iter().chain([programs.support()]);
        let mut testbed = Command::new(env!("CARGO_BIN_EXE_testbed"));
        testbed.arg(jdk_home()).arg(env::join_paths(class_path)?).arg(main);
        let output = testbed.arg(oat).arg(library).output()?;

        let expected = programs.expected(main)?;
        let [actual, log] =
            [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        if actual != expected || !output.status.success() {
            let differences = TextDiff::from_lines(&*expected, &*actual);
            let differences = differences.unified_diff().header("java", "testbed").to_string();
            let first: Vec<_> = differences.lines().take(30).collect();
            return Err(format!("{testbed:?}: {}\n{log}{}", output.status, first.join("\n")).into());
        }
        let collections: usize = log.trim().trim_end_matches(" collections").parse()?;
        assert_ne!(expected, "", "the program prints nothing");
        assert!(collections > 0, "no object was ever moved");
        Ok(())
    }
}

/// Fails on any problem, since every program is valid.
fn compile(
    job: Job,
    inputs: &[Source],
    libraries: &[Source],
    cpu: Cpu,
    path: PathBuf,
) -> Result<PathBuf, Failed> {
    struct Problems(String);
    impl Observer for Problems {
        fn problem(&mut self, problem: &Problem) {
            self.0 += &format!("{problem}\n");
        }
    }
    let mut problems = Problems(String::new());
    let output = Output { target: Target::new(Isa::X86_64, cpu)?, path: path.clone() };
    job.run(inputs, libraries, &[output], &mut problems)?;
    if problems.0.is_empty() { Ok(path) } else { Err(problems.0.into()) }
}
