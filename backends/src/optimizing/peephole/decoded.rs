//! What the rules ask of an instruction.

use cranelift_assembler_x64::gpr::enc::{RBP, RSP};
use oatmill_oat::x86::{COMPARE, Instruction, Prefix, REX_B, REX_W, REX_X};

use crate::jumps::Use;

pub(super) const REX: u8 = 0x40;
/// Of `eax` with a constant. It has no ModRM.
const COMPARE_EAX: u8 = 0x3d;
/// The ALU's operations with a constant.
pub(super) const BY_WORD: u8 = 0x81;
pub(super) const BY_BYTE: u8 = 0x83;
const TEST: u8 = 0x85;
pub(super) const STORE: u8 = 0x89;
pub(super) const LOAD: u8 = 0x8b;
/// In place of a base in ModRM, it says that a SIB byte follows. There, it says that no index is added.
pub(super) const SIB: u8 = RSP;
/// In place of a base that has no displacement, it says that 32 bits stand alone, or with `rip`.
pub(super) const NO_BASE: u8 = RBP;

/// One of Cranelift's instructions.
#[derive(Clone, Copy)]
pub(super) struct Decoded<'c> {
    pub(super) parts: Instruction,
    pub(super) bytes: &'c [u8],
    /// Those, and all that follow.
    pub(super) onwards: &'c [u8],
    /// It then ends with the relocation's field.
    pub(super) has_relocation: bool,
}

impl<'c> Decoded<'c> {
    /// The one that `onwards` starts with, as if it had no relocation.
    #[inline(always)]
    pub(super) fn at(onwards: &'c [u8]) -> Self {
        let parts = Instruction::decode(|at| onwards[usize::from(at)]);
        Self { parts, bytes: &onwards[..parts.length.into()], onwards, has_relocation: false }
    }

    pub(super) fn length(self) -> u32 {
        self.parts.length.into()
    }

    /// If it leads elsewhere in its function, how, and how far that is from its end.
    #[inline(always)]
    pub(super) fn local_reference(self) -> Option<(Use, i32)> {
        match (self.parts.map, self.parts.opcode, self.parts.modrm) {
            _ if self.has_relocation => None,
            (0, 0xe9 | 0xeb, _) => Some((Use::Jump, signed(self.immediate()))),
            (0, 0x70..=0x7f, _) | (1, 0x80..=0x8f, _) => {
                Some((Use::Branch, signed(self.immediate())))
            }
            (_, _, Some((modrm, at))) if modrm & 0xc7 == NO_BASE => {
                Some((Use::Field, signed(&self.bytes[usize::from(at) + 1..][..4])))
            }
            _ => None,
        }
    }

    /// Whether it is of the forms in which Cranelift compares two `int`s.
    #[inline(always)]
    pub(super) fn is_comparison(self) -> bool {
        match (self.parts.map, self.parts.opcode) {
            (0, COMPARE | COMPARE_EAX | TEST) => true,
            (0, BY_WORD | BY_BYTE) => self.parts.register() == Some(7),
            _ => false,
        }
    }

    /// Whether it is of the forms in which the allocator moves, spills and reloads.
    #[inline(always)]
    pub(super) fn is_move(self) -> bool {
        let Instruction { map, opcode, .. } = self.parts;
        matches!(
            (map, opcode),
            (0, 0x63 | LOAD | STORE) | (1, 0x10 | 0x11 | 0x28 | 0x29 | 0x6f | 0x7f)
        )
    }

    pub(super) fn is_call(self) -> bool {
        (self.parts.map, self.parts.opcode) == (0, 0xe8)
    }

    /// Whether it calls, returns or jumps to a computed address.
    pub(super) fn goes_afar(self) -> bool {
        let returns = matches!((self.parts.map, self.parts.opcode), (0, 0xc2 | 0xc3));
        let calls_indirectly = self.register_of(0xff) == Some(2);
        returns || calls_indirectly || self.is_call() || self.jumps_by_table()
    }

    /// The lowering makes no other jump to a computed address.
    pub(super) fn jumps_by_table(self) -> bool {
        self.register_of(0xff) == Some(4)
    }

    pub(super) fn immediate(self) -> &'c [u8] {
        &self.bytes[(self.parts.length - self.parts.immediate).into()..]
    }

    pub(super) fn register_of(self, opcode: u8) -> Option<u8> {
        let Instruction { map, prefix, .. } = self.parts;
        self.parts
            .register()
            .filter(|_| (prefix, map, self.parts.opcode) == (Prefix::None, 0, opcode))
    }

    pub(super) fn is(self, opcode: u8, width: u8) -> bool {
        self.register_of(opcode).is_some() && self.parts.rex & REX_W == width
    }

    /// To which register and from which, if it copies all 64 bits.
    pub(super) fn copy(self) -> Option<(u8, u8)> {
        let (modrm, _) = self.parts.modrm.filter(|it| it.0 >= 0xc0 && self.is(STORE, REX_W))?;
        Some((modrm & 7 | (self.parts.rex & REX_B) << 3, self.parts.register()?))
    }

    /// The register and the offset, if its address has nothing else.
    pub(super) fn base(self) -> Option<(u8, i32)> {
        // EVEX scales its offsets.
        let (modrm, at) = self.parts.modrm.filter(|_| self.parts.prefix != Prefix::Evex)?;
        let rest = &self.bytes[usize::from(at) + 1..self.bytes.len() - self.immediate().len()];
        let (base, offset) = match (modrm >> 6, modrm & 7, rest) {
            (3, ..) => return None,
            (_, SIB, &[sib, ..]) if sib >> 3 & 7 != SIB || self.parts.rex & REX_X != 0 => {
                return None;
            }
            (_, SIB, [sib, offset @ ..]) => (sib & 7, offset),
            (_, base, offset) => (base, offset),
        };
        let has_base = (modrm >> 6, base) != (0, NO_BASE);
        has_base.then(|| (base | (self.parts.rex & REX_B) << 3, signed(offset)))
    }

    /// The offset, if it replaces the address in `register` by what lies that far after it.
    pub(super) fn reloads(self, register: u8) -> Option<i32> {
        let Instruction { map, opcode, prefix, .. } = self.parts;
        let is_load = matches!((map, opcode), (0, 0x63 | LOAD) | (1, 0xb6 | 0xb7 | 0xbe | 0xbf));
        if !is_load || prefix != Prefix::None || self.parts.register() != Some(register) {
            return None;
        }
        self.base().filter(|&(base, _)| base == register).map(|(_, offset)| offset)
    }
}

/// A field of four bytes, of one, or of none.
pub(super) fn signed(field: &[u8]) -> i32 {
    match *field {
        [a, b, c, d] => i32::from_le_bytes([a, b, c, d]),
        [byte] => byte.cast_signed().into(),
        _ => 0,
    }
}
