//! Turns the tests' Java and smali into bytecode, all in one JVM.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use oatmill_classpath::{ClassPath, Jdk, Role};
use oatmill_compiler::printable;

use super::case::Language;
use super::{Failed, Surroundings};
use crate::failure::Failure;

const COMPILER: &str = include_str!("../../java/CompileSources.java");

/// For each file that is a source, its class path within `folder`, or the tool's complaint.
pub(super) fn compile(
    files: &[PathBuf],
    folder: &Path,
    around: &Surroundings<'_>,
    smali: &Path,
) -> Result<Vec<Option<Result<PathBuf, Failed>>>, Failure> {
    let language = |file: &Path| Language::of(file).filter(|&it| it != Language::Ir);
    let sources: Vec<_> = files.iter().filter(|file| language(file).is_some()).collect();
    if sources.iter().any(|file| language(file) == Some(Language::Smali)) && !smali.is_file() {
        let advice = "install libsmali-java, or name smali's JAR with --smali";
        return Err(Failure::Job(format!("there is no assembler at {smali:?}; {advice}")));
    }
    if !sources.is_empty() {
        run_compiler(&sources, folder, around, smali)?;
    }
    let mut folders = (0..).map(|number: usize| folder.join(number.to_string()));
    let outcome = |file: &PathBuf| {
        let (language, folder) = (language(file)?, folders.next()?);
        Some(match fs::read_to_string(folder.join("errors")) {
            Ok(errors) => Err(errors.into()),
            Err(_) if language == Language::Smali => Ok(folder.join("classes.dex")),
            Err(_) => Ok(folder),
        })
    };
    Ok(files.iter().map(outcome).collect())
}

fn run_compiler(
    sources: &[&PathBuf],
    folder: &Path,
    around: &Surroundings<'_>,
    smali: &Path,
) -> Result<(), Failure> {
    let jdk = Jdk::locate(around.jdk);
    let jdk = jdk.ok_or_else(|| Failure::job("sources need a JDK; set JAVA_HOME or give --jdk"))?;
    let (java, compiler) = (jdk.join("bin/java"), folder.join("CompileSources.java"));
    fs::write(&compiler, COMPILER).map_err(Failure::job)?;

    let libraries =
        Jdk::open(&jdk).and_then(|jdk| ClassPath::open(Some(jdk), &[], &around.libraries));
    let libraries = libraries.map_err(Failure::job)?;
    let libraries = libraries.elements().iter().filter(|it| it.role == Role::Library);
    let libraries = libraries.map(|it| &it.path).filter(|path| path.is_absolute());
    let mut command = Command::new(&java);
    command.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"]).arg(smali).arg(compiler);
    command.arg(folder).arg(std::env::join_paths(libraries).map_err(Failure::job)?).args(sources);
    match command.output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => {
            let cause = printable(String::from_utf8_lossy(&output.stderr).trim());
            Err(Failure::Job(format!("{java:?} could not compile the sources: {cause}")))
        }
        Err(cause) => Err(Failure::Job(format!("cannot run {java:?}: {cause}"))),
    }
}
