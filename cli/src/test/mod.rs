//! `oatmill test`. Each `.mir`, `.java` or `.smali` file is a test: its opening comment says what to
//! run, and its patterns or `NAME.expected` beside it say what that must print.

mod case;
mod command;
mod patterns;
mod sources;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use oatmill_compiler::{Source, printable};
use rayon::prelude::*;
use walkdir::WalkDir;

use self::case::{Case, EXPECTED, Language};
use crate::console::{print_result, say};
use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Tests, and folders that hold them
    #[arg(value_name = "FILE|FOLDER", required = true)]
    paths: Vec<PathBuf>,
    /// Write what each test prints to its .expected file, in place of comparing the two
    #[arg(long)]
    bless: bool,
    /// Classes that the tests may use; may repeat
    #[arg(long, value_name = "CLASSPATH")]
    library: Vec<OsString>,
    /// The JDK to compile against, and with [default: JAVA_HOME, else that of the java on PATH]
    #[arg(long, value_name = "DIR")]
    jdk: Option<PathBuf>,
    /// The assembler for .smali files
    #[arg(long, value_name = "FILE.jar", default_value = "/usr/share/java/smali.jar")]
    smali: PathBuf,
}

/// Why a test fails.
struct Failed(String);

impl<E: std::fmt::Display> From<E> for Failed {
    fn from(cause: E) -> Self {
        Self(cause.to_string())
    }
}

/// What all tests of a run share.
struct Surroundings<'a> {
    jdk: Option<&'a Path>,
    libraries: Vec<Source>,
    blesses: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let files = self.list()?;
        let surroundings = Surroundings {
            jdk: self.jdk.as_deref(),
            libraries: crate::compile::sources(&self.library),
            blesses: self.bless,
        };
        let folder = tempfile::TempDir::with_prefix("oatmill-test-").map_err(Failure::job)?;
        let classes = sources::compile(&files, folder.path(), &surroundings, &self.smali)?;
        let run = |(file, classes): (&PathBuf, Option<Result<PathBuf, Failed>>)| {
            Case::read(file)?.run(classes.transpose()?.as_deref(), &surroundings)
        };
        let outcomes: Vec<_> = files.par_iter().zip(classes).map(run).collect();

        let (mut text, mut failures) = (String::new(), 0);
        for (file, outcome) in files.iter().zip(outcomes) {
            let name = printable(&file.to_string_lossy());
            match outcome {
                Ok(false) => {}
                Ok(true) => text += &format!("blessed {name}\n"),
                Err(Failed(cause)) => {
                    failures += 1;
                    text += &format!("FAILED {name}\n");
                    let line =
                        |line: &str| format!("    {}\n", printable(&line.replace('\t', "    ")));
                    text.extend(cause.lines().map(line));
                }
            }
        }
        print_result(text)?;
        if failures > 0 {
            return Err(Failure::Job(format!("{failures} of {} tests failed", files.len())));
        }
        say(format_args!("{0} of {0} tests passed", files.len()));
        Ok(())
    }

    /// A file that is named is a test whatever it is. So is an expectation whose test has gone, and
    /// then it fails.
    fn list(&self) -> Result<Vec<PathBuf>, Failure> {
        let is_test = |file: &Path| {
            Language::of(file).is_some()
                || file.extension() == Some(EXPECTED.as_ref()) && !file.with_extension("").exists()
        };
        let mut files = Vec::new();
        for path in &self.paths {
            let count = files.len();
            for entry in WalkDir::new(path).follow_links(true) {
                let entry = entry.map_err(|error| Failure::Job(printable(&error.to_string())))?;
                if entry.file_type().is_file() && (entry.depth() == 0 || is_test(entry.path())) {
                    files.push(entry.into_path());
                }
            }
            if files.len() == count {
                return Err(Failure::Job(format!("{path:?} holds no .mir, .java or .smali file")));
            }
        }
        files.sort();
        files.dedup();
        Ok(files)
    }
}
