//! Writes constant pools, for the classes and attributes that we make ourselves.

use oatmill_model::{ClassName, Mutf8};
use rustc_hash::FxHashMap;

use super::pool as tag;

/// Items that are written after their count.
#[derive(Default)]
pub(crate) struct List {
    pub(crate) count: usize,
    pub(crate) bytes: Vec<u8>,
}

impl List {
    pub(crate) fn push(&mut self, parts: &[&[u8]]) {
        self.count += 1;
        parts.iter().for_each(|&part| self.bytes.extend(part));
    }
}

/// A pool in the making. Each method gives the encoded index of an entry, which it adds if need be.
#[derive(Default)]
pub(crate) struct PoolWriter {
    entries: List,
    indices: FxHashMap<Vec<u8>, [u8; 2]>,
    /// Whether some number did not fit the place that the format has for it.
    overflowed: bool,
}

impl PoolWriter {
    /// The pool with its count, unless something has passed a limit of the format.
    pub(crate) fn finish(mut self) -> Option<Vec<u8>> {
        let count = self.u16(self.entries.count + 1);
        (!self.overflowed).then(|| [&count, &self.entries.bytes[..]].concat())
    }

    pub(crate) fn member(
        &mut self,
        tag: u8,
        class: ClassName<'_>,
        name: Mutf8<'_>,
        ty: Mutf8<'_>,
    ) -> [u8; 2] {
        let (class, name_and_type) = (self.class(class), self.name_and_type(name, ty));
        self.constant(tag, &[&class, &name_and_type])
    }

    pub(crate) fn name_and_type(&mut self, name: Mutf8<'_>, ty: Mutf8<'_>) -> [u8; 2] {
        let (name, ty) = (self.utf8(name), self.utf8(ty));
        self.constant(tag::NAME_AND_TYPE, &[&name, &ty])
    }

    pub(crate) fn class(&mut self, class: ClassName<'_>) -> [u8; 2] {
        let name = self.utf8(class.0);
        self.constant(tag::CLASS, &[&name])
    }

    pub(crate) fn utf8(&mut self, text: Mutf8<'_>) -> [u8; 2] {
        let length = self.u16(text.0.len());
        self.constant(tag::UTF8, &[&length, text.0])
    }

    pub(crate) fn constant(&mut self, tag: u8, parts: &[&[u8]]) -> [u8; 2] {
        let mut entry = vec![tag];
        parts.iter().for_each(|&part| entry.extend(part));
        *self.indices.entry(entry).or_insert_with_key(|entry| {
            self.entries.push(&[entry]);
            let index = self.entries.count as u16;
            self.entries.count += usize::from(matches!(tag, tag::LONG | tag::DOUBLE));
            index.to_be_bytes()
        })
    }

    /// Encodes a number, which spoils the result if it does not fit.
    pub(crate) fn u8(&mut self, number: usize) -> u8 {
        self.overflowed |= number > u8::MAX.into();
        number as u8
    }

    /// Like [`Self::u8`].
    pub(crate) fn u16(&mut self, number: usize) -> [u8; 2] {
        self.overflowed |= number > u16::MAX.into();
        (number as u16).to_be_bytes()
    }
}
