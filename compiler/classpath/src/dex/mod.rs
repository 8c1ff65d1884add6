//! Dalvik executables: the header and the tables that code indexes.

mod annotation;
mod class;
mod code;
mod debug;
mod instruction;
mod metadata;
pub mod profile;
mod stub;
mod value;

use std::ffi::CStr;
use std::fmt;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
pub use code::{Catch, DexCode, Try};
pub use instruction::{Instruction, Registers};
pub(crate) use metadata::Metadata;
use oatmill_model::{ClassName, FieldRef, FieldType, MethodRef, MethodType, Mutf8};

use crate::class::names;
use crate::reader::{Reader, Result, ensure, malformed};
use crate::{Bootstrap, CallSite, Constant, HandleKind, HandleTarget, MethodHandle};

pub(crate) const MAGIC: &[u8] = b"dex\n";
const CONTAINER_VERSION: u16 = 41;
/// The magic number, the checksum, the signature and the size.
const IDENTITY_SIZE: usize = 36;
const LITTLE_ENDIAN: u32 = 0x1234_5678;
const CALL_SITE_SECTION: u16 = 7;
const METHOD_HANDLE_SECTION: u16 = 8;
/// A class file's limit, which keeps a small DEX file from spelling out huge descriptors.
const MAX_DESCRIPTOR: usize = 0xffff;
/// The most interfaces or annotations of one class. Any number of classes can share one list.
const MAX_LIST: u32 = 1024;

type Spelling = Result<Box<[u8]>>;

/// An array of `N`-byte items that is known to lie within the file.
#[derive(Clone, Copy, Default)]
struct Table<const N: usize> {
    count: u32,
    offset: u32,
}

impl<const N: usize> Table<N> {
    /// Reads a count and an offset.
    fn read(reader: &mut Reader<'_>, file: &[u8]) -> Result<Self> {
        let (count, offset) = (reader.le32()?, reader.le32()?);
        Reader::at(file, offset)?.records::<N>(count)?;
        Ok(Self { count, offset })
    }
}

/// One DEX file. Each accessor checks the index and all that the item refers to.
pub struct DexFile {
    bytes: Bytes,
    version: u16,
    strings: Table<4>,
    types: Table<4>,
    protos: Table<12>,
    fields: Table<8>,
    methods: Table<8>,
    classes: Table<32>,
    call_sites: Table<4>,
    method_handles: Table<8>,
    /// DEX stores a method's type in parts; this is each one's text, once it has been needed.
    descriptors: Box<[OnceLock<Spelling>]>,
    digest: OnceLock<u128>,
}

impl DexFile {
    /// Parses the header of a DEX file or, from version 041, of each file in the container.
    pub fn parse(bytes: impl Into<Bytes>) -> Result<Vec<Arc<Self>>> {
        let bytes = bytes.into();
        ensure!(u32::try_from(bytes.len()).is_ok(), "the DEX file is 4 GiB or more");
        let (mut files, mut next, mut protos) = (Vec::new(), Some(0), 0);
        while let Some(offset) = next {
            let file;
            (file, next) = Self::parse_header(&bytes, offset)?;
            protos += file.descriptors.len();
            ensure!(protos <= bytes.len(), "the container's files overlap");
            files.push(Arc::new(file));
        }
        Ok(files)
    }

    /// Also returns where the container's next file starts.
    fn parse_header(bytes: &Bytes, start: u32) -> Result<(Self, Option<u32>)> {
        let mut header = Reader::at(bytes, start)?;
        ensure!(header.rest().starts_with(MAGIC), "this is not a DEX file");
        let version = match header.array::<8>()? {
            [.., b'0', b'3', digit @ b'5'..=b'9', 0] => u16::from(30 + digit - b'0'),
            [.., b'0', b'4', digit @ b'0'..=b'1', 0] => u16::from(40 + digit - b'0'),
            magic => {
                let version = magic[4..7].escape_ascii();
                return Err(malformed!("DEX version {version} is not supported; 035 to 041 are"));
            }
        };
        let _checksum_and_signature = header.take(24)?;
        let (size, _header_size, endian) = (header.le32()?, header.le32()?, header.le32()?);
        ensure!(endian == LITTLE_ENDIAN, "the DEX file is not little-endian");
        let (_link, map) = (header.take(8)?, header.le32()?);
        let end = start.checked_add(size).filter(|&end| end as usize <= bytes.len());
        let end = end.ok_or_else(|| malformed!("the DEX file is shorter than its header says"))?;
        let mut file = Self {
            bytes: bytes.clone(),
            version,
            strings: Table::read(&mut header, bytes)?,
            types: Table::read(&mut header, bytes)?,
            protos: Table::read(&mut header, bytes)?,
            fields: Table::read(&mut header, bytes)?,
            methods: Table::read(&mut header, bytes)?,
            classes: Table::read(&mut header, bytes)?,
            call_sites: Table::default(),
            method_handles: Table::default(),
            descriptors: [].into(),
            digest: OnceLock::new(),
        };
        file.descriptors = (0..file.protos.count).map(|_| OnceLock::new()).collect();
        file.read_map(map)?;
        if version < CONTAINER_VERSION {
            return Ok((file, None));
        }
        let (_data, container_size, own_offset) = (header.take(8)?, header.le32()?, header.le32()?);
        ensure!(own_offset == start, "the DEX header at {start:#x} says it is at {own_offset:#x}");
        // Each file's class definitions are its own, so they bound the work that it causes.
        let least = bytes.len() - header.rest().len() + 32 * file.classes.count as usize;
        ensure!(end as usize >= least, "the DEX file at {start:#x} is too small for its classes");
        Ok((file, (end < container_size).then_some(end)))
    }

    /// Finds the tables that are newer than the header.
    fn read_map(&mut self, offset: u32) -> Result<()> {
        let mut map = Reader::at(&self.bytes, offset)?;
        let count = map.le32()?;
        ensure!(count <= 0xff, "the DEX file's map has {count} sections");
        for section in map.records::<12>(count)? {
            let mut section = Reader::new(section);
            let (kind, _unused) = (section.le16()?, section.le16()?);
            match kind {
                CALL_SITE_SECTION => self.call_sites = Table::read(&mut section, &self.bytes)?,
                METHOD_HANDLE_SECTION => {
                    self.method_handles = Table::read(&mut section, &self.bytes)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The bytes that the file's offsets count from.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The start of the header, which has a checksum and a signature of all the rest.
    pub(crate) fn identity(&self) -> &[u8] {
        &self.bytes[..IDENTITY_SIZE]
    }

    /// The hash of all its bytes, since nothing checks what the header claims. The offset of its
    /// classes tells the files of a container apart.
    pub(crate) fn digest(&self) -> u128 {
        let hash =
            || xxhash_rust::xxh3::xxh3_128_with_seed(&self.bytes, self.classes.offset.into());
        *self.digest.get_or_init(hash)
    }

    /// The format's version, from 35 to 41.
    pub fn version(&self) -> u16 {
        self.version
    }

    /// An item of `string_ids`.
    pub fn string(&self, index: u32) -> Result<Mutf8<'_>> {
        let mut data = self.at(self.item(self.strings, index, "string")?.le32()?)?;
        let _utf16_length = data.uleb128()?;
        let text = CStr::from_bytes_until_nul(data.rest()).map(|text| Mutf8(text.to_bytes()));
        let text = text.ok().filter(|text| text.is_valid());
        text.ok_or_else(|| malformed!("string {index} is not valid text"))
    }

    /// An item of `type_ids` other than `void`.
    pub fn field_type(&self, index: u32) -> Result<FieldType<'_>> {
        names::field_type(self.descriptor(index)?)
    }

    /// An item of `type_ids` that is a class, which may be an array class.
    pub fn class_name(&self, index: u32) -> Result<ClassName<'_>> {
        let descriptor = self.descriptor(index)?;
        match descriptor.0 {
            [b'L', name @ .., b';'] if !name.starts_with(b"[") => names::class(Mutf8(name)),
            [b'[', ..] => names::class(descriptor),
            _ => Err(malformed!("type {descriptor} is not a class")),
        }
    }

    /// An item of `proto_ids`.
    pub fn proto(&self, index: u32) -> Result<MethodType<'_>> {
        names::method_type(self.proto_text(index)?)
    }

    /// An item of `field_ids`.
    pub fn field(&self, index: u32) -> Result<FieldRef<'_>> {
        let mut item = self.item(self.fields, index, "field")?;
        Ok(FieldRef {
            class: self.class_name(item.le16()?.into())?,
            ty: self.field_type(item.le16()?.into())?,
            name: names::field(self.name(item.le32()?)?)?,
        })
    }

    /// An item of `method_ids`.
    pub fn method(&self, index: u32) -> Result<MethodRef<'_>> {
        let mut item = self.item(self.methods, index, "method")?;
        Ok(MethodRef {
            class: self.class_name(item.le16()?.into())?,
            ty: self.proto(item.le16()?.into())?,
            name: names::method(self.name(item.le32()?)?)?,
        })
    }

    /// An item of `method_handles`.
    pub fn method_handle(&self, index: u32) -> Result<MethodHandle<'_>> {
        use HandleKind::*;
        const KINDS: [HandleKind; 9] = [
            PutStatic,
            GetStatic,
            PutField,
            GetField,
            InvokeStatic,
            InvokeVirtual,
            NewInvokeSpecial,
            InvokeSpecial,
            InvokeInterface,
        ];
        let mut item = self.item(self.method_handles, index, "method handle")?;
        let (number, _, member) = (item.le16()?, item.le16()?, item.le16()?.into());
        let kind = KINDS.get(usize::from(number));
        let &kind = kind.ok_or_else(|| malformed!("method handle {index} has kind {number}"))?;
        let target = match kind.is_field() {
            true => HandleTarget::Field(self.field(member)?),
            false => HandleTarget::Method(self.method(member)?, None),
        };
        MethodHandle::new(kind, target)
    }

    /// The number of items in `call_site_ids`.
    pub fn call_site_count(&self) -> u32 {
        self.call_sites.count
    }

    /// An item of `call_site_ids`.
    pub fn call_site(&self, index: u32) -> Result<CallSite<'_>> {
        let mut array = self.at(self.item(self.call_sites, index, "call site")?.le32()?)?;
        let values = (0..array.uleb128()?).map(|_| self.read_constant(&mut array));
        let mut arguments = values.collect::<Result<Vec<_>>>()?;
        let [Constant::MethodHandle(handle), Constant::String(name), Constant::MethodType(ty), ..] =
            arguments[..]
        else {
            return Err(malformed!("call site {index} lacks a bootstrap method, name and type"));
        };
        arguments.drain(..3);
        Ok(CallSite { bootstrap: Bootstrap { handle, arguments }, name, ty })
    }

    pub(crate) fn proto_text(&self, index: u32) -> Result<Mutf8<'_>> {
        let item = self.item(self.protos, index, "proto")?;
        let text = self.descriptors[index as usize].get_or_init(|| self.spell_proto(item));
        text.as_deref().map(Mutf8).map_err(Clone::clone)
    }

    fn spell_proto(&self, mut item: Reader<'_>) -> Spelling {
        let (_shorty, result, params) = (item.le32()?, item.le32()?, item.le32()?);
        let mut text = vec![b'('];
        for param in self.type_list(params)? {
            text.extend(self.field_type(param)?.text().0);
            ensure!(text.len() < MAX_DESCRIPTOR, "a method descriptor is too long");
        }
        text.push(b')');
        text.extend(self.descriptor(result)?.0);
        Ok(text.into())
    }

    fn type_list(&self, offset: u32) -> Result<impl Iterator<Item = u32>> {
        let mut list = self.at(offset)?;
        let count = if offset == 0 { 0 } else { list.le32()? };
        ensure!(count <= MAX_LIST, "a list of types is over the limit of {MAX_LIST}");
        Ok(list.records(count)?.iter().map(|&index| u16::from_le_bytes(index).into()))
    }

    fn descriptor(&self, index: u32) -> Result<Mutf8<'_>> {
        self.name(self.item(self.types, index, "type")?.le32()?)
    }

    /// A string that is no longer than a class file could hold.
    fn name(&self, index: u32) -> Result<Mutf8<'_>> {
        let name = self.string(index)?;
        ensure!(name.0.len() <= MAX_DESCRIPTOR, "string {index} is too long for a name");
        Ok(name)
    }

    fn at(&self, offset: u32) -> Result<Reader<'_>> {
        Reader::at(&self.bytes, offset)
    }

    fn item<const N: usize>(&self, table: Table<N>, index: u32, what: &str) -> Result<Reader<'_>> {
        ensure!(index < table.count, "there is no {what} {index}");
        self.at(table.offset + index * N as u32)
    }
}

impl fmt::Debug for DexFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a DEX file of {} classes", self.classes.count)
    }
}
