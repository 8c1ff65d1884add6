//! Timing reports as files, and `oatmill timings`.

mod diff;
mod saved;
mod trace;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use oatmill_compiler::{Error, Report};
use oatmill_oat::replace_file;

use crate::failure::Failure;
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

/// By ending. The first that fits counts.
const FORMATS: [(&str, Writer); 3] =
    [(".trace.json", trace::write), (".json", write_json), (".html", pages::write_timings)];

/// A file that is to get the report, in the form that its name asks for.
#[derive(Clone)]
pub(crate) struct ReportFile {
    path: PathBuf,
    writer: Writer,
}

impl ReportFile {
    pub(crate) fn new(path: PathBuf) -> Result<Self, String> {
        let name = path.as_os_str().as_encoded_bytes();
        match FORMATS.iter().find(|(ending, _)| name.ends_with(ending.as_bytes())) {
            Some(&(_, writer)) => Ok(Self { path, writer }),
            None => Err(format!("the name must end in {}", FORMATS.map(|it| it.0).join(" or "))),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// What was there stays whole until the new report is.
    pub(crate) fn write(&self, report: &Report) -> Result<(), Error> {
        let written = replace_file(&self.path, |file| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            (self.writer)(report, &mut out)?;
            out.flush()
        });
        written.map_err(|cause| Error::Output { path: self.path.clone(), cause })
    }
}

fn write_json(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut json = serde_json::to_vec_pretty(report)?;
    json.push(b'\n');
    out.write_all(&json)
}
