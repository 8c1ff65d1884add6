//! Fills slots on their first use.

use std::mem::offset_of;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU32, Ordering};

use oatmill_model::layout::SlotRecord;
use oatmill_model::{CallKind, MethodRef, Slot};

use super::serve::Entry;
use super::{Unit, dispatch, machine};
use crate::classes::{Callee, StoredCode, strings};
use crate::execution::UPCALLS;
use crate::execution::prelude::*;
use crate::execution::stack::JavaFrame;

const RUNNING: &str = "the class of running code is loaded";
const READY: u32 = u32::MAX;

/// Where a slot of stored or JIT code lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct SlotAddress(Address);

/// One of a slot's two words, by its offset.
#[derive(Clone, Copy)]
pub(super) struct Word(u32);

pub(super) const VALUE: Word = Word(offset_of!(SlotRecord, value) as u32);
pub(super) const STATE: Word = Word(offset_of!(SlotRecord, state) as u32);

impl SlotAddress {
    /// # Safety
    ///
    /// A slot lies there.
    pub(super) unsafe fn new(address: Address) -> Self {
        Self(address)
    }

    pub(super) fn address(self) -> Address {
        self.0
    }

    pub(super) fn word(&self, Word(offset): Word) -> &AtomicU32 {
        // SAFETY: a slot has both words.
        unsafe { self.0.atomic(offset) }
    }

    pub(super) fn get(self, word: Word) -> u32 {
        self.word(word).load(Ordering::Relaxed)
    }

    pub(super) fn set(self, word: Word, value: u32) {
        self.word(word).store(value, Ordering::Relaxed);
    }

    /// Where its value lies, which is a root if the slot is for an object.
    pub(super) fn root(self) -> Address {
        self.0.plus(VALUE.0)
    }
}

/// Gives a method or dynamic slot what it starts with.
pub(super) fn point_at_linker(slot: SlotAddress) {
    slot.set(VALUE, machine::stub(Entry::Link).bits());
    slot.set(STATE, slot.0.0);
}

/// Fills a word of a slot that compiled code may be reading. Its loads are plain, and take all that
/// the word stands for on trust.
pub(super) fn fill(slot: SlotAddress, word: Word, value: u32) {
    machine::publish();
    slot.word(word).store(value, Ordering::Relaxed);
}

/// The value of a class or string slot.
#[inline]
pub(super) fn value(thread: &Thread, slot: SlotAddress) -> Result<u32> {
    match slot.get(VALUE) {
        0 => link(thread, slot),
        value => Ok(value),
    }
}

#[inline]
pub(super) fn class(thread: &Thread, slot: SlotAddress) -> Result<Class> {
    // SAFETY: a class's slot holds its record.
    unsafe { Ok(Class::of_record(RecordAddress::from_bits(value(thread, slot)?))) }
}

/// Fills the value of a class or string slot, and returns it. Of a method, it only finds the errors.
pub(super) fn link(thread: &Thread, slot: SlotAddress) -> Result<u32> {
    let (unit, meaning) = Unit::slot(slot);
    match meaning {
        Slot::String(text) => {
            fill(slot, VALUE, strings::constant(thread, text)?.compressed().0);
            slot.root().wide().mark_card();
        }
        Slot::Class { name, referrer: None } => {
            let class = unit.load_bound(thread, name)?;
            // Stored code takes a full slot to mean the class that it was compiled against.
            if class.is_unforeseen() && matches!(unit, Unit::File(_)) {
                return Ok(class.record().bits());
            }
            fill(slot, VALUE, class.record().bits());
        }
        Slot::Class { name, referrer: Some(referrer) } => {
            fill(
                slot,
                VALUE,
                unit.running_class(referrer).resolve_class(thread, name)?.record().bits(),
            );
        }
        Slot::Method { method, kind, referrer, names_interface } => {
            resolve_call(thread, unit, (method, kind, names_interface), referrer)?;
        }
        Slot::Field { .. } | Slot::Dynamic { .. } | Slot::Validity | Slot::Counter(_) => {
            unreachable!("{meaning:?} is not linked so")
        }
    }
    Ok(slot.get(VALUE))
}

/// Readies a class or field slot for access.
pub(super) fn initialize(thread: &Thread, slot: SlotAddress) -> Result<()> {
    if slot.word(STATE).load(Ordering::Acquire) == READY {
        return Ok(());
    }
    let holder = match Unit::slot(slot) {
        (unit, Slot::Field { field, access, referrer }) => {
            let field = unit.running_class(referrer).resolve_field(thread, field, access)?;
            // Portable code has no write that is not allowed, and finding the frame takes long.
            let is_portable = matches!(unit, Unit::File(image) if image.is_portable());
            if access.is_put() && !is_portable {
                running_frame(thread).method.check_write(thread, field)?;
            }
            if !access.is_static() {
                slot.set(VALUE, field.offset());
                fill(slot, STATE, READY);
                return Ok(());
            }
            slot.set(VALUE, field.static_address().0);
            field.class
        }
        _ => class(thread, slot)?,
    };
    holder.initialize(thread)?;
    note_readiness(slot, holder);
    Ok(())
}

/// Opens the fast paths through a slot, unless it is empty or its class is still being initialised.
#[inline]
pub(super) fn note_readiness(slot: SlotAddress, class: Class) {
    let is_open = slot.get(STATE) != READY && slot.get(VALUE) != 0;
    if is_open && (class.element().is_some() || class.is_initialized()) {
        fill(slot, STATE, READY);
    }
}

/// Finds the method that a call through a slot means, given the class of any receiver.
pub(super) fn link_call(
    thread: &Thread,
    slot: SlotAddress,
    meaning: (Unit, Slot<'_>),
    receiver: Option<Class>,
) -> Result<Method> {
    let (method, is_final_answer) = match meaning {
        (unit, Slot::Dynamic { host, offset }) => {
            (UPCALLS.link_site(thread, unit.running_method(host).expect(RUNNING), offset)?, true)
        }
        (unit, Slot::Method { method, kind, referrer, names_interface }) => {
            let callee = resolve_call(thread, unit, (method, kind, names_interface), referrer)?;
            match (callee, receiver.filter(|_| kind.is_dispatched())) {
                (_, Some(receiver)) => {
                    return dispatch::select(thread, slot, method, callee, receiver);
                }
                (Callee::Direct(callee), None) if kind == CallKind::Static => {
                    callee.class().initialize(thread)?;
                    (callee, callee.class().is_initialized())
                }
                (Callee::Direct(callee), None) => (callee, true),
                _ => unreachable!("a {kind:?} call is direct"),
            }
        }
        (_, meaning) => unreachable!("{meaning:?} cannot be called"),
    };
    if is_final_answer {
        fill(slot, STATE, method.record().bits());
    }
    Ok(method)
}

fn resolve_call(
    thread: &Thread,
    unit: Unit,
    (method, kind, tag): (MethodRef<'_>, CallKind, Option<bool>),
    referrer: Option<ClassName<'_>>,
) -> Result<Callee> {
    if let Some(referrer) = referrer {
        return unit.running_class(referrer).resolve_call(thread, method, kind, tag);
    }
    let class = unit.load_bound(thread, method.class)?;
    if class.is_unforeseen() && matches!(unit, Unit::File(_)) {
        // What the compiler has checked was of another class.
        return running_frame(thread).method.class().resolve_call(thread, method, kind, None);
    }
    let found = class
        .find_method(method.name, method.ty)
        .ok_or_else(|| Exception::NO_SUCH_METHOD.throw(thread, method))?;
    Ok(if kind.is_dispatched() {
        Callee::Interface { interface: class, method: found }
    } else {
        Callee::Direct(found)
    })
}

/// The instruction that is using a slot. It knows what the slot does not say.
fn running_frame(thread: &Thread) -> JavaFrame {
    thread.walk(ControlFlow::Break).expect("compiled code has come here")
}

/// The kinds of the arguments that are passed through a method or dynamic slot. This is no safepoint.
pub(super) fn arg_kinds(unit: Unit, slot: Slot<'_>) -> Vec<Kind> {
    match slot {
        Slot::Method { method, kind, .. } => {
            let receiver = kind.has_receiver().then_some(Kind::Ref);
            receiver.into_iter().chain(method.ty.params().map(|param| param.kind())).collect()
        }
        Slot::Dynamic { host, offset } => {
            UPCALLS.arg_kinds(unit.running_method(host).expect(RUNNING), offset)
        }
        _ => unreachable!("{slot:?} cannot be called"),
    }
}
