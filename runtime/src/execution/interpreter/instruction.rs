//! The form in which code is run.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};

use super::frame::Register;
use super::target::CallTarget;
use crate::execution::prelude::*;

/// What an instruction does. Unless a comment says otherwise, it computes `result` from `left` and
/// `right`. One that ends in `With` has its [immediate](Instruction::immediate) in place of `right`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
#[rustfmt::skip]
pub(super) enum Opcode {
    /// The data is the value.
    Const,
    Move,

    AddInt, SubInt, MulInt, DivInt, RemInt, AndInt, OrInt, XorInt, ShlInt, ShrInt, UshrInt,
    AddWith, MulWith, AndWith, OrWith, XorWith, ShlWith, ShrWith, UshrWith,
    /// An `AddWith` that also does the `Loop` after it. Most loops end with these two.
    AddAndLoop,
    AddLong, SubLong, MulLong, DivLong, RemLong, AndLong, OrLong, XorLong,
    ShlLong, ShrLong, UshrLong, NegateLong,
    AddFloat, SubFloat, MulFloat, DivFloat, RemFloat, NegateFloat,
    AddDouble, SubDouble, MulDouble, DivDouble, RemDouble, NegateDouble,

    IntToByte, IntToShort, IntToLong, IntToFloat, IntToDouble, LongToFloat, LongToDouble,
    FloatToInt, FloatToLong, FloatToDouble, DoubleToInt, DoubleToLong, DoubleToFloat,
    /// The immediate is the answer for NaN.
    CompareLong, CompareFloat, CompareDouble,

    /// These jump by their [distance](Instruction::distance). References compare as `int`s.
    IfEq, IfNe, IfLt, IfGe, IfGt, IfLe,
    IfEqWith, IfNeWith, IfLtWith, IfGeWith, IfGtWith, IfLeWith,
    /// The immediate has the [`outcome_bit`] of each outcome for which they jump.
    IfLong, IfFloat, IfDouble,
    /// Any of those in a warm method, whose profile knows which.
    CountedIf,
    Goto,
    /// A `Goto` to a `Poll`, which it passes over if there is no request.
    Loop,
    /// The data is the index of its table.
    Switch,
    Return,
    Throw,

    Poll,
    /// Feeds the method's hotness. The data is the block that it starts.
    Count,
    /// The `Count` of a loop that has compiled code.
    Transfer,
    /// `left` is the word to record.
    Trace,
    /// `data` is the number of a helper that is a function.
    MathFunction,
    NullCheck,
    /// `left` is the index and `right` the bound.
    BoundsCheck,
    Catch,
    Fence,
    MarkConstructed,
    MonitorEnter,
    MonitorExit,

    /// `left` is the array and `right` the index.
    ArrayLength, LoadByte, LoadChar, LoadShort, Load32, Load64,
    /// These read `result`, which is the value.
    Store8, Store16, Store32, Store64, StoreRef,
    FillArray,

    /// These become one of the next two rows once they are linked.
    Get, Put, String, Mirror,
    /// `left` is the object, `right` any value, and the data the offset.
    GetByte, GetChar, GetShort, Get32, Get64, GetVolatile,
    Put8, Put16, Put32, Put64, PutRef, PutVolatile,

    /// The data is zero until they are linked. It is then the class's record, and the immediate
    /// that of the first class that was tested, plus one if that passed.
    CastCheck, InstanceOf, Catches,
    /// The data is zero until it is linked, and then the class's record.
    NewArray,
    NewMultiArray,
    /// It becomes `Allocate` once nothing but memory is needed.
    New,
    /// The data is the class's record, and the immediate the size.
    Allocate,

    /// Does nothing. The data is four more arguments of the call that comes before it.
    Pass,
    /// It becomes one of the calls below once it is linked. `left` and `right` are the first two
    /// arguments.
    Call,
    /// The data is the address of a [`CallTarget`].
    CallStatic, CallDirect, CallDispatched,
    /// A `CallDispatched` in a warm method.
    CountedCall,
}

impl Opcode {
    pub(super) fn is_call(self) -> bool {
        self >= Self::Call
    }

    pub(super) fn is_test(self) -> bool {
        (Self::IfEq..=Self::IfDouble).contains(&self)
    }

    pub(super) fn is_jump(self) -> bool {
        (Self::IfEq..=Self::Loop).contains(&self)
    }

    pub(super) fn stores_element(self) -> bool {
        (Self::Store8..=Self::StoreRef).contains(&self)
    }

    pub(super) fn falls_through(self) -> bool {
        !(Self::Goto..=Self::Throw).contains(&self)
    }
}

/// The arguments that a call holds itself, and those that each `Pass` does.
pub(super) const CALL_ARGUMENTS: usize = 2;
pub(super) const PASS_ARGUMENTS: usize = 4;

/// A set of outcomes of a comparison is the sum of these. Of unordered floats, neither holds.
#[inline]
pub(super) fn outcome_bit(is_at_most: bool, is_at_least: bool) -> i32 {
    1 << (u32::from(is_at_most) + 2 * u32::from(is_at_least))
}

/// Data whose high half is an immediate.
pub(super) fn pack(low: u32, immediate: u32) -> u64 {
    u64::from(immediate) << 32 | u64::from(low)
}

/// Linking changes the opcode and the data while other threads may be running them.
#[derive(Debug)]
#[repr(C, align(16))]
pub(super) struct Instruction {
    opcode: AtomicU8,
    /// That of the field that it accesses, if any.
    pub(super) storage: Storage,
    pub(super) result: Register,
    pub(super) left: Register,
    pub(super) right: Register,
    data: AtomicU64,
}

impl Instruction {
    pub(super) fn new(
        opcode: Opcode,
        storage: Storage,
        [result, left, right]: [Register; 3],
        data: u64,
    ) -> Self {
        Self { opcode: (opcode as u8).into(), storage, result, left, right, data: data.into() }
    }

    #[inline(always)]
    pub(super) fn opcode(&self) -> Opcode {
        // SAFETY: only opcodes are stored there.
        unsafe { std::mem::transmute::<u8, Opcode>(self.opcode.load(Ordering::Acquire)) }
    }

    #[inline(always)]
    pub(super) fn data(&self) -> u64 {
        self.data.load(Ordering::Acquire)
    }

    #[inline(always)]
    pub(super) fn low(&self) -> u32 {
        self.data() as u32
    }

    #[inline(always)]
    pub(super) fn immediate(&self) -> i32 {
        (self.data() >> 32) as i32
    }

    /// How many instructions ahead a jump leads.
    #[inline(always)]
    pub(super) fn distance(&self) -> isize {
        self.low().cast_signed() as isize
    }

    /// The instruction at a distance, which is 1 if this one falls through, or one that it holds.
    #[inline(always)]
    pub(super) fn ahead(&self, distance: isize) -> &'static Self {
        let address = std::ptr::from_ref(self).wrapping_offset(distance).addr();
        // SAFETY: a program is not freed while it runs, its jumps stay within it, and its last
        // instruction does not fall through.
        unsafe { &*std::ptr::with_exposed_provenance(address) }
    }

    /// The data of a `Pass`.
    pub(super) fn pack_arguments(registers: [Register; PASS_ARGUMENTS]) -> u64 {
        registers.iter().rfold(0, |data, register| data << u16::BITS | u64::from(register.0))
    }

    /// Visits the arguments of a call in order, and then perhaps some that are absent.
    #[inline(always)]
    pub(super) fn for_each_argument(&self, mut visit: impl FnMut(Register)) {
        visit(self.left);
        visit(self.right);
        let mut next = self.ahead(1);
        while next.opcode() == Opcode::Pass {
            std::hint::cold_path();
            let data = next.data();
            for place in 0..PASS_ARGUMENTS as u32 {
                visit(Register((data >> (place * u16::BITS)) as u16));
            }
            next = next.ahead(1);
        }
    }

    /// That of a call that has been linked.
    #[inline(always)]
    pub(super) fn target(&self) -> Option<&'static CallTarget> {
        let target = std::ptr::with_exposed_provenance::<CallTarget>(self.data() as usize);
        // SAFETY: a call's data is zero until `link` stores such a reference.
        if self.opcode().is_call() { unsafe { target.as_ref() } } else { None }
    }

    pub(super) fn link(&self, opcode: Opcode, target: &'static CallTarget) {
        self.quicken(opcode, std::ptr::from_ref(target).expose_provenance() as u64);
    }

    /// Replaces it by a form that feeds its program's profile, if there is such a form.
    pub(super) fn start_counting(&self) {
        let counting = match self.opcode() {
            Opcode::CallDispatched => Opcode::CountedCall,
            opcode if opcode.is_test() => Opcode::CountedIf,
            _ => return,
        };
        self.opcode.store(counting as u8, Ordering::Release);
    }

    /// Replaces it by a form that does the same with less work.
    pub(super) fn quicken(&self, opcode: Opcode, data: u64) {
        self.data.store(data, Ordering::Release);
        self.opcode.store(opcode as u8, Ordering::Release);
    }
}
