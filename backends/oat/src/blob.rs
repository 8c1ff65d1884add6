//! One compiled method, before it has an address.

use oatmill_model::{Helper, Isa, MethodRef, Mutf8};
use serde::{Deserialize, Serialize};

use crate::packing::{Directory, Row, Schema, Table};
use crate::schema::{
    BlobCalleeRow, BlobInlineeRow, BlobLineRow, BlobMethodRow, BlobSchema, BlobStringRow,
    RelocationRow, SlotRow,
};
use crate::{Form, MethodTables, Relocation, RelocationTarget, slot};

const WELL_FORMED: &str = "a blob is as its builder made it";

/// How a method's code was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tier {
    /// By the optimising passes and Cranelift. A file that does not say has only this.
    Optimized,
    /// In one walk over the front end's IR.
    Baseline,
    /// It is the code of all methods of some simple shape.
    Trivial,
}

impl Tier {
    /// Every tier, in the order of its discriminant.
    pub const ALL: [Self; 3] = [Self::Optimized, Self::Baseline, Self::Trivial];

    /// The spelling in reports and dumps.
    pub fn name(self) -> &'static str {
        ["optimized", "baseline", "trivial"][self as usize]
    }
}

/// A method's code, tables and symbolic relocations, in one allocation. It holds no number that
/// depends on another method. [`BlobBuilder`](crate::BlobBuilder) makes it.
///
/// It is serialised for this build only, and whoever reads it back must vouch for the bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blob {
    /// Each [`Part`] in turn.
    #[serde(with = "serde_bytes")]
    pub(crate) bytes: Box<[u8]>,
    pub(crate) part_ends: [u32; Part::COUNT],
    pub(crate) code_size: u32,
    pub(crate) tables_hash: u32,
    /// The hash of the body, if nothing will ask whose it is, so that methods may share it.
    pub(crate) shareable_hash: Option<u32>,
    pub(crate) alignment: u16,
    pub(crate) isa: Isa,
    pub(crate) tier: Tier,
    pub(crate) is_shadowed: bool,
    pub(crate) is_unproven: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// Code, then literal data.
    Body,
    Tables,
    Symbols,
    Slots,
    Strings,
}

impl Part {
    pub(crate) const COUNT: usize = Self::Strings as usize + 1;
}

/// The variants of [`RelocationTarget`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TargetKind {
    Slot,
    Thunk,
    Method,
    Helper,
    Literal,
}

impl RelocationRow {
    pub(crate) fn form(self) -> Form {
        Form::ALL[self.form as usize]
    }

    pub(crate) fn target(self) -> TargetKind {
        use TargetKind::*;
        [Slot, Thunk, Method, Helper, Literal][self.target as usize]
    }
}

impl Blob {
    /// Says that its class's name means another class, so that no call is bound to it.
    pub fn mark_shadowed(&mut self) {
        self.is_shadowed = true;
    }

    /// Says that its class must be verified before the code runs.
    pub fn mark_unproven(&mut self) {
        self.is_unproven = true;
    }

    /// The instruction set of the code.
    pub fn isa(&self) -> Isa {
        self.isa
    }

    /// How the code was made.
    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// The method that was compiled.
    pub fn method(&self) -> MethodRef<'_> {
        let row = self.symbols().method();
        slot::method_ref([row.class, row.name, row.ty], |number| {
            self.symbols().strings().nth(number as usize - 1).map(|(bytes, _)| Mutf8(bytes))
        })
        .expect(WELL_FORMED)
    }

    /// The size of the method's bytecode in bytes.
    pub fn bytecode_size(&self) -> u32 {
        self.symbols().method().bytecode_size
    }

    /// The machine code, not yet relocated.
    pub fn code(&self) -> &[u8] {
        &self.bytes[..self.code_size as usize]
    }

    /// The code and the literal data after it.
    pub fn body(&self) -> &[u8] {
        self.part(Part::Body)
    }

    /// The number of bytes that must divide the body's address.
    pub fn alignment(&self) -> u32 {
        self.alignment.into()
    }

    /// The frame, pc table and GC map.
    pub fn tables(&self) -> MethodTables<'_> {
        MethodTables::parse(self.isa, self.part(Part::Tables)).expect(WELL_FORMED)
    }

    /// The [fingerprints](crate::fingerprint) of the methods that were inlined in it.
    pub fn inlinees(&self) -> impl Iterator<Item = u32> {
        self.symbols().inlinees()
    }

    /// The relocations, in the order in which they were given.
    pub fn relocations(&self) -> impl Iterator<Item = Relocation<'_>> {
        let (symbols, slots) = (self.symbols(), self.slots());
        let strings: Vec<_> = symbols.strings().map(|(bytes, _)| Mutf8(bytes)).collect();
        symbols.relocations().rows().map(move |row| {
            let string = |number: u32| strings.get(number as usize - 1).copied();
            let slot =
                || slots.get(row.operand).and_then(|row| row.decode(string)).expect(WELL_FORMED);
            let target = match row.target() {
                TargetKind::Slot => RelocationTarget::Slot(slot()),
                TargetKind::Thunk => RelocationTarget::Thunk(slot()),
                TargetKind::Method => RelocationTarget::Method(slot()),
                TargetKind::Helper => RelocationTarget::Helper(Helper::ALL[row.operand as usize]),
                TargetKind::Literal => RelocationTarget::Literal(row.operand),
            };
            Relocation { offset: row.offset, form: row.form(), target }
        })
    }

    pub(crate) fn part(&self, part: Part) -> &[u8] {
        &self.onward(part)[..(self.part_ends[part as usize] - self.part_start(part)) as usize]
    }

    pub(crate) fn symbols(&self) -> Symbols<'_> {
        Symbols { blob: self, directory: self.directory(Part::Symbols) }
    }

    pub(crate) fn slots(&self) -> Table<'_, SlotRow> {
        self.directory(Part::Slots).table(self.onward(Part::Slots))
    }

    fn directory<S: Schema>(&self, part: Part) -> Directory<S> {
        Directory::parse(self.onward(part)).expect(WELL_FORMED)
    }

    /// A part and all after it, since bits are read fastest where eight bytes remain.
    fn onward(&self, part: Part) -> &[u8] {
        &self.bytes[self.part_start(part) as usize..]
    }

    fn part_start(&self, part: Part) -> u32 {
        (part as usize).checked_sub(1).map_or(0, |previous| self.part_ends[previous])
    }
}

/// A blob's name and relocations, in its own numbering.
#[derive(Clone, Copy)]
pub(crate) struct Symbols<'a> {
    blob: &'a Blob,
    directory: Directory<BlobSchema>,
}

impl<'a> Symbols<'a> {
    pub(crate) fn method(&self) -> BlobMethodRow {
        self.table().get(0).expect(WELL_FORMED)
    }

    pub(crate) fn relocations(&self) -> Table<'a, RelocationRow> {
        self.table()
    }

    pub(crate) fn callees(&self) -> Table<'a, BlobCalleeRow> {
        self.table()
    }

    pub(crate) fn lines(&self) -> Table<'a, BlobLineRow> {
        self.table()
    }

    pub(crate) fn inlinees(&self) -> impl Iterator<Item = u32> + use<'a> {
        self.table().rows().map(|row: BlobInlineeRow| row.fingerprint)
    }

    /// Each string and its hash, from number 1.
    pub(crate) fn strings(&self) -> impl Iterator<Item = (&'a [u8], u32)> + use<'a> {
        let mut rest = self.blob.part(Part::Strings);
        self.table().rows().map(move |row: BlobStringRow| {
            (rest.split_off(..row.length as usize).expect(WELL_FORMED), row.hash)
        })
    }

    fn table<R: Row<Schema = BlobSchema>>(&self) -> Table<'a, R> {
        self.directory.table(self.blob.onward(Part::Symbols))
    }
}
