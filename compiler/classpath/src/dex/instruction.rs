//! How instructions and their payloads are encoded. What they mean is the front end's concern.

use super::DexCode;
use crate::reader::{Reader, Result, ensure, malformed};

const PACKED_SWITCH: u16 = 0x0100;
const SPARSE_SWITCH: u16 = 0x0200;
const ARRAY_DATA: u16 = 0x0300;
/// The most registers that an instruction can list one by one.
const MAX_LISTED: usize = 5;

/// Where an instruction names its registers. The first unit's high byte is called `AA`.
#[derive(Clone, Copy)]
enum Layout {
    None,
    /// The low half of `AA`.
    Nibble,
    /// The halves of `AA`.
    Nibbles,
    /// `AA`, then so many bytes of the second unit.
    Bytes(u8),
    /// `AA` and the second unit.
    ByteAndUnit,
    /// The second and third units.
    Units,
    /// A count and up to five nibbles.
    List,
    /// A count in `AA`, and the first register in the third unit.
    Range,
}

/// Where the literal, branch offset or index is: its first bit, its width, and whether it is signed.
#[derive(Clone, Copy)]
struct Bits(u8, u8, bool);

/// An instruction's length in code units, its registers and its other operand.
type Format = (u8, Layout, Bits);

/// The format of an opcode that is in use. The comments give the specification's names.
const fn format(opcode: u8) -> Option<Format> {
    use Layout::{ByteAndUnit, Bytes, List, Nibble, Nibbles, Range, Units};
    const NONE: Bits = Bits(0, 0, false);
    const INDEX: Bits = Bits(16, 16, false);
    const SHORT: Bits = Bits(16, 16, true);
    const INT: Bits = Bits(16, 32, true);
    Some(match opcode {
        0x00 | 0x0e => (1, Layout::None, NONE), // 10x
        0x01 | 0x04 | 0x07 | 0x21 | 0x7b..=0x8f | 0xb0..=0xcf => (1, Nibbles, NONE), // 12x
        0x12 => (1, Nibble, Bits(12, 4, true)), // 11n
        0x0a..=0x0d | 0x0f..=0x11 | 0x1d | 0x1e | 0x27 => (1, Bytes(0), NONE), // 11x
        0x28 => (1, Layout::None, Bits(8, 8, true)), // 10t
        0x29 => (2, Layout::None, SHORT),       // 20t
        0x02 | 0x05 | 0x08 => (2, ByteAndUnit, NONE), // 22x
        0x13 | 0x15 | 0x16 | 0x19 | 0x38..=0x3d => (2, Bytes(0), SHORT), // 21s, 21h, 21t
        0x1a | 0x1c | 0x1f | 0x22 | 0x60..=0x6d | 0xfe | 0xff => (2, Bytes(0), INDEX), // 21c
        0x2d..=0x31 | 0x44..=0x51 | 0x90..=0xaf => (2, Bytes(2), NONE), // 23x
        0xd8..=0xe2 => (2, Bytes(1), Bits(24, 8, true)), // 22b
        0x32..=0x37 | 0xd0..=0xd7 => (2, Nibbles, SHORT), // 22t, 22s
        0x20 | 0x23 | 0x52..=0x5f => (2, Nibbles, INDEX), // 22c
        0x2a => (3, Layout::None, INT),         // 30t
        0x03 | 0x06 | 0x09 => (3, Units, NONE), // 32x
        0x14 | 0x17 | 0x26 | 0x2b | 0x2c => (3, Bytes(0), INT), // 31i, 31t
        0x1b => (3, Bytes(0), Bits(16, 32, false)), // 31c
        0x24 | 0x6e..=0x72 | 0xfc => (3, List, INDEX), // 35c
        0x25 | 0x74..=0x78 | 0xfd => (3, Range, INDEX), // 3rc
        0xfa => (4, List, INDEX),               // 45cc
        0xfb => (4, Range, INDEX),              // 4rcc
        0x18 => (5, Bytes(0), Bits(16, 64, true)), // 51l
        0x3e..=0x43 | 0x73 | 0x79 | 0x7a | 0xe3..=0xf9 => return None,
    })
}

/// The registers that an instruction names, each within the frame. A wide value is named by its
/// first register, except among the arguments of a call, which list both.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    listed: [u16; MAX_LISTED],
    count: u8,
    is_range: bool,
}

impl Registers {
    /// The register at a place in the list, which must be that long.
    #[inline]
    pub fn at(self, place: usize) -> u16 {
        if self.is_range { self.listed[0].wrapping_add(place as u16) } else { self.listed[place] }
    }

    /// All of them, in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = u16> + Clone {
        (0..self.count.into()).map(move |place| self.at(place))
    }
}

/// A decoded instruction.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    /// Where it starts.
    pub position: u32,
    /// Its length in code units.
    pub length: u8,
    /// One that is in use.
    pub opcode: u8,
    /// Its registers, in the order of assembly language.
    pub registers: Registers,
    /// Its literal as encoded, its branch or payload offset, or its index.
    pub operand: i64,
    /// The second index of `invoke-polymorphic`.
    pub proto: u16,
}

impl Instruction {
    /// The `call_site_ids` index of an `invoke-custom`.
    pub(crate) fn call_site(self) -> Option<u32> {
        matches!(self.opcode, 0xfc | 0xfd).then_some(self.operand as u32)
    }
}

impl<'a> DexCode<'a> {
    /// The instructions in order, without the payloads between them. An error is the last item.
    pub fn instructions(self) -> impl Iterator<Item = Result<Instruction>> {
        let mut position = 0;
        std::iter::from_fn(move || {
            let item = self.next_instruction(position).transpose()?;
            position = item.as_ref().map_or(u32::MAX, |it| it.position + u32::from(it.length));
            Some(item)
        })
    }

    /// The keys of a `packed-switch`, each with its branch offset.
    pub fn packed_cases(
        self,
        switch: &Instruction,
    ) -> Result<impl Iterator<Item = (i32, i32)> + use<'a>> {
        let mut payload = self.payload(switch, PACKED_SWITCH)?;
        let (count, first) = (payload.le16()?, payload.le32()? as i32);
        let fits = first.checked_add(count.saturating_sub(1).into()).is_some();
        ensure!(fits, "the keys of a switch overflow");
        Ok((first..=i32::MAX).zip(words(payload.records(count)?)))
    }

    /// The keys of a `sparse-switch`, which ascend, each with its branch offset.
    pub fn sparse_cases(
        self,
        switch: &Instruction,
    ) -> Result<impl Iterator<Item = (i32, i32)> + use<'a>> {
        let mut payload = self.payload(switch, SPARSE_SWITCH)?;
        let count = payload.le16()?;
        let keys = words(payload.records(count)?);
        ensure!(keys.clone().is_sorted_by(|a, b| a < b), "the keys of a switch do not ascend");
        Ok(keys.zip(words(payload.records(count)?)))
    }

    /// The size of one element of a `fill-array-data`, and the bytes of all.
    pub fn array_data(self, fill: &Instruction) -> Result<(u16, &'a [u8])> {
        let mut payload = self.payload(fill, ARRAY_DATA)?;
        let (size, count) = (payload.le16()?, payload.le32()?);
        Ok((size, payload.take(usize::from(size) * count as usize)?))
    }

    fn payload(self, user: &Instruction, signature: u16) -> Result<Reader<'a>> {
        let position = usize::try_from(i64::from(user.position) + user.operand).ok();
        let position = position.filter(|&at| at % 2 == 0 && self.unit(at) == Some(signature));
        let position = position.ok_or_else(|| malformed!("a payload is missing or misaligned"))?;
        Ok(Reader::new(self.units[position + 1..].as_flattened()))
    }

    /// Decodes the first instruction at or after `position`.
    fn next_instruction(self, mut position: u32) -> Result<Option<Instruction>> {
        while let Some(first) = self.unit(position as usize) {
            if !matches!(first, PACKED_SWITCH | SPARSE_SWITCH | ARRAY_DATA) {
                return self.decode(position, first as u8).map(Some);
            }
            let mut header = Reader::new(self.units[position as usize + 1..].as_flattened());
            let size = u64::from(header.le16()?);
            let length = match first {
                PACKED_SWITCH => 4 + 2 * size,
                SPARSE_SWITCH => 2 + 4 * size,
                _ => 4 + (size * u64::from(header.le32()?)).div_ceil(2),
            };
            let end = u64::from(position) + length;
            ensure!(end <= self.units.len() as u64, "the payload at {position} is cut short");
            position = end as u32;
        }
        Ok(None)
    }

    fn decode(self, position: u32, opcode: u8) -> Result<Instruction> {
        let (length, layout, Bits(start, width, is_signed)) = format(opcode)
            .ok_or_else(|| malformed!("the opcode {opcode:#04x} at {position} is not in use"))?;
        let units = self.units[position as usize..].get(..length.into());
        let units =
            units.ok_or_else(|| malformed!("the instruction at {position} is cut short"))?;
        let all = units.iter().rfold(0, |all, &it| all << 16 | u128::from(u16::from_le_bytes(it)));
        let field = |start: u32, width: u32| (all as u64 >> start & ((1 << width) - 1)) as u16;
        let (listed, count) = match layout {
            Layout::None => ([0; MAX_LISTED], 0),
            Layout::Nibble => ([field(8, 4), 0, 0, 0, 0], 1),
            Layout::Nibbles => ([field(8, 4), field(12, 4), 0, 0, 0], 2),
            Layout::Bytes(more) => ([field(8, 8), field(16, 8), field(24, 8), 0, 0], 1 + more),
            Layout::ByteAndUnit => ([field(8, 8), field(16, 16), 0, 0, 0], 2),
            Layout::Units => ([field(16, 16), field(32, 16), 0, 0, 0], 2),
            Layout::List => ([32, 36, 40, 44, 8].map(|at| field(at, 4)), field(12, 4) as u8),
            Layout::Range => ([field(32, 16), 0, 0, 0, 0], field(8, 8) as u8),
        };
        let registers = Registers { listed, count, is_range: matches!(layout, Layout::Range) };
        ensure!(
            registers.is_range || usize::from(count) <= MAX_LISTED,
            "the instruction at {position} lists {count} registers"
        );
        ensure!(
            registers.iter().all(|register| register < self.registers),
            "the instruction at {position} names a register beyond the method's {}",
            self.registers
        );
        let unused = u64::BITS - u32::from(width);
        let high = ((all >> start) as u64).unbounded_shl(unused);
        let operand =
            if is_signed { high as i64 >> unused } else { high.unbounded_shr(unused) as i64 };
        Ok(Instruction { position, length, opcode, registers, operand, proto: field(48, 16) })
    }
}

fn words(records: &[[u8; 4]]) -> impl Iterator<Item = i32> + Clone {
    records.iter().copied().map(i32::from_le_bytes)
}
