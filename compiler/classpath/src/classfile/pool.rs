//! The constant pool (JVMS 4.4).

use std::fmt;

use bytes::Bytes;
use oatmill_model::{ClassName, FieldRef, MethodRef, MethodType, Mutf8};

use crate::class::names;
use crate::reader::{Reader, Result, ensure, malformed};
use crate::{Bootstrap, CallSite, Constant, HandleKind, HandleTarget, MethodHandle};

pub(crate) const UTF8: u8 = 1;
pub(crate) const INTEGER: u8 = 3;
pub(crate) const FLOAT: u8 = 4;
pub(crate) const LONG: u8 = 5;
pub(crate) const DOUBLE: u8 = 6;
pub(crate) const CLASS: u8 = 7;
pub(crate) const STRING: u8 = 8;
pub(crate) const FIELD: u8 = 9;
pub(crate) const METHOD: u8 = 10;
pub(crate) const INTERFACE_METHOD: u8 = 11;
pub(crate) const NAME_AND_TYPE: u8 = 12;
pub(super) const METHOD_HANDLE: u8 = 15;
pub(super) const METHOD_TYPE: u8 = 16;
pub(super) const DYNAMIC: u8 = 17;
pub(super) const INVOKE_DYNAMIC: u8 = 18;
pub(super) const MODULE: u8 = 19;
pub(super) const PACKAGE: u8 = 20;

/// A class file's constants. Each accessor checks the index and all that the entry refers to.
pub struct ConstantPool {
    pub(super) bytes: Bytes,
    version: u16,
    /// Each entry's file offset, or zero for an index that names none.
    entries: Box<[u32]>,
    /// The file offset of what follows it.
    pub(super) end: u32,
    /// Each bootstrap method's file offset.
    pub(super) bootstraps: Box<[u32]>,
}

impl ConstantPool {
    /// Indexes the pool that `reader`, a cursor in `bytes`, is at.
    pub(crate) fn parse(bytes: &Bytes, version: u16, reader: &mut Reader<'_>) -> Result<Self> {
        let mut entries = vec![0; reader.be16()?.into()];
        let mut index = 1;
        while index < entries.len() {
            entries[index] = (bytes.len() - reader.rest().len()) as u32;
            let tag = reader.u8()?;
            let (size, since) = match tag {
                UTF8 => (reader.be16()?.into(), 0),
                CLASS | STRING => (2, 0),
                INTEGER | FLOAT | FIELD | METHOD | INTERFACE_METHOD | NAME_AND_TYPE => (4, 0),
                LONG | DOUBLE => (8, 0),
                METHOD_TYPE => (2, 51),
                METHOD_HANDLE => (3, 51),
                INVOKE_DYNAMIC => (4, 51),
                MODULE | PACKAGE if version >= 53 => (2, 53),
                DYNAMIC => (4, 55),
                _ => return Err(malformed!("Unknown constant tag {tag}")),
            };
            ensure!(version >= since, "Class file version does not support constant tag {tag}");
            let rest = reader.rest();
            let body = reader.take(size)?;
            let is_valid = tag != UTF8 || starts_with_ascii(rest, size) || Mutf8(body).is_valid();
            ensure!(is_valid, "Illegal UTF8 string in constant pool");
            index += if matches!(tag, LONG | DOUBLE) { 2 } else { 1 };
        }
        ensure!(index == entries.len(), "the constant pool's count is wrong");
        let end = (bytes.len() - reader.rest().len()) as u32;
        Ok(Self {
            bytes: bytes.clone(),
            version,
            entries: entries.into(),
            end,
            bootstraps: [].into(),
        })
    }

    /// The whole class file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The class file's major version.
    pub fn version(&self) -> u16 {
        self.version
    }

    /// The Java release that introduced its version.
    pub(crate) fn release(&self) -> u16 {
        self.version - super::RELEASE_OFFSET
    }

    /// The indices of the `CONSTANT_InvokeDynamic` entries, in order.
    pub fn call_site_indices(&self) -> impl Iterator<Item = u16> {
        let is_site = |&index: &u16| self.tagged(index).is_some_and(|e| e.0 == INVOKE_DYNAMIC);
        (0..self.entries.len() as u16).filter(is_site)
    }

    /// One more than the greatest index.
    pub fn count(&self) -> u16 {
        self.entries.len() as u16
    }

    /// An entry's tag, unless the index names none.
    pub fn tag(&self, index: u16) -> Option<u8> {
        self.tagged(index).map(|(tag, _)| tag)
    }

    /// The indices of the class and of the name and type that a field's or a method's entry has.
    pub fn member_parts(&self, index: u16) -> Option<(u16, u16)> {
        let is_member = |&(tag, _): &_| matches!(tag, FIELD | METHOD | INTERFACE_METHOD);
        let (_, mut entry) = self.tagged(index).filter(is_member)?;
        entry.be16().ok().zip(entry.be16().ok())
    }

    /// A `CONSTANT_Utf8`.
    pub fn utf8(&self, index: u16) -> Result<Mutf8<'_>> {
        let mut entry = self.entry(index, UTF8, "text")?;
        let length = entry.be16()?;
        entry.take(length.into()).map(Mutf8)
    }

    /// A `CONSTANT_Class`, which may name an array class.
    pub fn class(&self, index: u16) -> Result<ClassName<'_>> {
        names::class(self.utf8(self.entry(index, CLASS, "a class")?.be16()?)?)
    }

    /// The name in a `CONSTANT_Package`.
    pub fn package(&self, index: u16) -> Result<Mutf8<'_>> {
        self.utf8(self.entry(index, PACKAGE, "a package")?.be16()?)
    }

    /// A `CONSTANT_Fieldref`.
    pub fn field(&self, index: u16) -> Result<FieldRef<'_>> {
        let mut entry = self.entry(index, FIELD, "a field")?;
        let class = self.class(entry.be16()?)?;
        let (name, ty) = self.name_and_type(entry.be16()?)?;
        Ok(FieldRef { class, name: names::field(name)?, ty: names::field_type(ty)? })
    }

    /// A `CONSTANT_Methodref` or, with `true`, a `CONSTANT_InterfaceMethodref`.
    pub fn method(&self, index: u16) -> Result<(MethodRef<'_>, bool)> {
        let Some((tag @ (METHOD | INTERFACE_METHOD), mut entry)) = self.tagged(index) else {
            return Err(malformed!("constant {index} is not a method"));
        };
        let class = self.class(entry.be16()?)?;
        let (name, ty) = self.method_name_and_type(entry.be16()?)?;
        Ok((MethodRef { class, name, ty }, tag == INTERFACE_METHOD))
    }

    /// A `CONSTANT_MethodHandle`.
    pub fn method_handle(&self, index: u16) -> Result<MethodHandle<'_>> {
        use HandleKind::*;
        const KINDS: [HandleKind; 9] = [
            GetField,
            GetStatic,
            PutField,
            PutStatic,
            InvokeVirtual,
            InvokeStatic,
            InvokeSpecial,
            NewInvokeSpecial,
            InvokeInterface,
        ];
        let mut entry = self.entry(index, METHOD_HANDLE, "a method handle")?;
        let (number, member) = (entry.u8()?, entry.be16()?);
        let kind = KINDS.into_iter().find(|&kind| kind as u8 == number);
        let kind = kind.ok_or_else(|| malformed!("method handle {index} has kind {number}"))?;
        if kind.is_field() {
            return MethodHandle::new(kind, HandleTarget::Field(self.field(member)?));
        }
        let (method, names_interface) = self.method(member)?;
        let fits = match kind {
            InvokeStatic | InvokeSpecial => !names_interface || self.version >= 52,
            _ => names_interface == (kind == InvokeInterface),
        };
        ensure!(fits, "method handle {index} names the wrong sort of method");
        MethodHandle::new(kind, HandleTarget::Method(method, Some(names_interface)))
    }

    /// Any entry that `ldc` or `ldc2_w` can load.
    pub fn constant(&self, index: u16) -> Result<Constant<'_>> {
        let (tag, mut entry) = self.tagged(index).unwrap_or_default();
        Ok(match tag {
            INTEGER => Constant::Int(i32::from_be_bytes(entry.array()?)),
            LONG => Constant::Long(i64::from_be_bytes(entry.array()?)),
            FLOAT => Constant::Float(entry.be32()?),
            DOUBLE => Constant::Double(u64::from_be_bytes(entry.array()?)),
            STRING => Constant::String(self.utf8(entry.be16()?)?),
            CLASS => Constant::Class(self.class(index)?),
            METHOD_TYPE => Constant::MethodType(names::method_type(self.utf8(entry.be16()?)?)?),
            METHOD_HANDLE => Constant::MethodHandle(self.method_handle(index)?),
            DYNAMIC => {
                let bootstrap = entry.be16()?;
                self.bootstrap_entry(bootstrap)?;
                let (name, ty) = self.name_and_type(entry.be16()?)?;
                let (name, ty) = (names::field(name)?, names::field_type(ty)?);
                Constant::Dynamic { bootstrap, name, ty }
            }
            _ => return Err(malformed!("constant {index} cannot be loaded")),
        })
    }

    /// A `CONSTANT_InvokeDynamic`.
    pub fn call_site(&self, index: u16) -> Result<CallSite<'_>> {
        let mut entry = self.entry(index, INVOKE_DYNAMIC, "a call site")?;
        let bootstrap = self.bootstrap(entry.be16()?)?;
        let (name, ty) = self.method_name_and_type(entry.be16()?)?;
        ensure!(name != "<init>", "call site {index} is named as a constructor");
        Ok(CallSite { bootstrap, name, ty })
    }

    /// An entry of the `BootstrapMethods` attribute.
    pub fn bootstrap(&self, index: u16) -> Result<Bootstrap<'_>> {
        let mut entry = self.bootstrap_entry(index)?;
        let handle = self.method_handle(entry.be16()?)?;
        let arguments = (0..entry.be16()?).map(|_| self.constant(entry.be16()?));
        Ok(Bootstrap { handle, arguments: arguments.collect::<Result<_>>()? })
    }

    /// Whether each index of the other means the same here.
    pub(crate) fn extends(&self, other: &Self) -> bool {
        const FIRST_ENTRY: usize = 10;
        let [own, others] = [self, other].map(|pool| &pool.bytes[FIRST_ENTRY..pool.end as usize]);
        let has_bootstrap = |index| self.bootstrap_bytes(index) == other.bootstrap_bytes(index);
        own.starts_with(others) && (0..other.bootstraps.len() as u16).all(has_bootstrap)
    }

    fn bootstrap_bytes(&self, index: u16) -> Option<(u16, &[u8])> {
        let mut entry = self.bootstrap_entry(index).ok()?;
        let (handle, count) = (entry.be16().ok()?, entry.be16().ok()?);
        Some((handle, entry.take(2 * usize::from(count)).ok()?))
    }

    /// The body of the attribute at this file offset, which is just after its length.
    pub(crate) fn attribute_at(&self, offset: u32) -> Option<&[u8]> {
        let mut reader = Reader::at(&self.bytes, offset.checked_sub(4)?).ok()?;
        let length = reader.be32().ok()?;
        reader.take(length as usize).ok()
    }

    /// The constant whose index is at this file offset.
    pub(crate) fn constant_at(&self, offset: u32) -> Result<Constant<'_>> {
        self.constant(Reader::at(&self.bytes, offset)?.be16()?)
    }

    fn bootstrap_entry(&self, index: u16) -> Result<Reader<'_>> {
        let offset = self.bootstraps.get(usize::from(index));
        Reader::at(&self.bytes, *offset.ok_or_else(|| malformed!("no bootstrap method {index}"))?)
    }

    /// A `CONSTANT_NameAndType`, unchecked.
    pub fn name_and_type(&self, index: u16) -> Result<(Mutf8<'_>, Mutf8<'_>)> {
        let mut entry = self.entry(index, NAME_AND_TYPE, "a name and type")?;
        Ok((self.utf8(entry.be16()?)?, self.utf8(entry.be16()?)?))
    }

    fn method_name_and_type(&self, index: u16) -> Result<(Mutf8<'_>, MethodType<'_>)> {
        let (name, ty) = self.name_and_type(index)?;
        let (name, ty) = (names::method(name)?, names::method_type(ty)?);
        let is_callable = name != "<clinit>" && (name != "<init>" || ty.result().is_none());
        ensure!(is_callable, "{name}{ty} cannot be called");
        Ok((name, ty))
    }

    pub(super) fn tagged(&self, index: u16) -> Option<(u8, Reader<'_>)> {
        let offset = *self.entries.get(usize::from(index)).filter(|&&offset| offset != 0)?;
        let (&tag, body) = self.bytes[offset as usize..].split_first()?;
        Some((tag, Reader::new(body)))
    }

    fn entry(&self, index: u16, expected: u8, what: &str) -> Result<Reader<'_>> {
        let entry = self.tagged(index).filter(|&(tag, _)| tag == expected);
        entry.map(|(_, body)| body).ok_or_else(|| malformed!("constant {index} is not {what}"))
    }
}

/// Says `true` only if so many first bytes are ASCII and not zero. Most constants are short, so it
/// reads whole blocks, past the text's end, and spares the branches of a loop over the last bytes.
fn starts_with_ascii(bytes: &[u8], length: usize) -> bool {
    const BLOCK: usize = size_of::<u128>();
    const ONES: u128 = u128::MAX / 0xff;
    let Some((last, whole)) =
        bytes.as_chunks().0.get(..=length / BLOCK).and_then(<[_]>::split_last)
    else {
        return false;
    };
    // Subtracting one sets the high bit of a zero byte, and borrows only from the bytes after it.
    let faults = |block: &[u8; BLOCK]| {
        let block = u128::from_le_bytes(*block);
        (block | block.wrapping_sub(ONES)) & ONES << 7
    };
    let in_text = (1 << (length % BLOCK * 8)) - 1;
    whole.iter().fold(faults(last) & in_text, |found, block| found | faults(block)) == 0
}

impl fmt::Debug for ConstantPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a pool of {} constants", self.entries.len())
    }
}

#[cfg(test)]
mod tests {
    use super::starts_with_ascii;

    #[test]
    fn only_the_bytes_of_the_text_count() {
        for (place, byte) in (0..48).flat_map(|place| [0, 0x80, 0xff].map(|byte| (place, byte))) {
            let mut bytes = [1, 0x7f].repeat(32);
            bytes[place] = byte;
            for length in 0..48 {
                assert_eq!(starts_with_ascii(&bytes, length), length <= place, "{place} {length}");
            }
        }
    }
}
