//! Many programs on one class path, with what `java` prints for each.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use super::model::{Class, Program};
use crate::tools::{SMALI_JAR, quick_java};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/random");
const PROBE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/programs/support/Probe.java");

/// The bytecode that programs are run from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bytecode {
    /// Class files, from the Java.
    Class,
    /// A DEX file, from the smali.
    Dex,
}

/// A JVM that builds batches and runs them.
#[derive(Debug)]
pub struct Oracle {
    java: Child,
    answers: BufReader<ChildStdout>,
    rounds: u32,
}

/// Programs that are ready to run, from the class `Main`. Each prints one line.
#[derive(Debug)]
pub struct Batch {
    pub(super) folder: PathBuf,
    /// What they print on `java`.
    pub expected: String,
}

impl Oracle {
    /// Each program will be run so many times, on different inputs.
    pub fn start(rounds: u32) -> io::Result<Self> {
        let mut java = quick_java();
        java.args(["-Xmn256m", "-cp", SMALI_JAR]);
        // The programs are interpreted, since C1 in JDK 17.0.15 drops the check of an index that wraps.
        java.args(["-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,R*::*"]);
        java.arg(Path::new(SOURCES).join("Oracle.java")).arg(PROBE);
        for entry in Path::new(SOURCES).join("support").read_dir()? {
            java.arg(entry?.path());
        }
        let mut java = java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(java.stdout.take().expect("it is piped"));
        Ok(Self { java, answers, rounds })
    }

    /// Builds the programs in `folder`, in place of what is there. Class files are always made.
    pub fn build(
        &mut self,
        programs: &[Program],
        bytecode: Bytecode,
        folder: &Path,
    ) -> io::Result<Batch> {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(folder)?;
        fs::write(folder.join("Main.java"), self.source(programs))?;
        if bytecode == Bytecode::Dex {
            fs::create_dir(folder.join("smali"))?;
            for (class, text) in programs.iter().flat_map(Program::smali) {
                fs::write(folder.join(format!("smali/{class}.smali")), text)?;
            }
        }
        writeln!(self.java.stdin.as_mut().expect("it is piped"), "{}", folder.display())?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer)?;
        if answer != "\n" {
            return Err(io::Error::other(format!(
                "java fails on the programs in {}",
                folder.display()
            )));
        }
        let expected = fs::read_to_string(folder.join("expected"))?;
        assert_eq!(expected.lines().count(), programs.len());
        Ok(Batch { folder: folder.to_owned(), expected })
    }

    fn source(&self, programs: &[Program]) -> String {
        let mut source: String = programs.iter().map(Program::java).collect();
        source += "public class Main {\n    public static void main(String[] args) {\n";
        source += &format!("        Driver.start(args, {});\n", self.rounds);
        for program in programs {
            let (name, class) = (program.name(), program.class_name(Class::A));
            source += &format!("        Driver.run(\"{name}\", new {class}());\n");
        }
        source + "    }\n}\n"
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        // This closes its input, which ends it. A failure has been reported by `build`.
        drop(self.java.wait());
    }
}

impl Batch {
    /// All but `Probe`.
    pub fn class_path(&self, bytecode: Bytecode) -> Vec<PathBuf> {
        let programs = if bytecode == Bytecode::Dex { "programs.dex" } else { "programs" };
        vec![self.folder.join(programs), self.folder.join("support")]
    }

    pub(super) fn probe(&self) -> PathBuf {
        self.folder.join("probe")
    }
}
