//! The two launchers, and how a run is judged.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use libtest_mimic::Failed;
use oatmill_tests::{shared_cache, with_time_limit};
use similar::TextDiff;

use crate::release;

/// What oatmill says when it does without compiled code.
const FALLBACKS: [&str; 4] =
    [" is interpreted: ", " is not used: ", "warning: interpreting", "a bug in oatmill"];
const SHOWN_LINES: usize = 30;

pub(crate) fn java() -> Command {
    let mut java = with_time_limit(release::home().join("bin/java"));
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]);
    java
}

/// `oatmill run`.
pub(crate) fn oatmill(flags: &[&str]) -> Command {
    let mut oatmill = subcommand("run");
    oatmill.args(flags);
    oatmill
}

pub(crate) fn subcommand(name: &str) -> Command {
    let mut oatmill = with_time_limit(program());
    oatmill.env("OATMILL_CACHE", cache());
    oatmill.args([name, "--jdk"]).arg(jdk());
    oatmill
}

/// What oatmill runs on. `tests/aarch64` gives this and the next two for a guest of qemu.
pub(crate) fn jdk() -> PathBuf {
    env::var_os("OATMILL_GUEST_JDK").map_or_else(release::home, PathBuf::from)
}

pub(crate) fn program() -> PathBuf {
    env::var_os("OATMILL_GUEST").unwrap_or(env!("CARGO_BIN_EXE_oatmill").into()).into()
}

/// The C compiler for oatmill's libraries, if those of `java` will not do.
pub(crate) fn guest_compiler() -> Option<OsString> {
    env::var_os("OATMILL_GUEST_CC")
}

/// The tests of the command line copy from the usual one, and expect one JDK's code there.
pub(crate) fn cache() -> PathBuf {
    let usual = shared_cache(Path::new(env!("CARGO_TARGET_TMPDIR")));
    if release::is_usual() {
        usual
    } else {
        usual.with_added_extension(release::chosen().to_string())
    }
}

/// What is compared of a run.
#[derive(Clone)]
pub(crate) struct Outcome {
    stdout: String,
    status: Option<i32>,
}

impl Outcome {
    /// What a run is held to, which is worth nothing if it is silent.
    pub(crate) fn of_oracle(java: &mut Command) -> Result<Self, Failed> {
        let output = java.output()?;
        if output.stdout.is_empty() {
            return Err(format!("{java:?} prints nothing\n{}", errors(&output)).into());
        }
        Ok(Self::of(&output))
    }

    pub(crate) fn success(stdout: String) -> Self {
        Self { stdout, status: Some(0) }
    }

    pub(crate) fn check(&self, oatmill: &mut Command) -> Result<(), Failed> {
        let output = oatmill.output()?;
        let (actual, errors) = (Self::of(&output), errors(&output));
        let is_equal = actual.stdout == self.stdout && actual.status == self.status;
        if is_equal && !fell_back(&String::from_utf8_lossy(&output.stderr)) {
            return Ok(());
        }
        let differences = differences(&self.stdout, &actual.stdout);
        let statuses = format!("{}, expected {:?}", output.status, self.status);
        Err(format!("{oatmill:?}\n{statuses}\n{differences}\n{errors}").into())
    }

    fn of(output: &Output) -> Self {
        let lines = output.stdout.split_inclusive(|&byte| byte == b'\n');
        // Bytes that are not text must still differ when they do.
        let text = |line: &[u8]| match str::from_utf8(line) {
            Ok(text) => text.to_owned(),
            Err(_) => format!("{}\n", line.escape_ascii()),
        };
        Self { stdout: lines.map(text).collect(), status: output.status.code() }
    }
}

/// Whether code that was to be compiled was not, so that the run proves less than it should.
pub(crate) fn fell_back(errors: &str) -> bool {
    FALLBACKS.iter().any(|words| errors.contains(words))
}

pub(crate) fn differences(expected: &str, actual: &str) -> String {
    let differences = TextDiff::from_lines(expected, actual);
    first_lines(&differences.unified_diff().header("java", "oatmill").to_string())
}

fn errors(output: &Output) -> String {
    first_lines(&String::from_utf8_lossy(&output.stderr))
}

fn first_lines(text: &str) -> String {
    text.lines().take(SHOWN_LINES).collect::<Vec<_>>().join("\n")
}
