//! A method's `code_item`.

use oatmill_model::ClassName;

use super::DexFile;
use crate::reader::{Reader, Result, ensure};

/// A DEX method's code. Every position counts 16-bit code units.
#[derive(Clone, Copy, Debug)]
pub struct DexCode<'a> {
    /// The tables that the instructions index.
    pub file: &'a DexFile,
    /// The number of registers.
    pub registers: u16,
    /// How many of the last registers hold the arguments. It is at most `registers`.
    pub ins: u16,
    /// The offset in [`DexFile::bytes`] of the line numbers, or zero.
    pub(super) debug_info: u32,
    /// The instructions, as little-endian code units. There is at least one.
    pub units: &'a [[u8; 2]],
    tries: &'a [[u8; 8]],
    handlers: &'a [u8],
}

/// A range of code with handlers. It is within the code, and after the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Try {
    /// The first position that it covers.
    pub start: u32,
    /// The first position after `start` that it does not cover.
    pub end: u32,
    /// Names its list of handlers, which other ranges may share.
    pub handlers: u16,
}

/// One handler of a [`Try`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Catch<'a> {
    /// What it catches, or `None` for everything.
    pub class: Option<ClassName<'a>>,
    /// Where it starts. That is in the code, but may not start an instruction.
    pub handler: u32,
}

impl<'a> DexCode<'a> {
    pub(crate) fn parse(file: &'a DexFile, offset: u32) -> Result<Self> {
        let mut item = file.at(offset)?;
        let (registers, ins, _outs) = (item.le16()?, item.le16()?, item.le16()?);
        let (try_count, debug_info, length) = (item.le16()?, item.le32()?, item.le32()?);
        ensure!(ins <= registers, "{ins} arguments do not fit {registers} registers");
        ensure!(length > 0, "the code is empty");
        let units = item.records(length)?;
        if try_count > 0 && length % 2 == 1 {
            let _padding = item.le16()?;
        }
        let tries = item.records(try_count)?;
        let code = Self { file, registers, ins, debug_info, units, tries, handlers: item.rest() };
        let mut covered = 0;
        for Try { start, end, .. } in code.tries() {
            ensure!(
                covered <= start && start <= end && end <= length,
                "the try range {start}..{end} is out of order or outside the code"
            );
            covered = end;
        }
        Ok(code)
    }

    /// The code unit at a position.
    pub fn unit(&self, position: usize) -> Option<u16> {
        self.units.get(position).copied().map(u16::from_le_bytes)
    }

    /// The ranges that have handlers, in the order of their positions.
    pub fn tries(self) -> impl ExactSizeIterator<Item = Try> + Clone {
        self.tries.iter().map(|&[a, b, c, d, e, f, g, h]| {
            let start = u32::from_le_bytes([a, b, c, d]);
            let end = start.saturating_add(u16::from_le_bytes([e, f]).into());
            Try { start, end, handlers: u16::from_le_bytes([g, h]) }
        })
    }

    /// A range's handlers, in the order in which they are tried.
    pub fn catches(self, range: Try) -> Result<impl Iterator<Item = Result<Catch<'a>>>> {
        let mut list = Reader::at(self.handlers, range.handlers.into())?;
        let count = list.sleb128()?;
        let typed = count.unsigned_abs();
        ensure!(typed <= 0xffff, "a try range has {typed} handlers");
        Ok((0..typed + u32::from(count <= 0)).map(move |index| {
            let class =
                (index < typed).then(|| self.file.class_name(list.uleb128()?)).transpose()?;
            let handler = list.uleb128()?;
            ensure!((handler as usize) < self.units.len(), "handler {handler} is outside the code");
            Ok(Catch { class, handler })
        }))
    }
}
