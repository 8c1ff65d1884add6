//! Writes `.strtab`, which serves both the ELF symbols and the file's own strings.

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;

use oatmill_model::{ClassName, Helper, Mutf8};

use super::resolve::Program;
use super::text::Text;
use super::{LinkError, Symbol, offset};
use crate::interner::Interner;
use crate::schema::StringRow;

pub(super) struct Names {
    pub(super) bytes: Vec<u8>,
    pub(super) symbols: Vec<Symbol>,
    /// Where `bytes` holds each of the program's strings.
    pub(super) ranges: Vec<StringRow>,
}

pub(super) fn spell(program: &Program<'_>, text: &Text) -> Result<Names, LinkError> {
    let count = program.strings.iter().count();
    let mut speller = Speller {
        strings: &program.strings,
        bytes: vec![0],
        symbols: Vec::with_capacity(program.methods.len()),
        shown: vec![None; count],
        dotted: vec![None; count],
    };
    // This is how a `MethodRef` displays, but formatting each distinct part only once is far faster.
    for method in &program.methods {
        speller.start_symbol(text.body_addresses[method.body as usize], method.blob.code_size)?;
        speller.class(method.class);
        speller.bytes.push(b'.');
        speller.part(method.name);
        speller.part(method.ty);
        speller.bytes.push(0);
    }
    speller.thunks(text)?;
    speller.finish()
}

/// Where a string has been written in some form, if it has.
type Written = Option<Range<usize>>;

struct Speller<'a> {
    strings: &'a Interner<u8>,
    bytes: Vec<u8>,
    symbols: Vec<Symbol>,
    shown: Vec<Written>,
    dotted: Vec<Written>,
}

impl Speller<'_> {
    fn start_symbol(&mut self, address: u32, size: u32) -> Result<(), LinkError> {
        self.symbols.push(Symbol { name: offset(self.bytes.len())?, address, size });
        Ok(())
    }

    fn class(&mut self, string: u32) {
        let name = ClassName(Mutf8(self.strings.get(string)));
        repeat_or_show(&mut self.bytes, &mut self.dotted[string as usize - 1], name.dotted());
    }

    fn part(&mut self, string: u32) {
        let text = Mutf8(self.strings.get(string));
        repeat_or_show(&mut self.bytes, &mut self.shown[string as usize - 1], text);
    }

    /// Slot thunks share a symbol, since one each would take several times the space of their code.
    fn thunks(&mut self, text: &Text) -> Result<(), LinkError> {
        let helper_count = text.thunks.partition_point(|thunk| thunk.row.is_helper != 0);
        let (helpers, slots) = text.thunks.split_at(helper_count);
        for thunk in helpers {
            self.start_symbol(thunk.row.address, thunk.size)?;
            let name = Helper::ALL[thunk.row.operand as usize].signature().name;
            show(&mut self.bytes, format_args!("oat_helper_{name}\0"));
        }
        if let (Some(first), Some(last)) = (slots.first(), slots.last()) {
            self.start_symbol(first.row.address, last.row.address + last.size - first.row.address)?;
            self.bytes.extend(b"oat_slot_thunks\0");
        }
        Ok(())
    }

    /// Appends the strings that no symbol holds byte for byte.
    fn finish(self) -> Result<Names, LinkError> {
        let Self { mut bytes, symbols, .. } = self;
        let mut ranges = Vec::with_capacity(self.shown.len());
        for ((text, _), shown) in self.strings.iter().zip(self.shown) {
            let start = match shown.filter(|shown| bytes[shown.clone()] == *text) {
                Some(shown) => shown.start,
                None => {
                    bytes.extend_from_slice(text);
                    bytes.len() - text.len()
                }
            };
            ranges.push(StringRow { offset: offset(start)?, length: offset(text.len())? });
        }
        bytes.push(0);
        Ok(Names { bytes, symbols, ranges })
    }
}

fn repeat_or_show(bytes: &mut Vec<u8>, written: &mut Written, text: impl Display) {
    match written {
        Some(range) => bytes.extend_from_within(range.clone()),
        None => *written = Some(show(bytes, text)),
    }
}

fn show(bytes: &mut Vec<u8>, text: impl Display) -> Range<usize> {
    let start = bytes.len();
    write!(bytes, "{text}").expect("a vector takes any write");
    start..bytes.len()
}
