//! The classes and methods of a file.

use std::cmp::Ordering;
use std::iter::successors;
use std::ops::Range;

use oatmill_model::{ClassName, MethodRef, MethodType, Mutf8};

use super::{OatFile, ReadError};
use crate::packing::step;
use crate::schema::{ClassRow, DetailRow, LineRow, MethodRow};
use crate::{MethodTables, Tier};

/// A class that has at least one method in a file.
#[derive(Clone, Copy, Debug)]
pub struct Class<'a> {
    file: &'a OatFile,
    index: u32,
    row: ClassRow,
}

impl<'a> Class<'a> {
    pub(super) fn new(file: &'a OatFile, index: u32) -> Self {
        Self { file, index, row: file.table().get(index).unwrap_or_default() }
    }

    /// Its name.
    pub fn name(self) -> Result<ClassName<'a>, ReadError> {
        self.file.require("class name", self.file.string(self.row.name).map(ClassName))
    }

    /// The index of its class slot without a referrer, which the runtime fills before it runs any
    /// of the class's code.
    pub fn slot(self) -> Result<u32, ReadError> {
        let slot = self.row.slot;
        self.file.require("class slot", (slot < self.file.slot_count()).then_some(slot))
    }

    /// Whether it needs no verification. That holds only in a file of this build, as does its code.
    pub fn is_proven(self) -> bool {
        self.row.is_unproven == 0
    }

    /// Its place among the file's classes.
    pub fn index(self) -> u32 {
        self.index
    }

    /// In portable code, the hash of the class file that it was compiled from.
    pub fn digest(self) -> Option<u128> {
        Some(u128::from_le_bytes(self.file.string(self.row.digest)?.0.try_into().ok()?))
    }

    /// In portable code, what the verifier has left to be checked where it is loaded.
    pub fn conditions(self) -> Option<&'a [u8]> {
        self.file.string(self.row.conditions).map(|it| it.0).filter(|it| !it.is_empty())
    }

    /// Its methods, sorted by the bytes of their names and then of their types.
    pub fn methods(self) -> impl ExactSizeIterator<Item = Method<'a>> {
        self.method_indexes().map(move |index| Method::new(self.file, index))
    }

    /// Its method of this name and type.
    pub fn method(self, name: Mutf8<'_>, ty: MethodType<'_>) -> Option<Method<'a>> {
        let (file, methods) = (self.file, self.file.table::<MethodRow>());
        let Range { start: mut low, end: mut high } = self.method_indexes();
        while low < high {
            let middle = low.midpoint(high);
            let row = methods.get(middle)?;
            let order = file.method_name(middle, row)?.cmp(&name);
            match order.then_with(|| file.compare(row.ty, ty.text())) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Some(Method::new(file, middle)),
                Ordering::Greater => high = middle,
            }
        }
        None
    }

    fn method_indexes(self) -> Range<u32> {
        let count = self.file.table::<MethodRow>().len();
        let next = self.file.table::<ClassRow>().get(self.index.saturating_add(1));
        self.row.first_method..next.map_or(count, |next| next.first_method.min(count))
    }
}

/// A compiled method in a file.
#[derive(Clone, Copy, Debug)]
pub struct Method<'a> {
    file: &'a OatFile,
    index: u32,
    row: MethodRow,
    address: u32,
    code_size: u32,
}

impl<'a> Method<'a> {
    /// Where a row is missing, zeros stand in. They name no string and no code, so they give errors.
    pub(super) fn new(file: &'a OatFile, index: u32) -> Self {
        let (address, code_size) = file.extent(index).unwrap_or_default();
        Self { file, index, row: file.table().get(index).unwrap_or_default(), address, code_size }
    }

    /// The file that holds it.
    pub fn file(self) -> &'a OatFile {
        self.file
    }

    /// Its place among [`OatFile::methods`].
    pub fn index(self) -> u32 {
        self.index
    }

    /// The class that declares it.
    pub fn class(self) -> Class<'a> {
        let after =
            self.file.table::<ClassRow>().partition_point(|row| row.first_method <= self.index);
        Class::new(self.file, after.wrapping_sub(1))
    }

    /// Its class, name and type.
    pub fn reference(self) -> Result<MethodRef<'a>, ReadError> {
        let (file, class) = (self.file, self.class().name()?);
        let name = file.require("method name", file.method_name(self.index, self.row))?;
        let ty =
            file.require("method type", file.string(self.row.ty).and_then(MethodType::parse))?;
        Ok(MethodRef { class, name, ty })
    }

    /// How its code was made.
    pub fn tier(self) -> Result<Tier, ReadError> {
        self.file.require("tier", Tier::ALL.get(self.row.tier as usize).copied())
    }

    /// The size of its bytecode in bytes.
    pub fn bytecode_size(self) -> u32 {
        self.details().bytecode_size
    }

    /// The address of its first instruction. Methods that share their code have the same.
    pub fn address(self) -> u32 {
        self.address
    }

    /// Whether other methods have its code too. No call in the file is then bound to it.
    pub fn shares_code(self) -> bool {
        self.row.shares_code != 0
    }

    /// Its machine code.
    pub fn code(self) -> Result<&'a [u8], ReadError> {
        self.text(0, self.code_size)
    }

    /// The literal data that follows the code, padding included.
    pub fn literals(self) -> Result<&'a [u8], ReadError> {
        self.text(self.code_size, self.details().literal_size)
    }

    /// Where its tables lie among the file's. Methods that share their tables have the same.
    pub fn tables_offset(self) -> u32 {
        self.row.tables
    }

    /// Its frame, pc table and GC map.
    pub fn tables(self) -> Result<MethodTables<'a>, ReadError> {
        let bytes = self.file.section(&self.file.layout.tables).get(self.row.tables as usize..);
        self.file.require(
            "method tables",
            bytes.and_then(|bytes| MethodTables::parse(self.file.isa(), bytes)),
        )
    }

    /// The source line of each offset in its own bytecode that a site leads to, by ascending offset.
    pub fn source_lines(self) -> Result<Vec<(u32, u32)>, ReadError> {
        let rows = self.file.run(self.index, |row: DetailRow| row.lines_end).unwrap_or_default();
        let mut steps = self.file.table::<LineRow>().rows_from(rows.start).take(rows.len());
        let next = |&line: &u32| steps.next().map(|row| step(line, row.step));
        let lines = successors(Some(self.details().first_line), next);
        let lines = self.tables()?.own_offsets().into_iter().zip(lines);
        Ok(lines.filter_map(|(offset, line)| Some((offset, line.checked_sub(1)?))).collect())
    }

    /// Whether its code or literal data holds this byte.
    pub(super) fn holds(self, address: u32) -> bool {
        address.checked_sub(self.address).is_some_and(|offset| {
            offset < self.code_size || offset - self.code_size < self.details().literal_size
        })
    }

    fn details(self) -> DetailRow {
        self.file.table().get(self.index).unwrap_or_default()
    }

    /// So many bytes, from so many after its address.
    fn text(self, offset: u32, size: u32) -> Result<&'a [u8], ReadError> {
        let layout = &self.file.layout;
        let bytes = self.address.checked_sub(layout.text_address).and_then(|start| {
            let onward = self.file.section(&layout.text).get(start as usize + offset as usize..)?;
            onward.get(..size as usize)
        });
        self.file.require("code range", bytes)
    }
}
