//! A folder in which to run the command, and what came of a run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use oatmill_oat::OatFile;
use oatmill_tests::{compile_sources, jdk_home, output_of, scratch, shared_cache};
use tempfile::TempDir;

/// Class files, by their names.
pub(crate) type ClassFiles = BTreeMap<String, Vec<u8>>;

static CLASSES: LazyLock<ClassFiles> = LazyLock::new(|| class_files(&["Shop.java", "Echo.java"]));

/// One file of each kind that a release has written.
pub(crate) const RELEASED_OAT_FILES: [&str; 2] = [
    concat!(env!("CARGO_MANIFEST_DIR"), "/../backends/oat/tests/oat/version-2.oat"),
    concat!(env!("CARGO_MANIFEST_DIR"), "/../backends/oat/tests/oat/version-2-brief.oat"),
];

/// A file under `cli/tests/cli`.
pub(crate) fn own_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli").join(name)
}

/// Compiles some of those files, which must be Java without a package.
pub(crate) fn class_files(sources: &[&str]) -> ClassFiles {
    let (folder, sources) = (scratch(), Vec::from_iter(sources.iter().map(|it| own_file(it))));
    let made = compile_sources(&sources, folder.path()).into_iter();
    let files = made.flat_map(|made| made.unwrap().read_dir().unwrap()).map(Result::unwrap);
    files.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap())).collect()
}

/// The cache that outlives the tests.
pub(crate) fn kept_cache() -> PathBuf {
    shared_cache(env!("CARGO_TARGET_TMPDIR").as_ref())
}

/// It starts with `app/Shop.class` and `lib/Supplier.class`, and its cache is `cache`.
pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        let sandbox = Self(scratch());
        sandbox.write("app/Shop.class", &CLASSES["Shop.class"]);
        sandbox.write("lib/Supplier.class", &CLASSES["Supplier.class"]);
        sandbox
    }

    /// It also has `echo/Echo.class`.
    pub(crate) fn with_echo() -> Self {
        let sandbox = Self::new();
        sandbox.write("echo/Echo.class", &CLASSES["Echo.class"]);
        sandbox
    }

    /// Makes the body of `Shop`'s lambda, which ends with `sipush 0x1234; iadd; ireturn`, add longs.
    pub(crate) fn spoil_a_method(&self) {
        let mut class = self.read("app/Shop.class");
        let end = class.windows(5).position(|code| code == [0x11, 0x12, 0x34, 0x60, 0xac]).unwrap();
        class[end + 3] = 0x61;
        self.write("app/Shop.class", class);
    }

    /// Packs a folder, with these lines in its manifest.
    pub(crate) fn jar(&self, name: &str, folder: &str, manifest: &str) {
        self.write("manifest", format!("{manifest}\n"));
        self.write(name, "");
        let mut jar = Command::new("jar");
        output_of(
            jar.args(["cfm", name, "manifest", "-C", folder, "."]).current_dir(self.path(".")),
        );
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn write_classes(&self, folder: &str, classes: &ClassFiles) {
        classes.iter().for_each(|(name, bytes)| self.write(&format!("{folder}/{name}"), bytes));
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub(crate) fn oat(&self, name: &str) -> OatFile {
        OatFile::open(&self.path(name)).unwrap()
    }

    /// The sorted names in a folder.
    pub(crate) fn list(&self, name: impl AsRef<Path>) -> Vec<String> {
        let entries = self.path(name).read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The command with these arguments, which spaces separate.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_oatmill"));
        command.args(arguments.split_whitespace()).current_dir(self.path("."));
        command.env("OATMILL_CACHE", self.path("cache")).env("JAVA_HOME", jdk_home());
        command
    }

    /// `oatmill run` with these arguments, and with the cache that is kept.
    pub(crate) fn launcher(&self, arguments: &str) -> Command {
        let mut command = self.command(&format!("run {arguments}"));
        command.env("OATMILL_CACHE", kept_cache());
        command
    }

    #[track_caller]
    pub(crate) fn launch(&self, arguments: &str, status: i32) -> Run {
        Run::of(&mut self.launcher(arguments), status)
    }

    #[track_caller]
    pub(crate) fn run(&self, arguments: &str, status: i32) -> Run {
        Run::of(&mut self.command(arguments), status)
    }
}

/// The command, as the last arguments of a tool that runs it.
pub(crate) fn under(tool: &[&str], command: &Command) -> Command {
    let mut outer = Command::new(tool[0]);
    outer.args(&tool[1..]).arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => outer.env(name, value),
            None => outer.env_remove(name),
        };
    }
    outer.current_dir(command.get_current_dir().expect("it is a sandbox's"));
    outer
}

pub(crate) struct Run {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    /// Runs a command that must end with `status`, and write nothing that a terminal would obey.
    #[track_caller]
    pub(crate) fn of(command: &mut Command, status: i32) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.code(), Some(status), "{command:?}\n{stderr}");
        assert!(!stderr.contains("panicked"), "{stderr}");
        for text in [&stdout, &stderr] {
            // The JDK indents a stack trace with tabs.
            let text = text.replace("\n\t", "\n");
            assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
        }
        Self { stdout, stderr }
    }

    #[track_caller]
    pub(crate) fn says(&self, message: &str) -> &Self {
        assert!(self.stderr.contains(message), "no {message:?} in:\n{}", self.stderr);
        self
    }

    /// The lines of standard output that start so.
    pub(crate) fn lines(&self, start: &str) -> Vec<&str> {
        self.stdout.lines().filter(|line| line.starts_with(start)).collect()
    }
}

pub(crate) fn method_names(file: &OatFile) -> Vec<String> {
    file.methods().map(|method| method.reference().unwrap().to_string()).collect()
}
