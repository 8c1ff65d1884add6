//! Puts questions to a running VM, through `Ask.java`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;

use oatmill_tests::jdk_home;

use crate::sandbox::{ClassFiles, Sandbox, class_files, kept_cache};

pub(crate) static ASK: LazyLock<ClassFiles> = LazyLock::new(|| class_files(&["launcher/Ask.java"]));

/// What a shell made of a line.
#[derive(Debug, PartialEq)]
pub(crate) struct Answers {
    pub(crate) lines: Vec<String>,
    pub(crate) status: Option<i32>,
}

impl Sandbox {
    /// It has the program in `ask`.
    pub(crate) fn with_ask() -> Self {
        let sandbox = Self::with_echo();
        sandbox.write_classes("ask", &ASK);
        sandbox
    }

    /// Has a shell run a line, in which `$J` stands for these words.
    fn output_of(&self, launcher: &str, line: &[u8]) -> Output {
        let (home, mut shell) = (jdk_home(), Command::new("sh"));
        shell.arg("-c").arg(OsStr::from_bytes(line)).current_dir(self.path("."));
        let programs =
            [Path::new(env!("CARGO_BIN_EXE_oatmill")).parent().unwrap(), &home.join("bin")];
        let path = std::env::var_os("PATH").unwrap();
        let path = programs.map(Path::to_owned).into_iter().chain(std::env::split_paths(&path));
        shell.env("PATH", std::env::join_paths(path).unwrap()).env("J", launcher);
        shell.env("JAVA_HOME", jdk_home()).env("OATMILL_CACHE", kept_cache()).output().unwrap()
    }

    fn answers_of(&self, launcher: &str, line: &[u8]) -> Answers {
        let output = self.output_of(launcher, line);
        eprintln!("{launcher}: {}", String::from_utf8_lossy(&output.stderr));
        let text = String::from_utf8_lossy(&output.stdout);
        let lines = text.lines().filter_map(|line| line.strip_prefix("> ")).map(Into::into);
        Answers { lines: lines.collect(), status: output.status.code() }
    }

    pub(crate) fn answers(&self, line: impl AsRef<[u8]>) -> Answers {
        self.answers_of("oatmill run", line.as_ref())
    }

    /// The answers, and the exit status, must be those on `java`, and must have this among them.
    #[track_caller]
    pub(crate) fn answers_as_java(&self, line: impl AsRef<[u8]>, expected: &str) {
        let line = line.as_ref();
        let [own, java] = ["oatmill run", "java"].map(|launcher| self.answers_of(launcher, line));
        assert_eq!(own, java, "{}", line.escape_ascii());
        assert!(own.lines.join("\n").contains(expected), "{}: {own:?}", line.escape_ascii());
    }
}
