//! `oatmill reduce`.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use oatmill_compiler::{Error, check_writable, optimize_ir, reduce};

use super::trial::{self, Ending, Trials};
use crate::console::say;
use crate::failure::Failure;
use crate::files::{with_folder, write_file};

#[derive(clap::Args)]
#[command(after_help = "In COMMAND, {} or the name of FILE.mir stands for the file to try. \
    Without either, that file is added at the end.")]
pub(crate) struct Args {
    /// Functions in text IR, which are left as they are
    #[arg(value_name = "FILE.mir")]
    file: PathBuf,
    /// Where the smallest file so far is kept [default: FILE.reduced.mir]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    trial: trial::Args,
}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let in_file = |cause: String| Failure::Job(format!("{:?}: {cause}", self.file));
        let text = fs::read_to_string(&self.file).map_err(|error| in_file(error.to_string()))?;
        let (plain, _) = optimize_ir(&text, &[]).map_err(|error| in_file(error.to_string()))?;
        let output = self.output.clone().unwrap_or_else(|| self.file.with_extension("reduced.mir"));
        check_writable(&with_folder(output.clone())?)?;
        if output.canonicalize().ok() == self.file.canonicalize().ok() {
            return Err(Failure::usage("the output would replace the file that is being reduced"));
        }

        let folder = tempfile::TempDir::with_prefix("oatmill-reduce-").map_err(Failure::job)?;
        let candidate = folder.path().join("candidate.mir");
        let mut trials = Trials::new(&self.trial)?;
        let mut try_out = |text: &str| -> Result<Ending, Failure> {
            write(&candidate, text)?;
            trials.run(&mut self.command(&candidate))
        };
        let ending = try_out(&plain)?;
        if !ending.is_failure() {
            return Err(Failure::Job(format!("there is nothing to reduce: the command {ending}")));
        }
        if try_out("")? == ending {
            return Err(Failure::Job(format!("the command {ending} even for an empty file")));
        }
        write(&output, &plain)?;
        let reduced = reduce(&plain, |text| {
            let is_kept = try_out(text)? == ending;
            is_kept.then(|| write(&output, text)).transpose()?;
            Ok::<_, Failure>(is_kept)
        })?;
        let [before, after] = [plain, reduced].map(|text| text.lines().count());
        say(format_args!(
            "{before} lines became {after} in {} runs; the command still {ending}",
            trials.count
        ));
        say(format_args!("wrote {output:?}"));
        Ok(())
    }

    fn command(&self, candidate: &Path) -> Command {
        let fill = |word: &OsString| match word.to_str() {
            _ if *word == self.file => candidate.into(),
            Some(word) => {
                Vec::from_iter(word.split("{}").map(OsStr::new)).join(candidate.as_os_str())
            }
            None => word.clone(),
        };
        let mut words: Vec<_> = self.trial.command.iter().map(fill).collect();
        if words == self.trial.command {
            words.push(candidate.into());
        }
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command
    }
}

fn write(path: &Path, text: &str) -> Result<(), Error> {
    write_file(path, |out| out.write_all(text.as_bytes()))
}
