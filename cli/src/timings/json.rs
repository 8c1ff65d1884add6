//! The report as JSON, whichever version of oatmill wrote it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use oatmill_compiler::{Report, printable};
use serde::Serialize;
use serde_json::ser::Formatter;

const SCHEMA: u32 = 1;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) fn write(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    // A buffer of a known type, since each token is a write.
    let mut out = BufWriter::with_capacity(1 << 16, out);
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Lines::default()))?;
    out.write_all(b"\n")?;
    out.flush()
}

/// The error is a message that names the file.
pub(crate) fn read(path: &Path) -> Result<Report, String> {
    let unreadable = |cause: io::Error| format!("cannot read {path:?}: {cause}");
    let mut reader = BufReader::new(File::open(path).map_err(unreadable)?);
    if reader.fill_buf().map_err(unreadable)?.starts_with(BYTE_ORDER_MARK) {
        reader.consume(BYTE_ORDER_MARK.len());
    }
    let cause = match serde_json::from_reader::<_, Report>(reader) {
        Ok(Report { schema, .. }) if schema != SCHEMA => {
            format!("its schema is {schema}, and this oatmill reads {SCHEMA}")
        }
        Ok(report) if report.stages.rows().is_empty() => "it has no stages".to_owned(),
        Ok(report) => return Ok(report),
        Err(error) if error.is_io() => return Err(unreadable(error.into())),
        Err(error) if error.is_eof() => "it is cut short".to_owned(),
        Err(error) => printable(&error.to_string()),
    };
    Err(format!("{path:?} is not a report from --timings-out FILE.json: {cause}"))
}

/// Gives a line to each key of the top object, and to each element of the arrays in it.
#[derive(Default)]
struct Lines {
    depth: usize,
    has_elements: bool,
}

impl Formatter for Lines {
    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(b"{")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        if !first {
            out.write_all(b",")?;
        }
        if self.depth == 1 { out.write_all(b"\n  ") } else { Ok(()) }
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        if self.depth == 1 { out.write_all(b": ") } else { out.write_all(b":") }
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(if self.depth == 0 { b"\n}" } else { b"}" })
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        if !first {
            out.write_all(b",")?;
        }
        self.has_elements |= self.depth == 1;
        if self.depth == 1 { out.write_all(b"\n    ") } else { Ok(()) }
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        let breaks = self.depth == 1 && std::mem::take(&mut self.has_elements);
        out.write_all(if breaks { b"\n  ]" } else { b"]" })
    }
}
