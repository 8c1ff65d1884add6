//! Streams views to standard output, as text or as JSON.

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};

use oatmill_oat::ReadError;
use serde::Serialize;

use super::header::HeaderView;
use crate::failure::Failure;

pub(super) trait View: Display + Serialize {}

impl<T: Display + Serialize> View for T {}

pub(super) struct Printer {
    out: BufWriter<StdoutLock<'static>>,
    is_json: bool,
}

impl Printer {
    pub(super) fn new(is_json: bool) -> Self {
        Self { out: BufWriter::new(io::stdout().lock()), is_json }
    }

    pub(super) fn view(&mut self, view: &impl View) -> Result<(), Failure> {
        let written = match self.is_json {
            true => serde_json::to_writer(&mut self.out, view).map_err(io::Error::from),
            false => write!(self.out, "{view}"),
        };
        written.map_err(Failure::of_stdout)
    }

    /// The header, under the key that it has before a list.
    pub(super) fn header(&mut self, header: &HeaderView) -> Result<(), Failure> {
        self.punctuate(r#"{"header":"#)?;
        self.view(header)?;
        self.punctuate("}")
    }

    /// Only one entry at a time is in memory.
    pub(super) fn list(
        &mut self,
        header: Option<&HeaderView>,
        key: &str,
        entries: impl Iterator<Item = Result<impl View, ReadError>>,
    ) -> Result<(), Failure> {
        self.punctuate("{")?;
        if let Some(header) = header {
            self.punctuate(r#""header":"#)?;
            self.view(header)?;
            self.punctuate(",")?;
        }
        self.punctuate(format_args!(r#""{key}":["#))?;
        for (index, entry) in entries.enumerate() {
            self.punctuate(if index == 0 { "\n" } else { ",\n" })?;
            self.view(&entry?)?;
        }
        self.punctuate("]}")
    }

    pub(super) fn finish(&mut self) -> Result<(), Failure> {
        self.punctuate("\n")?;
        self.out.flush().map_err(Failure::of_stdout)
    }

    /// Writes what only JSON needs.
    fn punctuate(&mut self, text: impl Display) -> Result<(), Failure> {
        if self.is_json { write!(self.out, "{text}").map_err(Failure::of_stdout) } else { Ok(()) }
    }
}
