//! Encoded values: initial values of fields, arguments of call sites and parts of annotations.

use super::DexFile;
use crate::Constant;
use crate::reader::{Reader, Result, ensure, malformed};

const BYTE: u8 = 0x00;
const SHORT: u8 = 0x02;
const CHAR: u8 = 0x03;
const INT: u8 = 0x04;
const LONG: u8 = 0x06;
const FLOAT: u8 = 0x10;
const DOUBLE: u8 = 0x11;
const METHOD_TYPE: u8 = 0x15;
const METHOD_HANDLE: u8 = 0x16;
const STRING: u8 = 0x17;
const TYPE: u8 = 0x18;
pub(super) const METHOD: u8 = 0x1a;
pub(super) const ENUM: u8 = 0x1b;
pub(super) const ARRAY: u8 = 0x1c;
pub(super) const ANNOTATION: u8 = 0x1d;
const NULL: u8 = 0x1e;
const BOOLEAN: u8 = 0x1f;

/// The descriptor of a type that is held as an `int`, from the tag of its encoding.
pub(super) fn letter(tag: u8) -> u8 {
    match tag {
        BYTE => b'B',
        SHORT => b'S',
        CHAR => b'C',
        BOOLEAN => b'Z',
        _ => b'I',
    }
}

/// A value that is not made of others, with what it refers to left unread.
#[derive(Clone, Copy)]
pub(super) struct Scalar {
    pub(super) tag: u8,
    /// The encoded bytes, zero-extended.
    bits: u64,
    /// How many of the 64 bits were not encoded.
    unused: u32,
}

impl Scalar {
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let first = reader.u8()?;
        let (tag, argument) = (first & 0x1f, first >> 5);
        let most = match tag {
            NULL | BOOLEAN => return Ok(Self { tag, bits: argument.into(), unused: 0 }),
            BYTE => 1,
            SHORT | CHAR => 2,
            INT | FLOAT | METHOD_TYPE | METHOD_HANDLE | STRING | TYPE | METHOD | ENUM => 4,
            LONG | DOUBLE => 8,
            _ => return Err(malformed!("a value of type {tag:#x} is not a constant")),
        };
        let size = argument + 1;
        ensure!(size <= most, "a value of type {tag:#x} has {size} bytes");
        let bytes = reader.take(size.into())?;
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Ok(Self { tag, bits, unused: u64::BITS - 8 * u32::from(size) })
    }

    /// The index in one of the file's tables that it stands for.
    pub(super) fn index(self) -> u32 {
        self.bits as u32
    }
}

impl DexFile {
    pub(crate) fn constant_at(&self, offset: u32) -> Result<Constant<'_>> {
        self.read_constant(&mut self.at(offset)?)
    }

    pub(super) fn read_constant(&self, reader: &mut Reader<'_>) -> Result<Constant<'_>> {
        self.constant(Scalar::read(reader)?)
    }

    pub(super) fn constant(&self, scalar: Scalar) -> Result<Constant<'_>> {
        let Scalar { tag, bits, unused } = scalar;
        // Floating-point values drop their low bytes, and integers their high ones.
        let high = bits << unused;
        let (signed, index) = (high as i64 >> unused, scalar.index());
        Ok(match tag {
            BYTE | SHORT | INT => Constant::Int(signed as i32),
            CHAR | BOOLEAN => Constant::Int(bits as i32),
            LONG => Constant::Long(signed),
            FLOAT => Constant::Float((high >> 32) as u32),
            DOUBLE => Constant::Double(high),
            METHOD_TYPE => Constant::MethodType(self.proto(index)?),
            METHOD_HANDLE => Constant::MethodHandle(self.method_handle(index)?),
            STRING => Constant::String(self.string(index)?),
            TYPE => match *self.descriptor(index)?.0 {
                [letter] if b"ZBCSIJFDV".contains(&letter) => Constant::PrimitiveClass(letter),
                _ => Constant::Class(self.class_name(index)?),
            },
            NULL => Constant::Null,
            _ => return Err(malformed!("a value of type {tag:#x} is not a constant")),
        })
    }
}
