//! Timing reports as files, and `oatmill timings`.

mod diff;
mod saved;
mod trace;

use std::io::{self, Write};
use std::path::PathBuf;

use oatmill_compiler::{Error, Report};

use crate::failure::Failure;
use crate::formats::OutputFile;
use crate::pages;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show what changed between two JSON reports, by stage and by method.
    Diff(diff::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let Self::Diff(args) = self;
        args.run()
    }
}

type Writer = fn(&Report, &mut dyn Write) -> io::Result<()>;

const FORMATS: [(&str, Writer); 3] =
    [(".trace.json", trace::write), (".json", write_json), (".html", pages::write_timings)];

/// A file that is to get the report, in the form that its name asks for.
pub(crate) type ReportFile = OutputFile<Writer>;

impl ReportFile {
    pub(crate) fn new(path: PathBuf) -> Result<Self, String> {
        Self::by_ending(path, &FORMATS)
    }

    pub(crate) fn write(&self, report: &Report) -> Result<(), Error> {
        self.replace(|out| (self.format)(report, out))
    }
}

fn write_json(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut json = serde_json::to_vec_pretty(report)?;
    json.push(b'\n');
    out.write_all(&json)
}
