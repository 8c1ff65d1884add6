//! What happens when compiled code comes to Rust.

use std::sync::atomic::Ordering;

use oatmill_model::{Convention, Helper, Slot};
use oatmill_oat::SiteKind;

use super::call_out::{CallOut, Sequel, unwind};
use super::frames::{Catcher, Frame, Stop};
use super::machine::Registers;
use super::slots::SlotAddress;
use super::{
    Unit, counters, deoptimize, forwarding, helpers, promotion, shortcuts, slots, stress,
    withdrawal,
};
use crate::classes::{Body, exception};
use crate::execution::call;
use crate::execution::prelude::*;
use crate::execution::stack::Activation;
use crate::ground::config::config;

/// More than any method has.
const MAX_ARGS: usize = 257;

/// Why compiled code comes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Entry {
    /// It called a method whose record's entry is not compiled code, or not yet.
    Bridge,
    /// It called a native or an adapter that has no short way, or whose short way has declined.
    Native,
    /// It called a slot in place of a method record.
    Link,
    /// A method's entry check failed.
    Enter,
    NullFault,
    ZeroFault,
    /// It called a method whose stored code has been withdrawn.
    Redirect,
    /// One of its calls has ended, and it has been withdrawn meanwhile.
    Withdrawn,
    Helper(Helper),
}

impl Entry {
    const OTHERS: [Self; 8] = [
        Self::Bridge,
        Self::Native,
        Self::Link,
        Self::Enter,
        Self::NullFault,
        Self::ZeroFault,
        Self::Redirect,
        Self::Withdrawn,
    ];
    pub(super) const COUNT: usize = Helper::ALL.len() + Self::OTHERS.len();

    /// A helper's is its discriminant.
    pub(super) const fn number(self) -> usize {
        Helper::ALL.len()
            + match self {
                Self::Helper(helper) => return helper as usize,
                Self::Bridge => 0,
                Self::Native => 1,
                Self::Link => 2,
                Self::Enter => 3,
                Self::NullFault => 4,
                Self::ZeroFault => 5,
                Self::Redirect => 6,
                Self::Withdrawn => 7,
            }
    }

    pub(super) fn from_number(number: usize) -> Self {
        let helper = Helper::ALL.get(number).copied();
        helper.map_or_else(|| Self::OTHERS[number - Helper::ALL.len()], Self::Helper)
    }
}

/// How compiled code goes on.
pub(super) enum Exit {
    /// With every register as it was, but for any result.
    Resume,
    /// As a method with arguments of these kinds returns.
    Return(&'static [Kind]),
    /// With the same arguments and return address.
    Jump(CodeAddress),
    /// In a frame further out, or elsewhere in its own.
    Catch(Catcher),
}

#[inline(always)]
pub(super) fn serve(thread: &Thread, entry: Entry, registers: &mut Registers) -> Exit {
    let stop = match entry {
        Entry::NullFault => Stop { kind: SiteKind::NullFault, ..registers.stop() },
        Entry::ZeroFault => Stop { kind: SiteKind::ZeroFault, ..registers.stop() },
        Entry::Enter => registers.stop_before_entry(),
        Entry::Helper(Helper::Deoptimize) => return deoptimize::at_failed_test(thread, registers),
        Entry::Helper(Helper::Throw) if helpers::throw_plainly(thread, registers) => {
            return unwind(thread, registers.stop());
        }
        Entry::Helper(Helper::HotEntry) => {
            counters::move_method_up(registers.stop());
            return Exit::Resume;
        }
        Entry::Withdrawn => return deoptimize::after_call(thread, registers, registers.stop()),
        Entry::Redirect => return withdrawal::redirect(thread),
        _ => registers.stop(),
    };
    let sequel = match entry {
        // SAFETY: compiled code passes the callee's record.
        Entry::Bridge | Entry::Native => Sequel::Return(unsafe {
            RecordAddress::from_bits(thread.callee().load(Ordering::Relaxed))
        }),
        _ => Sequel::Resume,
    };
    let activation = Activation::Compiled(stop, Some(CallOut::new(registers, sequel)));
    let mut work = |thread: &Thread| match entry {
        Entry::Helper(helper) => helpers::help(thread, helper, registers).map(|()| Exit::Resume),
        _ if let Err(thrown) = thread.check_fault() => Err(thrown),
        Entry::Bridge | Entry::Native => bridge(thread, entry, registers),
        Entry::Link => link(thread, registers),
        Entry::Enter => enter(thread, registers),
        Entry::NullFault => Err(Exception::NULL_POINTER.throw_bare(thread)),
        Entry::ZeroFault => Err(exception::throw_zero_divisor(thread)),
        Entry::Redirect | Entry::Withdrawn => unreachable!("they have been served"),
    };
    let mut outcome = thread.scope(|thread| thread.within(activation, || work(thread)));
    if let (Entry::Helper(Helper::HotLoop), Ok(_)) = (entry, &outcome)
        && let Some(exit) = counters::move_frame_up(thread, registers, stop)
    {
        return exit;
    }
    if config().deopt_stress.is_some() {
        outcome = stress::meddle(thread, (entry, stop), registers, outcome);
    }
    outcome.unwrap_or_else(|Thrown| unwind(thread, stop))
}

fn bridge(thread: &Thread, entry: Entry, registers: &mut Registers) -> Result<Exit> {
    // SAFETY: compiled code passes the callee's record.
    let method = Method::of_record(unsafe {
        RecordAddress::from_bits(thread.callee().load(Ordering::Relaxed))
    });
    match method.body() {
        Body::Compiled(entry) => return Ok(Exit::Jump(entry)),
        Body::Replaced(successor) => {
            thread.callee().store(successor.record().bits(), Ordering::Relaxed);
            return Ok(Exit::Jump(successor.call_target()));
        }
        _ => {}
    }
    let kinds = method.arg_kinds();
    let mut words = [std::mem::MaybeUninit::uninit(); MAX_ARGS];
    for (word, arg) in words.iter_mut().zip(registers.args(kinds.iter().copied(), false)) {
        word.write(*arg.1);
    }
    // SAFETY: the loop wrote one word for each kind.
    let words = unsafe { words[..kinds.len()].assume_init_ref() };
    // SAFETY: they are the arguments that compiled code has just passed.
    registers.set_result(unsafe { call::call_words(thread, method, words) }?);
    match (entry, method.body()) {
        (Entry::Bridge, Body::Builtin(_) | Body::Jni) => shortcuts::choose_entry(method),
        (Entry::Bridge, Body::Adapter(_)) => forwarding::choose_entry(method),
        _ => {}
    }
    Ok(Exit::Return(kinds))
}

fn link(thread: &Thread, registers: &mut Registers) -> Result<Exit> {
    // SAFETY: compiled code passes the call's slot.
    let slot = unsafe { SlotAddress::new(Address(thread.callee().load(Ordering::Relaxed))) };
    let (unit, meaning) = Unit::slot(slot);
    let has_receiver = matches!(meaning, Slot::Method { kind, .. } if kind.has_receiver());
    // SAFETY: a receiver is the first argument, and is used at once.
    let receiver =
        || unsafe { RawRef::from_bits(registers.integer(Convention::Ordinary, 0) as u32) };
    let class = has_receiver.then(|| receiver().expect("the caller has checked it").class());
    let kinds = slots::arg_kinds(unit, meaning);
    let link = || slots::link_call(thread, slot, (unit, meaning), class);
    let callee = keeping_args(thread, registers, &kinds, false, link)?;
    thread.callee().store(callee.record().bits(), Ordering::Relaxed);
    Ok(Exit::Jump(callee.call_target()))
}

fn enter(thread: &Thread, registers: &mut Registers) -> Result<Exit> {
    let frame = Frame::at(registers.stop()).expect("only compiled code has an entry check");
    thread.check_stack_at(std::ptr::from_ref(registers).addr() - frame.size() as usize)?;
    let (callee, caller) = (registers.stop(), registers.stop_before_entry());
    keeping_args(thread, registers, frame.arg_kinds(), true, || {
        thread.safepoint();
        promotion::sample_call(thread, callee, caller);
        thread.obey()
    })?;
    Ok(Exit::Resume)
}

/// Runs `work` in the midst of a call, whose arguments no frame yet answers for.
fn keeping_args<R>(
    thread: &Thread,
    registers: &mut Registers,
    kinds: &[Kind],
    is_entering: bool,
    work: impl FnOnce() -> R,
) -> R {
    let references =
        registers.args(kinds.iter().copied(), is_entering).filter(|&(kind, _)| kind == Kind::Ref);
    let kept: Vec<_> = references
        // SAFETY: compiled code has just passed it.
        .map(|(kind, word)| (unsafe { Value::from_word(thread, Some(kind), *word) }, word))
        .collect();
    let result = work();
    kept.into_iter().for_each(|(value, word)| *word = value.word());
    result
}
