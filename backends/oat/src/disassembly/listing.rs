//! Walks a method's bytes, telling instructions from the data that lies among them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use oatmill_model::Isa;

use super::Line;
use super::decoder::{Decoder, Instruction, Use};
use crate::{Method, ReadError};

const BYTES_PER_LINE: usize = 8;
const JUMP_TABLE_ENTRY_SIZE: u32 = 4;

/// `entries` are offsets at which an instruction is known to start.
pub(super) fn list(method: Method<'_>, entries: BTreeSet<u32>) -> Result<Vec<Line<'_>>, ReadError> {
    let (isa, code, literals) = (method.file().isa(), method.code()?, method.literals()?);
    let start = i64::from(method.address());
    let mut walk = Walk {
        method,
        isa,
        code,
        own: start..start + (code.len() + literals.len()) as i64,
        marks: entries.into_iter().map(|offset| (offset, Use::Jump)).collect(),
        offset: 0,
        lines: Vec::new(),
    };
    let decoder = Decoder::new(isa);
    while (walk.offset as usize) < code.len() {
        match walk.marks.get(&walk.offset).copied() {
            None | Some(Use::Jump) => walk.instructions(&decoder)?,
            Some(Use::Address) if walk.jump_table() => {}
            Some(Use::Address | Use::Load) => walk.data(walk.until_next_mark()),
        }
    }
    walk.data(literals);
    Ok(walk.lines)
}

struct Walk<'a> {
    method: Method<'a>,
    isa: Isa,
    code: &'a [u8],
    own: Range<i64>,
    /// The offsets that something refers to, and how. Nothing is decoded across one, so the walk
    /// falls back into step after bytes that it took for what they are not.
    marks: BTreeMap<u32, Use>,
    offset: u32,
    lines: Vec<Line<'a>>,
}

impl<'a> Walk<'a> {
    fn until_next_mark(&self) -> &'a [u8] {
        let next = self.marks.range(self.offset + 1..).next();
        let end = next.map_or(usize::MAX, |(&mark, _)| mark as usize).min(self.code.len());
        &self.code[self.offset as usize..end]
    }

    fn push(&mut self, size: u32, text: String, target: Option<u32>) {
        self.lines.push(Line { offset: self.offset, size, text, target, sites: Vec::new() });
        self.offset += size;
    }

    fn mark(&mut self, offset: i64, usage: Use) {
        if let Ok(offset) = u32::try_from(offset) {
            self.marks.entry(offset).or_insert(usage);
        }
    }

    fn instructions(&mut self, decoder: &Decoder) -> Result<(), ReadError> {
        let bytes = self.until_next_mark();
        let instructions = decoder.decode(bytes, self.own.start + i64::from(self.offset));
        if instructions.is_empty() {
            self.data(&bytes[..decoder.length(bytes[0]).min(bytes.len())]);
        }
        for Instruction { size, mut text, reference } in instructions {
            let target = reference.as_ref().map(|it| it.target).filter(|it| self.own.contains(it));
            if let Some(reference) = reference {
                let name = super::name(self.method, &self.own, reference.target)?;
                text.insert_str(reference.position, &name);
                self.mark(reference.target - self.own.start, reference.usage);
            }
            self.push(size, text, target.map(|target| (target - self.own.start) as u32));
        }
        Ok(())
    }

    /// Lists the words from here on that, added to this offset, give that of an instruction.
    /// Returns whether there were any.
    fn jump_table(&mut self) -> bool {
        let table = self.offset;
        let read = if self.isa.is_big_endian() { i32::from_be_bytes } else { i32::from_le_bytes };
        while let Some(&word) = self.until_next_mark().first_chunk()
            && let Some(target) = table.checked_add_signed(read(word))
            && (target as usize) < self.code.len()
            && target.is_multiple_of(self.isa.instruction_alignment())
            && !(table..self.offset + JUMP_TABLE_ENTRY_SIZE).contains(&target)
        {
            self.mark(target.into(), Use::Jump);
            self.push(JUMP_TABLE_ENTRY_SIZE, format!(".case {target:#x}"), Some(target));
            if self.marks.contains_key(&self.offset) {
                break;
            }
        }
        self.offset != table
    }

    fn data(&mut self, bytes: &[u8]) {
        for line in bytes.chunks(BYTES_PER_LINE) {
            let digits: String = line.iter().map(|byte| format!(" {byte:02x}")).collect();
            self.push(line.len() as u32, format!(".byte{digits}"), None);
        }
    }
}
