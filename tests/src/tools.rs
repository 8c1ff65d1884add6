//! The outside tools that tests run. A missing one fails the test.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// Where Debian's `libsmali-java` puts the assembler, whose manifest names all else that it needs.
pub(crate) const SMALI_JAR: &str = "/usr/share/java/smali.jar";

/// A new folder, which is removed when it is dropped.
pub fn scratch() -> TempDir {
    TempDir::with_prefix("oatmill-test-").expect("a temporary folder can be made")
}

/// The JDK of the `javac` on `PATH`.
pub fn jdk_home() -> PathBuf {
    let javac = which::which("javac").expect("javac is on PATH");
    let javac = javac.canonicalize().expect("javac's link leads somewhere");
    javac.ancestors().nth(2).expect("javac is in a JDK's bin folder").to_owned()
}

/// Android's class-to-DEX compiler.
pub fn dx_jar() -> PathBuf {
    fetched("dx.jar")
}

/// A folder of real Android apps.
pub fn apps() -> PathBuf {
    fetched("apps")
}

/// What `tests/fetch` brought.
pub fn fetched(name: &str) -> PathBuf {
    Path::new(&env::var_os("OATMILL_FETCHED").expect("tests/run sets OATMILL_FETCHED")).join(name)
}

/// The one cache of the tests that run programs, so that each module of the JDK is compiled once.
pub fn shared_cache(kept_folder: &Path) -> PathBuf {
    env::var_os("OATMILL_CACHE").map_or_else(|| kept_folder.join("cache"), PathBuf::from)
}

/// A launcher of Java programs that no variable gives options to, and that is ended if it hangs.
/// It serves also where `tests/isolate` does not, and has less patience.
pub fn with_time_limit(launcher: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("timeout");
    command.args(["--foreground", "--signal=KILL", "300"]).arg(launcher);
    command.env_remove("CLASSPATH").env_remove("JAVA_TOOL_OPTIONS").env_remove("JDK_JAVA_OPTIONS");
    command
}

/// The `java` on `PATH`, tuned for a short job.
pub(crate) fn quick_java() -> Command {
    let mut java = Command::new("java");
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]);
    java
}

/// Runs a command that must succeed, and returns its standard output.
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} ended with {}:\n{errors}", output.status);
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Compiles each `.java` or `.smali` file by itself, all in one JVM, into a numbered folder within
/// `folder`. Each gives its class path, which is a folder of class files or a DEX file, or else the
/// tool's complaint. A `.smali` file may hold several classes.
pub fn compile_sources(
    sources: &[impl AsRef<Path>],
    folder: &Path,
) -> Vec<Result<PathBuf, String>> {
    if sources.is_empty() {
        return Vec::new();
    }
    let mut java = quick_java();
    java.args(["-cp", SMALI_JAR]);
    java.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../cli/java/CompileSources.java"));
    java.arg(folder).arg("");
    output_of(java.args(sources.iter().map(AsRef::as_ref)));

    let outcome = |(index, source): (usize, &Path)| {
        let folder = folder.join(index.to_string());
        match std::fs::read_to_string(folder.join("errors")) {
            Ok(errors) => Err(errors),
            Err(_) if source.extension() == Some("smali".as_ref()) => {
                Ok(folder.join("classes.dex"))
            }
            Err(_) => Ok(folder),
        }
    };
    sources.iter().map(AsRef::as_ref).enumerate().map(outcome).collect()
}

/// A class path of the classes that a DEX program gets from the runtime, with the JAR of its own first.
pub const ANDROID_CLASSES: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../runtime/java/android.jar:/usr/share/java/com.android.json.jar:/usr/share/java/kxml2.jar"
);
