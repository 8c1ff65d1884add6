//! A file's strings. Names are read in place; descriptors and constants are expanded at first use.

use std::cmp::Ordering;
use std::ffi::CStr;
use std::sync::OnceLock;

use oatmill_model::Mutf8;

use super::OatFile;
use crate::constants;
use crate::elf::Symbol;
use crate::packing::Directory;
use crate::schema::{BlockRow, ConstantRow, FileSchema, JoinedRow, MethodRow, PartRow, StringRow};

/// Keeps a few parts from standing for a huge string. No class file has a longer descriptor.
pub(crate) const MAX_JOINED_SIZE: usize = u16::MAX as usize;

/// A string's row in the table of its form.
enum Stored {
    Range(u32),
    Joined(u32),
    Constant(u32),
}

#[derive(Debug)]
pub(super) struct Expanded {
    joined: Memo,
    blocks: Memo,
}

impl Expanded {
    pub(super) fn new(index: &Directory<FileSchema>, bytes: &[u8]) -> Self {
        Self {
            joined: Memo::new(index.table::<JoinedRow>(bytes).len()),
            blocks: Memo::new(index.table::<BlockRow>(bytes).len()),
        }
    }
}

impl OatFile {
    #[inline]
    pub(super) fn string(&self, number: u32) -> Option<Mutf8<'_>> {
        let text = match self.stored(number)? {
            Stored::Range(index) => self.range(index),
            Stored::Joined(index) => self.joined(index),
            Stored::Constant(index) => self.constant(index),
        };
        text.map(Mutf8)
    }

    /// The name of the method at an index, given its row.
    #[inline]
    pub(super) fn method_name(&self, index: u32, row: MethodRow) -> Option<Mutf8<'_>> {
        if row.name != 0 {
            return self.string(row.name);
        }
        let start = self.layout.symbol(&self.map, index)?.name as usize;
        let symbol = CStr::from_bytes_until_nul(self.section(&self.layout.strings).get(start..)?);
        Some(Mutf8(Symbol::method_name(symbol.ok()?.to_bytes())))
    }

    /// Orders a string against a text, without expanding a descriptor. What is damaged comes first.
    pub(super) fn compare(&self, number: u32, text: Mutf8<'_>) -> Ordering {
        let Some(Stored::Joined(index)) = self.stored(number) else {
            return self.string(number).cmp(&Some(text));
        };
        let mut rest = text.0;
        for part in self.parts(index).into_iter().flatten() {
            let Some(part) = part else { return Ordering::Less };
            let Some(after) = rest.strip_prefix(part) else { return part.cmp(rest) };
            rest = after;
        }
        0.cmp(&rest.len())
    }

    #[inline]
    fn stored(&self, number: u32) -> Option<Stored> {
        let index = number.checked_sub(1)?;
        let Some(index) = index.checked_sub(self.table::<StringRow>().len()) else {
            return Some(Stored::Range(index));
        };
        let constant = index.checked_sub(self.table::<JoinedRow>().len());
        Some(constant.map_or(Stored::Joined(index), Stored::Constant))
    }

    #[inline]
    fn range(&self, index: u32) -> Option<&[u8]> {
        let row = self.table::<StringRow>().get(index)?;
        self.section(&self.layout.strings).get(row.offset as usize..)?.get(..row.length as usize)
    }

    /// No part is empty, so that their number is bounded by the string's size.
    fn parts(&self, index: u32) -> Option<impl Iterator<Item = Option<&[u8]>>> {
        let parts = self.run(index, |row: JoinedRow| row.parts_end)?;
        Some(parts.map(|part| {
            let number = self.table::<PartRow>().get(part)?.string;
            self.range(number.checked_sub(1)?).filter(|part| !part.is_empty())
        }))
    }

    fn joined(&self, index: u32) -> Option<&[u8]> {
        self.expanded.joined.get(index, || {
            let mut text = Vec::new();
            for part in self.parts(index)? {
                text.extend(part.filter(|part| text.len() + part.len() <= MAX_JOINED_SIZE)?);
            }
            Some(text.into())
        })
    }

    fn constant(&self, index: u32) -> Option<&[u8]> {
        let place = self.run(index, |row: ConstantRow| row.end)?;
        if place.is_empty() {
            return Some(&[]);
        }
        let (index, block) = self.table().seek(|row: BlockRow| row.text_end <= place.start)?;
        let whole = self.run(index, |row: BlockRow| row.text_end)?;
        let text = self.expanded.blocks.get(index, || {
            let deflated = self.run(index, |row: BlockRow| row.deflated_end)?;
            let section = self.section(&self.layout.constants);
            let deflated = section.get(deflated.start as usize..deflated.end as usize)?;
            constants::inflate(deflated, block.is_steps != 0, whole.len())
        });
        text?.get(place.start.checked_sub(whole.start)? as usize..)?.get(..place.len())
    }
}

/// Texts by index, each made once. Its pages are made as they are needed, to keep opening quick.
#[derive(Debug)]
struct Memo(Box<[OnceLock<Box<Page>>]>);

type Page = [OnceLock<Option<Box<[u8]>>>; PAGE_LENGTH];
const PAGE_LENGTH: usize = 32;

impl Memo {
    fn new(length: u32) -> Self {
        Self((0..length).step_by(PAGE_LENGTH).map(|_| OnceLock::new()).collect())
    }

    fn get(&self, index: u32, make: impl FnOnce() -> Option<Box<[u8]>>) -> Option<&[u8]> {
        let page = self.0.get(index as usize / PAGE_LENGTH)?.get_or_init(Box::default);
        page[index as usize % PAGE_LENGTH].get_or_init(make).as_deref()
    }
}
