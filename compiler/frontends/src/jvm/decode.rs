//! The encoding of instructions (JVMS 6.5), with short and wide forms folded into one.

use oatmill_ir::{Arena, ArenaVec, Bias, BinaryOp, Condition, Constant, Position};
use oatmill_model::{CallKind, FieldAccess, Kind, Storage};

use crate::rejection::{Rejection, Result, reject, require};

/// An instruction and where it is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction<'a> {
    pub(super) position: Position,
    pub(super) bytecode: Bytecode<'a>,
}

/// What an instruction does. A `u16` is a local's slot or an index in the constant pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bytecode<'a> {
    Nop,
    Const(Constant),
    Ldc { index: u16, is_wide: bool },
    Load(Kind, u16),
    Store(Kind, u16),
    Increment(u16, i16),
    ArrayLoad(Storage),
    ArrayStore(Storage),
    Pop { slots: u8 },
    Dup { slots: u8, under: u8 },
    Swap,
    Binary(BinaryOp, Kind),
    Negate(Kind),
    Convert { from: Kind, to: Kind },
    Narrow(Storage),
    Compare(Kind, Bias),
    IfZero(Kind, Condition, Position),
    If(Kind, Condition, Position),
    Goto(Position),
    Jsr(Position),
    Ret(u16),
    Switch(&'a SwitchTable<'a>),
    Return(Option<Kind>),
    Throw,
    Field(FieldAccess, u16),
    Invoke(CallKind, u16),
    InvokeInterface { index: u16, slots: u8 },
    InvokeDynamic(u16),
    New(u16),
    NewPrimitiveArray(Storage),
    NewReferenceArray(u16),
    NewMultiArray { index: u16, dimensions: u8 },
    ArrayLength,
    CheckCast(u16),
    InstanceOf(u16),
    MonitorEnter,
    MonitorExit,
}

/// Where a switch leads. It lies apart, so that every instruction is a quarter smaller.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct SwitchTable<'a> {
    pub(super) cases: &'a [(i32, Position)],
    pub(super) default: Position,
}

impl<'a> Bytecode<'a> {
    /// Where it may jump, once for each edge.
    pub(super) fn targets(self) -> impl Iterator<Item = Position> + 'a {
        let (cases, last): (&[_], _) = match self {
            Self::IfZero(.., target)
            | Self::If(.., target)
            | Self::Goto(target)
            | Self::Jsr(target) => (&[], Some(target)),
            Self::Switch(&SwitchTable { cases, default }) => (cases, Some(default)),
            _ => (&[], None),
        };
        cases.iter().map(|&(_, target)| target).chain(last)
    }

    /// Whether the next instruction may run after it, which for `jsr` is after the subroutine.
    pub(super) fn falls_through(self) -> bool {
        !matches!(
            self,
            Self::Goto(_) | Self::Ret(_) | Self::Switch(_) | Self::Return(_) | Self::Throw
        )
    }

    /// Whether it does anything but go on to the next instruction or throw.
    pub(super) fn transfers_control(self) -> bool {
        !self.falls_through() || matches!(self, Self::IfZero(..) | Self::If(..) | Self::Jsr(_))
    }
}

/// Decodes a method's code from end to end.
pub(super) fn decode<'a>(arena: &'a Arena, code: &'a [u8]) -> Result<&'a [Instruction<'a>]> {
    let mut instructions = ArenaVec::with_capacity_in(code.len(), arena);
    let mut decoder = Decoder { arena, code, rest: code, start: Position(0) };
    while !decoder.rest.is_empty() {
        let position = Position(decoder.offset() as u32);
        decoder.start = position;
        let bytecode = decoder.instruction().map_err(|cause| cause.at(position))?;
        instructions.push(Instruction { position, bytecode });
    }
    Ok(instructions.into_bump_slice())
}

// Opcodes come in families, each in the order of one of these tables or of an enum's `ALL`.
const ELEMENTS: [Storage; 8] = {
    use Storage::*;
    [Int, Long, Float, Double, Ref, Byte, Char, Short]
};
const ARRAY_TYPES: [Storage; 8] = {
    use Storage::*;
    [Boolean, Char, Float, Double, Byte, Short, Int, Long]
};
const CONDITIONS: [Condition; 6] =
    [Condition::EQ, Condition::NE, Condition::LT, Condition::GE, Condition::GT, Condition::LE];
const BITWISE: [BinaryOp; 6] = {
    use BinaryOp::*;
    [Shl, Shr, Ushr, And, Or, Xor]
};
const ACCESSES: [FieldAccess; 4] = {
    use FieldAccess::*;
    [GetStatic, PutStatic, Get, Put]
};
const CALLS: [CallKind; 3] = [CallKind::Virtual, CallKind::Special, CallKind::Static];

struct Decoder<'a> {
    arena: &'a Arena,
    code: &'a [u8],
    rest: &'a [u8],
    start: Position,
}

impl<'a> Decoder<'a> {
    #[inline]
    fn instruction(&mut self) -> Result<Bytecode<'a>> {
        use Bytecode::*;
        let opcode = self.u8()?;
        let from = |first: u8| usize::from(opcode - first);
        let kinds = Kind::ALL;
        Ok(match opcode {
            0x00 => Nop,
            0x01 => Const(Constant::Null),
            0x02..=0x08 => Const(Constant::Int(from(0x02) as i32 - 1)),
            0x09..=0x0a => Const(Constant::Long(from(0x09) as i64)),
            0x0b..=0x0d => Const(Constant::Float((from(0x0b) as f32).to_bits())),
            0x0e..=0x0f => Const(Constant::Double((from(0x0e) as f64).to_bits())),
            0x10 => Const(Constant::Int(self.u8()?.cast_signed().into())),
            0x11 => Const(Constant::Int(self.i16()?.into())),
            0x12 => Ldc { index: self.u8()?.into(), is_wide: false },
            0x13..=0x14 => Ldc { index: self.u16()?, is_wide: opcode == 0x14 },
            0x15..=0x19 => Load(kinds[from(0x15)], self.u8()?.into()),
            0x1a..=0x2d => Load(kinds[from(0x1a) / 4], from(0x1a) as u16 % 4),
            0x2e..=0x35 => ArrayLoad(ELEMENTS[from(0x2e)]),
            0x36..=0x3a => Store(kinds[from(0x36)], self.u8()?.into()),
            0x3b..=0x4e => Store(kinds[from(0x3b) / 4], from(0x3b) as u16 % 4),
            0x4f..=0x56 => ArrayStore(ELEMENTS[from(0x4f)]),
            0x57..=0x58 => Pop { slots: from(0x57) as u8 + 1 },
            0x59..=0x5e => Dup { slots: from(0x59) as u8 / 3 + 1, under: from(0x59) as u8 % 3 },
            0x5f => Swap,
            0x60..=0x73 => Binary(BinaryOp::ALL[from(0x60) / 4], kinds[from(0x60) % 4]),
            0x74..=0x77 => Negate(kinds[from(0x74)]),
            0x78..=0x83 => Binary(BITWISE[from(0x78) / 2], kinds[from(0x78) % 2]),
            0x84 => Increment(self.u8()?.into(), self.u8()?.cast_signed().into()),
            0x85..=0x90 => {
                // Each kind of number converts to the three others.
                let (source, other) = (from(0x85) / 3, from(0x85) % 3);
                Convert { from: kinds[source], to: kinds[other + usize::from(other >= source)] }
            }
            0x91..=0x93 => Narrow([Storage::Byte, Storage::Char, Storage::Short][from(0x91)]),
            0x94 => Compare(Kind::Long, Bias::Less),
            0x95..=0x98 => Compare(
                [Kind::Float, Kind::Double][from(0x95) / 2],
                [Bias::Less, Bias::Greater][from(0x95) % 2],
            ),
            0x99..=0x9e => IfZero(Kind::Int, CONDITIONS[from(0x99)], self.near_target()?),
            0x9f..=0xa4 => If(Kind::Int, CONDITIONS[from(0x9f)], self.near_target()?),
            0xa5..=0xa6 => If(Kind::Ref, CONDITIONS[from(0xa5)], self.near_target()?),
            0xa7 => Goto(self.near_target()?),
            0xa8 => Jsr(self.near_target()?),
            0xa9 => Ret(self.u8()?.into()),
            0xaa..=0xab => self.switch(opcode == 0xaa)?,
            0xac..=0xb1 => Return(kinds.get(from(0xac)).copied()),
            0xb2..=0xb5 => Field(ACCESSES[from(0xb2)], self.u16()?),
            0xb6..=0xb8 => Invoke(CALLS[from(0xb6)], self.u16()?),
            0xb9 => {
                let (index, [slots, zero]) = (self.u16()?, self.take()?);
                require!(zero == 0, "the last byte of invokeinterface is not zero");
                InvokeInterface { index, slots }
            }
            0xba => {
                let (index, zero) = (self.u16()?, self.u16()?);
                require!(zero == 0, "the last bytes of invokedynamic are not zero");
                InvokeDynamic(index)
            }
            0xbb => New(self.u16()?),
            0xbc => {
                let number = self.u8()?;
                let Some(&element) = ARRAY_TYPES.get(usize::from(number.wrapping_sub(4))) else {
                    reject!("{number} is not a type of array");
                };
                NewPrimitiveArray(element)
            }
            0xbd => NewReferenceArray(self.u16()?),
            0xbe => ArrayLength,
            0xbf => Throw,
            0xc0 => CheckCast(self.u16()?),
            0xc1 => InstanceOf(self.u16()?),
            0xc2 => MonitorEnter,
            0xc3 => MonitorExit,
            0xc4 => self.wide()?,
            0xc5 => NewMultiArray { index: self.u16()?, dimensions: self.u8()? },
            0xc6..=0xc7 => IfZero(Kind::Ref, CONDITIONS[from(0xc6)], self.near_target()?),
            0xc8 => Goto(self.far_target()?),
            0xc9 => Jsr(self.far_target()?),
            0xca.. => reject!("{opcode:#04x} is not an opcode"),
        })
    }

    fn wide(&mut self) -> Result<Bytecode<'a>> {
        let (opcode, slot) = (self.u8()?, self.u16()?);
        Ok(match opcode {
            0x15..=0x19 => Bytecode::Load(Kind::ALL[usize::from(opcode - 0x15)], slot),
            0x36..=0x3a => Bytecode::Store(Kind::ALL[usize::from(opcode - 0x36)], slot),
            0x84 => Bytecode::Increment(slot, self.i16()?),
            0xa9 => Bytecode::Ret(slot),
            _ => reject!("opcode {opcode:#04x} has no wide form"),
        })
    }

    /// Leaves out the cases that go where the default does.
    fn switch(&mut self, is_table: bool) -> Result<Bytecode<'a>> {
        while !self.offset().is_multiple_of(4) {
            self.u8()?;
        }
        let default = self.far_target()?;
        let mut cases = ArenaVec::new_in(self.arena);
        if is_table {
            let (low, high) = (self.i32()?, self.i32()?);
            require!(low <= high, "a switch runs from {low} to {high}");
            for key in low..=high {
                cases.push((key, self.far_target()?));
            }
        } else {
            let count = self.i32()?;
            require!(count >= 0, "a switch has {count} cases");
            for _ in 0..count {
                cases.push((self.i32()?, self.far_target()?));
            }
            require!(cases.is_sorted_by(|a, b| a.0 < b.0), "a switch's keys do not ascend");
        }
        cases.retain(|&(_, target)| target != default);
        Ok(Bytecode::Switch(
            self.arena.alloc(SwitchTable { cases: cases.into_bump_slice(), default }),
        ))
    }

    fn near_target(&mut self) -> Result<Position> {
        let distance = self.i16()?;
        self.target(distance.into())
    }

    fn far_target(&mut self) -> Result<Position> {
        let distance = self.i32()?;
        self.target(distance)
    }

    fn target(&self, distance: i32) -> Result<Position> {
        let target = i64::from(self.start.0) + i64::from(distance);
        require!((0..self.code.len() as i64).contains(&target), "{target} is outside the code");
        Ok(Position(target as u32))
    }

    fn offset(&self) -> usize {
        self.code.len() - self.rest.len()
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let cut_short = || Rejection::new("the last instruction is cut short");
        let (first, rest) = self.rest.split_first_chunk().ok_or_else(cut_short)?;
        self.rest = rest;
        Ok(*first)
    }

    fn u8(&mut self) -> Result<u8> {
        self.take().map(u8::from_be_bytes)
    }

    fn u16(&mut self) -> Result<u16> {
        self.take().map(u16::from_be_bytes)
    }

    fn i16(&mut self) -> Result<i16> {
        self.take().map(i16::from_be_bytes)
    }

    fn i32(&mut self) -> Result<i32> {
        self.take().map(i32::from_be_bytes)
    }
}
