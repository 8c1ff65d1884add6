//! Runs a built test in one VM.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::Suite;
use super::build::{Builder, copy_folder, jars, join, source_path, text};
use super::plan::{Plan, Run};
use crate::{jdk_home, scratch};

/// `Wrapper.java` ends with this if the action has passed, or else prints it.
const PASSED: i32 = 95;
const PRINTED_PASS: &str = "The wrapper's status is 95";
/// What oatmill prints when it has gone wrong, whether or not it goes on.
const BUGS: [&str; 2] = ["a bug in oatmill", "panicked at"];
/// What it prints when it leaves a command line to `java`.
const HANDED_OVER: &str = "oatmill: handing over";
/// The status of `timeout` once its limit is up.
const TIMED_OUT: i32 = 124;

/// What runs a test: `java`, or oatmill in one of its ways.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Vm {
    /// The oracle.
    #[value(skip)]
    Java,
    /// Compiled ahead
    Stored,
    /// Compiled by the JIT before it first runs
    Eager,
    /// Compiled speculatively after so short a profile that many guesses fail
    Speculative,
}

impl Vm {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Java => "java",
            Self::Stored => "stored",
            Self::Eager => "eager",
            Self::Speculative => "speculative",
        }
    }

    fn options(self) -> &'static [&'static str] {
        match self {
            Self::Java => &["-XX:+UseSerialGC"],
            Self::Stored => &["--aot"],
            Self::Eager => &["--no-oat", "-Xjitthreshold:0"],
            Self::Speculative => {
                &["--no-oat", "-Xjitthreshold:20", "-Xjitspeculate", "-Xjitsamples:1"]
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    Passed,
    Failed,
    TimedOut,
    Crashed,
}

pub(super) struct Outcome {
    pub(super) vm: Vm,
    pub(super) ending: Ending,
    pub(super) time: Duration,
    pub(super) log: PathBuf,
}

/// Where one worker runs its tests. Their class paths then have the same names, so that the code of
/// TestNG and JUnit is reused from one to the next.
pub(super) struct Workplace<'s> {
    suite: &'s Suite,
    wrapper: &'s Path,
    folder: TempDir,
}

impl<'s> Workplace<'s> {
    pub(super) fn new(suite: &'s Suite, builder: &'s Builder) -> Self {
        Self { suite, wrapper: &builder.wrapper, folder: scratch() }
    }

    /// Runs the test that was built in `built`, where its log goes, up to the first action that fails.
    pub(super) fn run(&self, plan: &Plan, built: &Path, vm: Vm) -> io::Result<Outcome> {
        // A test may change any of these.
        for name in ["classes", "work", "home"] {
            _ = fs::remove_dir_all(self.path(name));
            fs::create_dir_all(self.path(name))?;
        }

        let (start, log) = (Instant::now(), built.join(vm.name()).with_extension("log"));
        let (mut output, mut ending) = (File::create(&log)?, Ending::Passed);
        let mut stage = None;
        for run in &plan.runs {
            if stage.replace(run.stage) != Some(run.stage) {
                let ending =
                    if run.stage < plan.stages() { run.stage.to_string() } else { "".into() };
                copy_folder(&built.join("classes").with_extension(ending), &self.path("classes"))?;
            }
            let mut command =
                self.command(plan, built, run, if run.is_driver() { Vm::Java } else { vm })?;
            writeln!(output, "$ {command:?}")?;
            let from = output.metadata()?.len() as usize;
            command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
            let status = command.process_group(0).status()?;
            ending = judge(run, status, &String::from_utf8_lossy(&fs::read(&log)?[from..]));
            if ending != Ending::Passed {
                break;
            }
        }
        Ok(Outcome { vm, ending, time: start.elapsed(), log })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, plan: &Plan, built: &Path, run: &Run, vm: Vm) -> io::Result<Command> {
        // Many of the tests that are known to fail do so by never ending.
        let is_listed = vm != Vm::Java && super::expected::reason(&plan.test.name).is_some();
        let factor = if is_listed { 1.0 } else { self.suite.timeout_factor };
        let seconds = f64::from(run.timeout) * factor;
        let mut command = Command::new("timeout");
        command.args(["--kill-after=5", &seconds.to_string()]).current_dir(self.path("work"));
        command.env_clear().env("PATH", "/bin:/usr/bin").env("LC_ALL", "C.UTF-8");
        command.env("HOME", self.path("home"));
        command.env("OATMILL_CACHE", &self.suite.cache).env("OATMILL_NO_LEARN", "1");
        if run.is_script() {
            self.add_script(&mut command, plan, run, vm)?;
            return Ok(command);
        } else if vm == Vm::Java {
            command.arg(jdk_home().join("bin/java"));
        } else {
            command.arg(&self.suite.oatmill).args(["run", "--jdk"]).arg(jdk_home());
        }
        command.args(vm.options()).arg("-ea").args(&plan.access);

        let own = [self.path("classes"), plan.test.folder().into()];
        command
            .arg("-cp")
            .arg(join(own.into_iter().chain(jars(plan)).chain([self.wrapper.into()])));
        for (_, modules) in plan.module_libraries() {
            command.arg("-p").arg(built.join("modules"));
            command.arg(format!("--add-modules={}", modules.join(",")));
        }
        let properties =
            self.properties(plan, self.home(if plan.is_of_agents() { vm } else { Vm::Java })?);
        command.args(properties.iter().map(|(name, value)| format!("-D{name}={value}")));
        if let Some((file, extends)) = &run.policy {
            let own = self.write_policy(plan, file)?;
            command.arg("-Djava.security.manager=default");
            command.arg(format!(
                "-Djava.security.policy={}{}",
                if *extends { "" } else { "=" },
                text(own)
            ));
        }
        let expand = |word: &String| {
            let word = word.replace('"', "");
            properties
                .iter()
                .fold(word, |word, (name, it)| word.replace(&format!("${{{name}}}"), it))
        };
        command.args(run.options.iter().map(expand));
        command.args(["oatmill.Wrapper", &run.kind, &run.class]).args(run.args.iter().map(expand));
        Ok(command)
    }

    /// A JDK's folder whose `java` is this VM.
    fn home(&self, vm: Vm) -> io::Result<String> {
        if vm == Vm::Java {
            return Ok(text(jdk_home()));
        }
        let mut oatmill = Command::new(&self.suite.oatmill);
        oatmill.env("XDG_DATA_HOME", self.path("data")).args(["home", "--jdk"]).arg(jdk_home());
        Ok(String::from_utf8_lossy(&oatmill.output()?.stdout).trim_end().into())
    }

    fn add_script(&self, command: &mut Command, plan: &Plan, run: &Run, vm: Vm) -> io::Result<()> {
        command
            .env("TESTJAVA", self.home(vm)?)
            .env("COMPILEJAVA", jdk_home())
            .env("FS", "/")
            .env("PS", ":");
        command.env("TESTSRC", plan.test.folder()).env("TESTROOT", plan.test.root());
        command.env("TESTCLASSES", self.path("classes")).env("TESTCLASSPATH", self.path("classes"));
        // The arguments are quoted as a shell would have them.
        let line = format!(r#"sh "$TESTSRC/{}" {}"#, run.class, run.args.join(" "));
        command.args(["sh", "-c", &line]);
        Ok(())
    }

    /// What jtreg tells a test, which starts any other VM from `home`.
    fn properties(&self, plan: &Plan, home: String) -> Vec<(&'static str, String)> {
        let test = plan.test;
        let options = ["test.vm.opts", "test.java.opts", "test.tool.vm.opts", "test.compiler.opts"];
        let mut properties = Vec::from(options.map(|name| (name, String::new())));
        properties.extend([
            ("test.name", test.name.clone()),
            ("test.file", text(&test.file)),
            ("test.root", text(test.root())),
            ("test.src", text(test.folder())),
            ("test.src.path", join(source_path(plan))),
            ("test.classes", text(self.path("classes"))),
            ("test.class.path", text(self.path("classes"))),
            ("test.jdk", home),
            ("compile.jdk", text(jdk_home())),
            ("test.timeout.factor", "1.0".into()),
            // Workers must not meet in the user's preferences.
            ("java.util.prefs.userRoot", text(self.path("home"))),
            ("java.util.prefs.systemRoot", text(self.path("home"))),
        ]);
        properties
    }

    /// The test's policy, and every permission for the code that runs the test.
    fn write_policy(&self, plan: &Plan, own: &Path) -> io::Result<PathBuf> {
        let mut policy = fs::read_to_string(own).unwrap_or_default();
        for code in jars(plan).iter().map(text).chain([text(self.wrapper) + "/"]) {
            policy += &format!(
                "\ngrant codeBase \"file:{code}\" {{ permission java.security.AllPermission; }};"
            );
        }
        fs::write(self.path("policy"), policy).map(|()| self.path("policy"))
    }
}

fn judge(run: &Run, status: ExitStatus, output: &str) -> Ending {
    let passed = match run.is_script() {
        true => status.success() && !output.contains(HANDED_OVER),
        false => status.code() == Some(PASSED) || output.contains(PRINTED_PASS),
    };
    if status.code() == Some(TIMED_OUT) || status.signal() == Some(libc::SIGKILL) {
        Ending::TimedOut
    } else if status.signal().is_some() || BUGS.iter().any(|words| output.contains(words)) {
        Ending::Crashed
    } else if passed == run.must_fail {
        Ending::Failed
    } else {
        Ending::Passed
    }
}
