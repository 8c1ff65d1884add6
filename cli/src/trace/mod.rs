//! `oatmill trace`.

mod flame;
mod table;
mod timeline;
mod tree;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use oatmill_trace_file::{Measure, Trace};

use crate::console::{print_result, say};
use crate::failure::Failure;
use crate::files::write_file;
use crate::formats::OutputFile;

/// So much of a file tells whether it can be a trace.
const OPENING_SIZE: u64 = 16;

#[derive(Clone, Copy)]
struct Format {
    write: fn(&Trace<'_>, Measure, &mut dyn Write) -> io::Result<()>,
    /// The time that it shows best.
    measure: Measure,
}

const FORMATS: [(&str, Format); 2] = [
    (".svg", Format { write: flame::write, measure: Measure::Cpu }),
    (".trace.json", Format { write: timeline::write, measure: Measure::Wall }),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A trace of `run -Xmethod-trace` or of an Android device
    #[arg(value_name = "FILE.trace")]
    file: PathBuf,
    /// Also write a flame graph (.svg) or a timeline for Perfetto (.trace.json); may repeat
    #[arg(short, value_name = "FILE")]
    #[arg(value_parser = PathBufValueParser::new().try_map(|it| OutputFile::by_ending(it, &FORMATS)))]
    output: Vec<OutputFile<Format>>,
    /// The time to show, if the trace has both [default: cpu, but wall for a timeline]
    #[arg(long, value_enum)]
    clock: Option<Clock>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Clock {
    /// Waiting counts too
    Wall,
    /// Only the time for which a thread ran
    Cpu,
}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let file = &self.file;
        let cannot_read = |cause: String| Failure::Job(format!("cannot read {file:?}: {cause}"));
        let bytes = read(file).map_err(|cause| cannot_read(cause.to_string()))?;
        let trace = Trace::parse(&bytes).map_err(|cause| cannot_read(cause.to_string()))?;
        let asked = self.clock.map(|clock| match clock {
            Clock::Wall => Measure::Wall,
            Clock::Cpu => Measure::Cpu,
        });
        if let Some(lacking) = asked.filter(|&measure| !trace.clock.has(measure)) {
            return Err(Failure::Job(format!("{file:?} has no {}", describe(lacking))));
        }
        if trace.summary.has_overflowed {
            say("warning: the trace lacks its later events, since its buffer was full");
        }
        if trace.is_cut_short {
            say("warning: the file is cut short, and is read as far as it goes");
        }
        let finest = trace.clock.finest();
        for output in &self.output {
            let Format { write, measure } = output.format;
            let measure = asked.unwrap_or(if trace.clock.has(measure) { measure } else { finest });
            write_file(output.path(), |out| write(&trace, measure, out))?;
        }
        print_result(table::of(&trace, asked.unwrap_or(finest)))
    }
}

/// Stops early in what is no trace, which may be huge or endless.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    Read::by_ref(&mut file).take(OPENING_SIZE).read_to_end(&mut bytes)?;
    if !matches!(Trace::parse(&bytes), Err(oatmill_trace_file::ReadError::Foreign)) {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn describe(measure: Measure) -> &'static str {
    match measure {
        Measure::Wall => "wall time",
        Measure::Cpu => "CPU time",
    }
}

fn milliseconds(microseconds: u64) -> String {
    format!("{}.{:03}", microseconds / 1000, microseconds % 1000)
}

fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}
