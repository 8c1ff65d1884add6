//! The execution tests. Each program under `tests/programs`, and some random ones, are compiled for
//! each target in several ways and run in the testbed, where they must print what they print on
//! `java`. `docs/testing.md` has the details.

use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::{Arc, OnceLock};
use std::{env, fs, io, panic};

use libtest_mimic::{Arguments, Failed, Trial};
use oatmill_compiler::{
    Cpu, Isa, Job, Observer, Options, Output, Pattern, Problem, Source, Target,
};
use oatmill_tests::random::{Batch, Bytecode, Oracle, Program};
use oatmill_tests::{Form, Programs, jdk_home, scratch};
use similar::TextDiff;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/programs");
/// If this is set, every target is tested in every way, with so many random programs.
const THOROUGH: &str = "OATMILL_TARGET_PROGRAMS";
const RANDOM_PROGRAMS: u64 = 30;
/// So many are built and run together.
const BATCH_PROGRAMS: usize = 250;
const RANDOM_ROUNDS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Default,
    Quick,
    Full,
    /// Like `Full`, for this machine's CPU.
    Native,
    /// Like `Full`, without a JDK, so that no class links and every reference is left to the runtime.
    Unbound,
    UnboundQuick,
}

impl Mode {
    const PORTABLE: [Self; 5] =
        [Self::Default, Self::Quick, Self::Full, Self::Unbound, Self::UnboundQuick];

    fn is_quick(self) -> bool {
        matches!(self, Self::Quick | Self::UnboundQuick)
    }

    fn is_unbound(self) -> bool {
        matches!(self, Self::Unbound | Self::UnboundQuick)
    }
}

/// What a variant is compiled from.
#[derive(Clone, Copy)]
enum Input {
    Written(Form),
    /// The batch of this number.
    Random(Bytecode, usize),
}

impl Input {
    fn all(batches: usize) -> impl Iterator<Item = (Self, &'static str)> {
        let random = [(Bytecode::Class, "random-class"), (Bytecode::Dex, "random-smali")];
        let random = random.into_iter().flat_map(move |(bytecode, name)| {
            (0..batches).map(move |batch| (Self::Random(bytecode, batch), name))
        });
        Form::ALL.into_iter().map(|form| (Self::Written(form), form.name)).chain(random)
    }

    /// The modes that it is always tested in. Targets differ only after the front ends.
    fn modes(name: &str, is_host: bool) -> &'static [Mode] {
        match (name, is_host) {
            ("random-class", _) => &[Mode::Quick],
            ("random-smali", _) => &[Mode::Full],
            (_, true) => {
                &[Mode::Default, Mode::Quick, Mode::Native, Mode::Unbound, Mode::UnboundQuick]
            }
            ("class", false) => &[Mode::Full, Mode::Quick],
            ("smali", false) => &[Mode::Default],
            _ => &[],
        }
    }
}

fn main() -> io::Result<ExitCode> {
    let folder = scratch();
    let thorough =
        env::var(THOROUGH).ok().map(|count| count.parse().expect("a number of programs"));
    let seeds = Vec::from_iter(0..thorough.unwrap_or(RANDOM_PROGRAMS));
    let workshop = Arc::new(Workshop {
        folder: folder.path().into(),
        batches: seeds.chunks(BATCH_PROGRAMS).map(|it| (it.to_vec(), Once::default())).collect(),
        ..Workshop::default()
    });
    let mut trials = Vec::new();
    for isa in Isa::ALL {
        for (input, input_name) in Input::all(workshop.batches.len()) {
            let usual = Input::modes(input_name, Isa::host() == Some(isa));
            let more = Mode::PORTABLE.into_iter();
            let more = more.filter(|mode| thorough.is_some() && !usual.contains(mode));
            for mode in usual.iter().copied().chain(more) {
                let mut name = format!("{isa}-{input_name}-{mode:?}").to_lowercase();
                if let Input::Random(_, batch) = input {
                    name += &format!("-{batch}");
                }
                let workshop = workshop.clone();
                trials.extend(
                    Variant { workshop, isa, input, mode, name, oat: Once::default() }.trials()?,
                );
            }
        }
    }
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    if conclusion.has_failed() {
        eprintln!("What the tests ran is kept in {}", folder.keep().display());
    }
    Ok(conclusion.exit_code())
}

/// Something that the first test to need it makes.
struct Once<T>(OnceLock<Result<T, Failed>>);

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Once<T> {
    fn get(&self, make: impl FnOnce() -> Result<T, Failed>) -> Result<&T, Failed> {
        // A panic would leave each test to try again.
        let make = || {
            panic::catch_unwind(AssertUnwindSafe(make))
                .unwrap_or_else(|_| Err("a tool failed".into()))
        };
        self.0.get_or_init(make).as_ref().map_err(Failed::clone)
    }
}

/// What all tests share.
#[derive(Default)]
struct Workshop {
    folder: PathBuf,
    programs: Once<Programs>,
    /// Each with its seeds.
    batches: Vec<(Vec<u64>, Once<Batch>)>,
    libraries: [Once<PathBuf>; Isa::ALL.len()],
}

impl Workshop {
    fn programs(&self) -> Result<&Programs, Failed> {
        self.programs.get(|| Ok(Programs::build(&self.folder)?))
    }

    fn random(&self, number: usize) -> Result<&Batch, Failed> {
        let (seeds, batch) = &self.batches[number];
        batch.get(|| {
            let programs = Vec::from_iter(seeds.iter().copied().map(Program::generate));
            let folder = self.folder.join(format!("random-{number}"));
            Ok(Oracle::start(RANDOM_ROUNDS)?.build(&programs, Bytecode::Dex, &folder)?)
        })
    }

    fn library(&self, isa: Isa) -> Result<&PathBuf, Failed> {
        self.libraries[isa as usize].get(|| {
            let mut options = Options::default();
            let patterns = fs::read_to_string(Path::new(ROOT).join("support/library.txt"))?;
            options.only = patterns
                .lines()
                .filter(|line| !line.starts_with('#'))
                .flat_map(str::split_whitespace)
                .map(Pattern::new)
                .collect();
            let mut inputs = Source::split("jrt:java.base");
            inputs.push(Source::Path(self.programs()?.support()));
            let job = Job::new(options, Some(&jdk_home()))?;
            let path = self.folder.join(format!("{isa}-library.oat"));
            compile(job, &inputs, &[], Target::new(isa, Cpu::Baseline)?, path)
        })
    }
}

/// All the programs of one input, compiled in one way.
struct Variant {
    workshop: Arc<Workshop>,
    isa: Isa,
    input: Input,
    mode: Mode,
    name: String,
    oat: Once<PathBuf>,
}

impl Variant {
    fn trials(self) -> io::Result<Vec<Trial>> {
        let mains = match self.input {
            Input::Written(form) => form.programs()?,
            Input::Random(..) => vec!["Main".into()],
        };
        let variant = Arc::new(self);
        let trial = |main: String| {
            let variant = variant.clone();
            Trial::test(format!("{}/{main}", variant.name), move || variant.run(&main))
        };
        Ok(mains.into_iter().map(trial).collect())
    }

    fn class_path(&self) -> Result<Vec<PathBuf>, Failed> {
        Ok(match self.input {
            Input::Written(form) => self.workshop.programs()?.class_path(form),
            Input::Random(bytecode, batch) => self.workshop.random(batch)?.class_path(bytecode),
        })
    }

    fn compile(&self) -> Result<PathBuf, Failed> {
        let inputs: Vec<_> = self.class_path()?.into_iter().map(Source::Path).collect();
        let mut options = Options::default();
        options.verify_ir = true;
        options.quick = self.mode.is_quick();
        options.full = !options.quick && self.mode != Mode::Default;
        let job = Job::new(options, Some(&jdk_home()))?;
        let job = if self.mode.is_unbound() { job.without_jdk() } else { job };
        let cpu = if self.mode == Mode::Native { Cpu::Native } else { Cpu::Baseline };
        let path = self.workshop.folder.join(&self.name).with_extension("oat");
        let support = Source::Path(self.workshop.programs()?.support());
        compile(job, &inputs, &[support], Target::new(self.isa, cpu)?, path)
    }

    fn run(&self, main: &str) -> Result<(), Failed> {
        let (programs, library) = (self.workshop.programs()?, self.workshop.library(self.isa)?);
        let oat = self.oat.get(|| self.compile())?;
        let class_path = self.class_path()?.into_iter().chain([programs.support()]);
        let mut testbed = Command::new(env!("CARGO_BIN_EXE_testbed"));
        testbed.arg(jdk_home()).arg(env::join_paths(class_path)?).arg(main);
        let output = testbed.arg(oat).arg(library).output()?;

        let expected = match self.input {
            Input::Written(_) => programs.expected(main)?,
            Input::Random(_, batch) => self.workshop.random(batch)?.expected.clone(),
        };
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
    target: Target,
    path: PathBuf,
) -> Result<PathBuf, Failed> {
    struct Problems(String);
    impl Observer for Problems {
        fn problem(&mut self, problem: &Problem) {
            self.0 += &format!("{problem}\n");
        }
    }
    let mut problems = Problems(String::new());
    let output = Output { target, path: path.clone() };
    job.run(inputs, libraries, &[output], &mut problems)?;
    if problems.0.is_empty() { Ok(path) } else { Err(problems.0.into()) }
}
