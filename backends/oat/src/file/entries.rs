//! The classes and methods of a file.

use std::ops::Range;

use oatmill_model::{ClassName, MethodRef, MethodType, Mutf8};

use super::{OatFile, ReadError};
use crate::schema::{BodyRow, ClassRow, MethodRow};
use crate::{MethodTables, slot};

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

    /// Its methods, sorted by the bytes of their names and then of their types.
    pub fn methods(self) -> impl ExactSizeIterator<Item = Method<'a>> {
        self.method_indexes().map(move |index| Method::new(self.file, index))
    }

    /// Its method of this name and type.
    pub fn method(self, name: Mutf8<'_>, ty: MethodType<'_>) -> Option<Method<'a>> {
        let (file, indexes) = (self.file, self.method_indexes());
        let methods = file.table::<MethodRow>().slice(indexes.clone());
        let key = |row: MethodRow| [file.string(row.name), file.string(row.ty)];
        let wanted = [Some(name), Some(ty.text())];
        let place = methods.partition_point(|row| key(row) < wanted);
        (key(methods.get(place)?) == wanted).then(|| Method::new(file, indexes.start + place))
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
    body: BodyRow,
}

impl<'a> Method<'a> {
    /// Where a row is missing, zeros stand in. They name no string and no code, so they give errors.
    pub(super) fn new(file: &'a OatFile, index: u32) -> Self {
        let row = file.table::<MethodRow>().get(index);
        let body = row.and_then(|row| file.table().get(row.body));
        Self { file, index, row: row.unwrap_or_default(), body: body.unwrap_or_default() }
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
        let strings = [self.class().row.name, self.row.name, self.row.ty];
        self.file
            .require("method name", slot::method_ref(strings, |number| self.file.string(number)))
    }

    /// The size of its bytecode in bytes.
    pub fn bytecode_size(self) -> u32 {
        self.row.bytecode_size
    }

    /// The address of its first instruction. Methods that share their code have the same.
    pub fn address(self) -> u32 {
        self.body.address
    }

    /// Its machine code.
    pub fn code(self) -> Result<&'a [u8], ReadError> {
        Ok(self.code_and_literals()?.0)
    }

    /// The literal data that follows the code, padding included.
    pub fn literals(self) -> Result<&'a [u8], ReadError> {
        Ok(self.code_and_literals()?.1)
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

    fn code_and_literals(self) -> Result<(&'a [u8], &'a [u8]), ReadError> {
        let (layout, body) = (&self.file.layout, self.body);
        let parts = body.address.checked_sub(layout.text_address).and_then(|offset| {
            let onward = self.file.section(&layout.text).get(offset as usize..)?;
            let (code, after) = onward.split_at_checked(body.code_size as usize)?;
            Some((code, after.get(..body.literal_size as usize)?))
        });
        self.file.require("code range", parts)
    }
}
