//! The common case of each instruction.

use std::mem::offset_of;
use std::sync::atomic::{Ordering, fence};

use oatmill_model::layout::{ArrayHeader, ClassRecord};

use super::frame::Register;
use super::frame::{Frame, Word};
use super::instruction::{Instruction, Opcode, outcome_bit};
use super::profile::Profile;
use super::target::CallTarget;
use crate::execution::method_trace;
use crate::execution::prelude::*;
use crate::memory::{Plain, heap};

/// What comes after an instruction.
pub(super) enum Next {
    Go(&'static Instruction),
    Call(&'static CallTarget),
    Return,
}

/// An instruction in its frame. Each method answers `None`, having done nothing, if the case is
/// not the common one.
#[derive(Clone, Copy)]
pub(super) struct Cursor(pub(super) Frame, pub(super) &'static Instruction);

impl Cursor {
    #[inline(always)]
    pub(super) fn quick(self, thread: &Mutator) -> Option<Next> {
        use Opcode::*;
        let Self(frame, at) = self;
        match at.opcode() {
            Const => self.answer(at.data()),
            Move => self.unary(|word: u64| word),

            AddInt => self.binary(i32::wrapping_add),
            SubInt => self.binary(i32::wrapping_sub),
            MulInt => self.binary(i32::wrapping_mul),
            DivInt if self.right::<i32>() != 0 => self.binary(i32::wrapping_div),
            RemInt if self.right::<i32>() != 0 => self.binary(i32::wrapping_rem),
            AndInt | AndLong => self.binary(|a: u64, b: u64| a & b),
            OrInt | OrLong => self.binary(|a: u64, b: u64| a | b),
            XorInt | XorLong => self.binary(|a: u64, b: u64| a ^ b),
            ShlInt => self.binary(i32::wrapping_shl),
            ShrInt => self.binary(i32::wrapping_shr),
            UshrInt => self.binary(u32::wrapping_shr),
            AddWith => self.with(i32::wrapping_add),
            MulWith => self.with(i32::wrapping_mul),
            AndWith => self.with(|a: i32, b: i32| a & b),
            OrWith => self.with(|a: i32, b: i32| a | b),
            XorWith => self.with(|a: i32, b: i32| a ^ b),
            ShlWith => self.with(i32::wrapping_shl),
            ShrWith => self.with(i32::wrapping_shr),
            UshrWith => self.with(u32::wrapping_shr),
            AddLong => self.binary(i64::wrapping_add),
            SubLong => self.binary(i64::wrapping_sub),
            MulLong => self.binary(i64::wrapping_mul),
            DivLong if self.right::<i64>() != 0 => self.binary(i64::wrapping_div),
            RemLong if self.right::<i64>() != 0 => self.binary(i64::wrapping_rem),
            ShlLong => self.binary(i64::wrapping_shl),
            ShrLong => self.binary(i64::wrapping_shr),
            UshrLong => self.binary(u64::wrapping_shr),
            NegateLong => self.unary(i64::wrapping_neg),
            AddFloat => self.binary(|a: f32, b: f32| a + b),
            SubFloat => self.binary(|a: f32, b: f32| a - b),
            MulFloat => self.binary(|a: f32, b: f32| a * b),
            DivFloat => self.binary(|a: f32, b: f32| a / b),
            RemFloat => self.binary(|a: f32, b: f32| a % b),
            NegateFloat => self.unary(|a: f32| -a),
            AddDouble => self.binary(|a: f64, b: f64| a + b),
            SubDouble => self.binary(|a: f64, b: f64| a - b),
            MulDouble => self.binary(|a: f64, b: f64| a * b),
            DivDouble => self.binary(|a: f64, b: f64| a / b),
            RemDouble => self.binary(|a: f64, b: f64| a % b),
            NegateDouble => self.unary(|a: f64| -a),

            // Rust's casts round and saturate as Java's do.
            IntToByte => self.unary(|a: i8| a),
            IntToShort => self.unary(|a: i16| a),
            IntToLong => self.unary(|a: i32| i64::from(a)),
            IntToFloat => self.unary(|a: i32| a as f32),
            IntToDouble => self.unary(|a: i32| f64::from(a)),
            LongToFloat => self.unary(|a: i64| a as f32),
            LongToDouble => self.unary(|a: i64| a as f64),
            FloatToInt => self.unary(|a: f32| a as i32),
            FloatToLong => self.unary(|a: f32| a as i64),
            FloatToDouble => self.unary(|a: f32| f64::from(a)),
            DoubleToInt => self.unary(|a: f64| a as i32),
            DoubleToLong => self.unary(|a: f64| a as i64),
            DoubleToFloat => self.unary(|a: f64| a as f32),
            CompareLong => self.compare::<i64>(),
            CompareFloat => self.compare::<f32>(),
            CompareDouble => self.compare::<f64>(),

            IfEq => self.jump_if(self.holds(IfEq)),
            IfNe => self.jump_if(self.holds(IfNe)),
            IfLt => self.jump_if(self.holds(IfLt)),
            IfGe => self.jump_if(self.holds(IfGe)),
            IfGt => self.jump_if(self.holds(IfGt)),
            IfLe => self.jump_if(self.holds(IfLe)),
            IfEqWith => self.jump_if(self.holds(IfEqWith)),
            IfNeWith => self.jump_if(self.holds(IfNeWith)),
            IfLtWith => self.jump_if(self.holds(IfLtWith)),
            IfGeWith => self.jump_if(self.holds(IfGeWith)),
            IfGtWith => self.jump_if(self.holds(IfGtWith)),
            IfLeWith => self.jump_if(self.holds(IfLeWith)),
            IfLong => self.jump_if(self.holds(IfLong)),
            IfFloat => self.jump_if(self.holds(IfFloat)),
            IfDouble => self.jump_if(self.holds(IfDouble)),
            CountedIf => self.jump_if(self.count_branch()),
            Goto => self.go(at.distance()),
            Loop => self.go_back(thread),
            AddAndLoop => {
                self.with(i32::wrapping_add);
                Self(frame, at.ahead(1)).go_back(thread)
            }
            Switch => self.go(frame.program().switches[at.low() as usize].distance(self.left())),
            Return => Some(Next::Return),

            Poll if !is_requested(thread) => self.proceed(),
            Count if frame.program().hotness.tick() => self.proceed(),
            MathFunction => self.binary(|x: f64, y: f64| apply(at, x, y)),
            Trace => {
                method_trace::record(self.left());
                self.proceed()
            }
            NullCheck => self.object().and(self.proceed()),
            BoundsCheck if self.left::<u32>() < self.right() => self.proceed(),
            Catch => self.answer(thread.take_exception_bits()),
            MarkConstructed => {
                heap::mark_constructed(self.object()?);
                self.proceed()
            }
            Fence => {
                fence(Ordering::Release);
                self.proceed()
            }

            ArrayLength => self.answer(self.object()?.length()),
            LoadByte => self.load::<i8>(self.element::<i8>()?),
            LoadChar => self.load::<u16>(self.element::<u16>()?),
            LoadShort => self.load::<i16>(self.element::<i16>()?),
            Load32 => self.load::<u32>(self.element::<u32>()?),
            Load64 => self.load::<u64>(self.element::<u64>()?),
            Store8 => self.store::<i8>(self.element::<i8>()?, frame.get(at.result)),
            Store16 => self.store::<u16>(self.element::<u16>()?, frame.get(at.result)),
            Store32 => self.store::<u32>(self.element::<u32>()?, frame.get(at.result)),
            Store64 => self.store::<u64>(self.element::<u64>()?, frame.get(at.result)),
            StoreRef => {
                let (element, value) =
                    (self.element::<CompressedRef>()?, self.reference(at.result));
                if let Some(value) = value
                    && !can_hold(self.object()?.class_record(), value.class_record())
                {
                    return None;
                }
                self.store_ref(element, frame.get(at.result))
            }

            GetByte => self.load::<i8>(self.field()?),
            GetChar => self.load::<u16>(self.field()?),
            GetShort => self.load::<i16>(self.field()?),
            Get32 => self.load::<u32>(self.field()?),
            Get64 => self.load::<u64>(self.field()?),
            GetVolatile => self.answer(self.volatile_field()?.volatile_word()),
            Put8 => self.store::<i8>(self.field()?, self.right()),
            Put16 => self.store::<u16>(self.field()?, self.right()),
            Put32 => self.store::<u32>(self.field()?, self.right()),
            Put64 => self.store::<u64>(self.field()?, self.right()),
            PutRef => self.store_ref(self.field()?, self.right()),
            PutVolatile => {
                // SAFETY: the register has the field's kind.
                unsafe { self.volatile_field()?.set_volatile_word(self.right()) };
                self.proceed()
            }

            CastCheck if self.object().is_none() || self.is_instance()? => self.proceed(),
            InstanceOf | Catches => {
                self.answer(i32::from(self.object().is_some() && self.is_instance()?))
            }
            Allocate => self.allocate(thread),
            NewArray => {
                let (shape, length) = (Class::of_record(self.linked_class()?).shape(), self.left());
                self.answer(thread.without_safepoint(|thread, proof| {
                    heap::try_new_array(thread, proof, shape, length).map(RawRef::bits)
                })?)
            }

            Pass => self.proceed(),
            CallStatic => at.target().map(Next::Call),
            CallDirect => self.object().and(at.target()).map(Next::Call),
            CallDispatched => at.target()?.select(self.object()?.class_record()).map(Next::Call),
            CountedCall => self.count_call().map(Next::Call),

            DivInt | RemInt | DivLong | RemLong | Throw | Poll | MonitorEnter | MonitorExit
            | FillArray | Get | Put | String | Mirror | CastCheck | NewMultiArray | New
            | BoundsCheck | Call | Count | Transfer => None,
        }
    }

    #[inline(always)]
    fn go(self, distance: isize) -> Option<Next> {
        let next = self.1.ahead(distance);
        // The compiler would have opcodes jump to an ending that they share, but not past this.
        // SAFETY: it is empty.
        unsafe { std::arch::asm!("", options(nomem, nostack, preserves_flags)) };
        Some(Next::Go(next))
    }

    #[inline(always)]
    fn go_back(self, thread: &Mutator) -> Option<Next> {
        let poll = self.1.distance();
        if is_requested(thread) { self.go(poll) } else { self.go(poll + 1) }
    }

    #[inline(always)]
    fn proceed(self) -> Option<Next> {
        self.go(1)
    }

    #[inline(always)]
    fn left<T: Word>(self) -> T {
        self.0.get(self.1.left)
    }

    #[inline(always)]
    fn right<T: Word>(self) -> T {
        self.0.get(self.1.right)
    }

    #[inline(always)]
    fn answer(self, value: impl Word) -> Option<Next> {
        self.0.set(self.1.result, value);
        self.proceed()
    }

    #[inline(always)]
    fn unary<A: Word, R: Word>(self, op: impl FnOnce(A) -> R) -> Option<Next> {
        self.answer(op(self.left()))
    }

    #[inline(always)]
    fn binary<A: Word, B: Word>(self, op: impl FnOnce(A, B) -> A) -> Option<Next> {
        self.answer(op(self.left(), self.right()))
    }

    #[inline(always)]
    fn with<A: Word, B: Word>(self, op: impl FnOnce(A, B) -> A) -> Option<Next> {
        self.answer(op(self.left(), B::from_word(self.1.immediate().word())))
    }

    #[inline(always)]
    fn compare<T: Word + PartialOrd>(self) -> Option<Next> {
        let outcome = self.left::<T>().partial_cmp(&self.right());
        self.answer(outcome.map_or(self.1.immediate(), |order| order as i32))
    }

    #[inline(always)]
    fn holds(self, test: Opcode) -> bool {
        use Opcode::*;
        let at = self.1;
        match test {
            IfEq => self.left::<i32>() == self.right(),
            IfNe => self.left::<i32>() != self.right(),
            IfLt => self.left::<i32>() < self.right(),
            IfGe => self.left::<i32>() >= self.right(),
            IfGt => self.left::<i32>() > self.right(),
            IfLe => self.left::<i32>() <= self.right(),
            IfEqWith => self.left::<i32>() == at.immediate(),
            IfNeWith => self.left::<i32>() != at.immediate(),
            IfLtWith => self.left::<i32>() < at.immediate(),
            IfGeWith => self.left::<i32>() >= at.immediate(),
            IfGtWith => self.left::<i32>() > at.immediate(),
            IfLeWith => self.left::<i32>() <= at.immediate(),
            IfLong => self.has_outcome::<i64>(),
            IfFloat => self.has_outcome::<f32>(),
            IfDouble => self.has_outcome::<f64>(),
            _ => unreachable!("it is no test"),
        }
    }

    /// The profile of a warm method, and the instruction's index there.
    #[inline(always)]
    fn profile(self) -> (&'static Profile, usize) {
        let program = self.0.program();
        (program.profile.get().expect("the method is warm"), program.index_of(self.1))
    }

    #[inline(never)]
    fn count_branch(self) -> bool {
        let (profile, index) = self.profile();
        let branch = profile.branch(index);
        let holds = self.holds(branch.test);
        branch.counts.add(holds.into());
        holds
    }

    #[inline(never)]
    fn count_call(self) -> Option<&'static CallTarget> {
        let class = self.object()?.class_record();
        let target = self.1.target()?.select(class)?;
        let (profile, index) = self.profile();
        profile.call(index).note(class);
        Some(target)
    }

    #[inline(always)]
    fn jump_if(self, holds: bool) -> Option<Next> {
        if holds { self.go(self.1.distance()) } else { self.proceed() }
    }

    #[inline(always)]
    fn has_outcome<T: Word + PartialOrd>(self) -> bool {
        let (left, right) = (self.left::<T>(), self.right());
        self.1.immediate() & outcome_bit(left <= right, left >= right) != 0
    }

    #[inline(always)]
    fn object(&self) -> Option<RawRef<'_>> {
        self.reference(self.1.left)
    }

    #[inline(always)]
    fn reference(&self, register: Register) -> Option<RawRef<'_>> {
        // SAFETY: the instruction takes a reference there, and a quick step has no safepoint.
        unsafe { RawRef::from_bits(self.0.get_low(register)) }
    }

    /// The class that the instruction has been linked to, if any.
    #[inline(always)]
    fn linked_class(self) -> Option<RecordAddress> {
        // SAFETY: that of an instruction with a class is zero or its record.
        Some(unsafe { RecordAddress::from_bits(self.1.low()) }).filter(|record| !record.is_null())
    }

    #[inline(always)]
    fn volatile_field(&self) -> Option<Place<'_>> {
        // SAFETY: linking has found the field, and a quick step has no safepoint.
        Some(unsafe { Place::new(self.field()?, self.1.storage) })
    }

    #[inline(always)]
    fn field(self) -> Option<WideAddress> {
        let base = CompressedRef(self.0.get_low(self.1.left));
        (!base.is_null()).then(|| base.address().plus(self.1.low()))
    }

    #[inline(always)]
    fn element<T>(self) -> Option<WideAddress> {
        let (array, index) = (self.object()?, self.0.get_low(self.1.right));
        let first = const { size_of::<ArrayHeader>().next_multiple_of(size_of::<T>()) as u32 };
        (index < array.length())
            .then(|| array.address().plus(first).advance(u64::from(index) * size_of::<T>() as u64))
    }

    #[inline(always)]
    fn load<T: Word + Plain>(self, address: WideAddress) -> Option<Next> {
        // SAFETY: it is the field or the element that the instruction names.
        self.answer(unsafe { address.read::<T>(0) })
    }

    #[inline(always)]
    fn store<T: Plain>(self, address: WideAddress, value: T) -> Option<Next> {
        // SAFETY: as for `load`.
        unsafe { address.write(0, value) };
        self.proceed()
    }

    #[inline(always)]
    fn store_ref(self, address: WideAddress, value: CompressedRef) -> Option<Next> {
        // SAFETY: as for `load`.
        unsafe { address.write(0, value) };
        address.mark_card();
        self.proceed()
    }

    #[inline(always)]
    fn is_instance(self) -> Option<bool> {
        let (data, own) = (self.1.data(), self.object()?.class_record());
        let first = (data >> 32) as u32;
        if first & !1 == own.bits() {
            return Some(first & 1 != 0);
        }
        Some(is_subtype(own, self.linked_class()?))
    }

    /// As compiled code does it.
    #[inline(always)]
    fn allocate(self, thread: &Mutator) -> Option<Next> {
        // SAFETY: the instruction has been linked to a class, and to the size of its instances.
        let object = unsafe {
            heap::try_new_object(thread, Address(self.1.low()), self.1.immediate().cast_unsigned())
        };
        self.answer(object?)
    }
}

#[inline(never)]
fn is_subtype(record: RecordAddress, other: RecordAddress) -> bool {
    Class::of_record(record).is_subtype_of(Class::of_record(other))
}

/// Whether arrays of one class can hold instances of another.
#[inline(always)]
fn can_hold(array: RecordAddress, element: RecordAddress) -> bool {
    // SAFETY: an array's record names its component, and a word that every class's record has.
    let (component, found) = unsafe {
        let offset = array.address().read(offset_of!(ClassRecord, component_offset) as u32);
        (
            array.address().read(offset_of!(ClassRecord, component) as u32),
            element.address().read::<u32>(offset),
        )
    };
    found == RecordAddress::bits(component) || is_subtype(element, component)
}

#[inline(always)]
pub(super) fn is_requested(thread: &Mutator) -> bool {
    let is_requested = thread.requests().load(Ordering::Relaxed) != 0;
    if is_requested {
        std::hint::cold_path();
    }
    is_requested
}

#[inline(never)]
fn apply(at: &Instruction, x: f64, y: f64) -> f64 {
    oatmill_model::Helper::ALL[at.data() as usize].apply(x, y)
}
