//! Timing reports as files, and `oatmill timings`.

mod diff;
mod json;
mod trace;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
pub(crate) use json::read as read_report;
use oatmill_compiler::{Error, Report};

use crate::console::print_result;
use crate::failure::Failure;
use crate::files::write_file;
use crate::formats::OutputFile;
use crate::pages;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Print a JSON report in full, or write its page or its summary.
    Show {
        /// What compile --timings-out has written
        #[arg(value_name = "FILE.json")]
        file: PathBuf,
        /// Write it, by this ending as .html, .summary.json or .json, and print nothing; may repeat
        #[arg(short, long, value_name = "FILE")]
        #[arg(value_parser = PathBufValueParser::new().try_map(ReportFile::of_saved))]
        output: Vec<ReportFile>,
    },
    /// Show what changed between two JSON reports, and fail if that is too much.
    Diff(diff::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Failure> {
        match self {
            Self::Diff(args) => args.run(),
            Self::Show { file, output } => {
                let report = json::read(&file).map_err(Failure::Job)?;
                output.iter().try_for_each(|file| file.write(&report))?;
                if output.is_empty() { print_result(format_args!("{report:#}")) } else { Ok(()) }
            }
        }
    }
}

type Writer = fn(&Report, &mut dyn Write) -> io::Result<()>;

const TRACE_ENDING: &str = ".trace.json";
const FORMATS: [(&str, Writer); 4] = [
    (TRACE_ENDING, trace::write),
    (".summary.json", |report, out| json::write(&report.summary(), out)),
    (".json", json::write),
    (".html", pages::write_timings),
];

/// A file that is to get the report, in the form that its name asks for.
pub(crate) type ReportFile = OutputFile<Writer>;

impl ReportFile {
    pub(crate) fn new(path: PathBuf) -> Result<Self, String> {
        Self::by_ending(path, &FORMATS)
    }

    fn of_saved(path: PathBuf) -> Result<Self, String> {
        if path.as_os_str().as_encoded_bytes().ends_with(TRACE_ENDING.as_bytes()) {
            return Err("a saved report has no timeline; only compile writes a trace".into());
        }
        Self::by_ending(path, &FORMATS[1..])
    }

    pub(crate) fn write(&self, report: &Report) -> Result<(), Error> {
        write_file(self.path(), |out| (self.format)(report, out))
    }
}
