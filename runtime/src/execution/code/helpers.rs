//! The runtime's half of each [`Helper`].

use std::cell::Cell;
use std::mem::offset_of;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use oatmill_model::layout::ClassRecord;
use oatmill_model::{Convention, Helper};
use oatmill_oat::StringPool;

use super::machine::Registers;
use super::serve::Entry;
use super::slots::SlotAddress;
use super::{Unit, cache, dispatch, machine, slots};
use crate::classes::exception::non_null;
use crate::classes::{exception, instances, strings};
use crate::execution::EXECUTION;
use crate::execution::prelude::*;
use crate::execution::{UPCALLS, continuation};
use crate::ground::state;
use crate::memory::heap;
use crate::{classes, threads};

state! {
    /// The slots in which calls on a `VarHandle` have cached one.
    filled: Mutex<Vec<SlotAddress>> = Mutex::new(Vec::new()),
}

#[inline]
pub(super) fn help(thread: &Thread, helper: Helper, registers: &mut Registers) -> Result<()> {
    let convention = helper.signature().convention;
    let answer = match (helper, convention) {
        (Helper::Suspend | Helper::HotLoop, _) => {
            super::promotion::sample_loop(thread, registers.stop());
            return thread.poll();
        }
        (_, Convention::Throwing) => {
            thread.check_fault().and_then(|()| answer(thread, helper, registers))
        }
        _ => thread.deferring_fault(|| answer(thread, helper, registers)),
    }?;
    match convention {
        Convention::Preserving => thread.result().store(answer as u32, Ordering::Relaxed),
        _ => registers.set_result(answer),
    }
    Ok(())
}

/// Does [`Helper::Throw`] without an activation, unless an exception has to be made instead.
#[inline]
pub(super) fn throw_plainly(thread: &Thread, registers: &Registers) -> bool {
    let bits = registers.integer(Helper::Throw.signature().convention, 0) as u32;
    // SAFETY: the helper takes a reference, which is used at once.
    let exception = unsafe { RawRef::from_bits(bits) }.filter(|_| !thread.has_faulted());
    exception.map(|it| thread.set_raw_exception(it)).is_some()
}

#[inline]
fn answer(thread: &Thread, helper: Helper, registers: &Registers) -> Result<u64> {
    let int = |index| registers.integer(helper.signature().convention, index) as i32;
    let address = |index| Address(int(index).cast_unsigned());
    // SAFETY: each arm below takes what its helper's signature has, and any object before a safepoint.
    let (nullable, slot) = unsafe {
        (|index| thread.handle_at(address(index).0), |index| SlotAddress::new(address(index)))
    };
    let object = |index| non_null(thread, nullable(index));
    let answer: Value = match helper {
        Helper::Throw => return Err(thread.throw(object(0)?)),
        Helper::ThrowNullPointer => return Err(Exception::NULL_POINTER.throw_bare(thread)),
        Helper::ThrowBounds => return Err(exception::throw_bounds(thread, int(0), int(1))),
        Helper::ThrowDivideByZero => return Err(exception::throw_zero_divisor(thread)),

        Helper::Link => return Ok(slots::link(thread, slot(0))?.into()),
        Helper::LoadString => return Ok(slots::value(thread, slot(0))?.into()),
        Helper::Initialize => slots::initialize(thread, slot(0))?.into(),
        Helper::LoadMirror => slots::class(thread, slot(0))?.mirror(thread)?.into(),

        Helper::CheckCast => check_cast(thread, nullable(0), slot(1))?.into(),
        Helper::InstanceOf => is_instance(thread, nullable(0), slot(1))?.into(),
        Helper::Catches => catches(thread, object(0)?, slot(1)).into(),
        Helper::CheckStore => check_store(thread, object(0)?, nullable(1))?.into(),
        Helper::MonitorEnter => {
            let object = object(0)?;
            // The stub has had its try.
            threads::back_off(object);
            continuation::enter_monitor(thread, object)?.into()
        }
        Helper::MonitorExit => threads::monitor_exit(thread, object(0)?)?.into(),

        Helper::NewObject => {
            let class = slots::class(thread, slot(0))?;
            classes::prepare_instantiation(thread, class)?;
            slots::note_readiness(slot(0), class);
            instances::new_object(thread, class)?.into()
        }
        Helper::NewArray => {
            let class = slots::class(thread, slot(0))?;
            slots::note_readiness(slot(0), class);
            instances::new_array(thread, class, int(1))?.into()
        }
        Helper::NewMultiArray => {
            let lengths = object(1)?.to_vec();
            instances::new_multi_array(thread, slots::class(thread, slot(0))?, &lengths)?.into()
        }
        Helper::GetClass => object(0)?.class().mirror(thread)?.into(),
        Helper::VariableKey => {
            let (handle, slot) = (nullable(0), slot(1));
            return Ok(handle.map_or(0, |it| it.with_raw(|it| variable_key(it, slot))).into());
        }
        Helper::FillStrings => {
            let [first, run] = [1, 3].map(|place| int(place).cast_unsigned());
            fill_strings(thread, object(0)?, first, address(2), run)?.into()
        }
        _ => unreachable!("{helper:?} is a leaf, or has no answer"),
    };
    Ok(answer.word())
}

/// A call's cache keeps the first handle that it meets. With any other the call is really made.
fn variable_key(handle: RawRef<'_>, slot: SlotAddress) -> u32 {
    let is_empty = || slot.get(slots::VALUE) == machine::stub(Entry::Link).bits();
    if !is_empty() {
        return 0;
    }
    let (unit, meaning) = Unit::slot(slot);
    let (host, offset) = meaning.cached_call().expect("the slot is a call's cache");
    let key = unit.running_method(host).and_then(|it| UPCALLS.variable_key(it, offset, handle));
    let Some(key) = key else { return 0 };
    let mut filled = EXECUTION.code.helpers.filled.lock().unwrap();
    if is_empty() {
        slot.set(slots::STATE, key);
        machine::publish();
        slot.set(slots::VALUE, handle.bits());
        slot.root().wide().mark_card();
        // SAFETY: it holds the handle until it is flushed.
        unsafe { heap::add_roots(slot.root(), 1) };
        filled.push(slot);
    }
    key
}

/// Empties those caches, so that none keeps a class from being unloaded. The world is stopped.
pub(crate) fn flush_variable_caches() {
    for slot in EXECUTION.code.helpers.filled.lock().unwrap().drain(..) {
        // SAFETY: it loses its handle.
        unsafe { heap::remove_roots(slot.root().0..slot.root().0 + Storage::Ref.size()) };
        slots::point_at_linker(slot);
    }
}

fn fill_strings(thread: &Thread, array: Object, first: u32, pool: Address, run: u32) -> Result<()> {
    // The pool that was last used, since a table takes many runs from one. After a sweep, another
    // may have its address.
    let last = thread.local::<Cell<Option<((Address, u64), StringPool)>>>();
    let key = (pool, cache::sweeps());
    let unpack = || {
        // SAFETY: compiled code passes where its strings lie.
        StringPool::unpack(|offset| unsafe { pool.read(offset) })
            .expect("the launcher checked the file")
    };
    let strings = last.take().filter(|it| it.0 == key).map_or_else(unpack, |it| it.1);
    (first..).zip(strings.run(run)).try_for_each(|(index, text)| {
        thread.scope(|thread| {
            strings::constant(thread, text).map(|string| array.set_element(index, Some(string)))
        })
    })?;
    last.set(Some((key, strings)));
    Ok(())
}

/// The object's class and the slot's, if the object is not null.
fn classes_to_compare(
    thread: &Thread,
    object: Option<Object>,
    slot: SlotAddress,
) -> Result<Option<(Class, Class)>> {
    let own = object.map(Object::class);
    own.map(|own| Ok((own, slots::class(thread, slot)?))).transpose()
}

fn is_instance(thread: &Thread, object: Option<Object>, slot: SlotAddress) -> Result<bool> {
    Ok(classes_to_compare(thread, object, slot)?
        .is_some_and(|(own, wanted)| dispatch::is_subtype(own, wanted)))
}

fn catches(thread: &Thread, exception: Object, slot: SlotAddress) -> bool {
    let class = exception.class();
    is_instance(thread, Some(exception), slot).unwrap_or_else(|failure| {
        let (_, oatmill_model::Slot::Class { name, .. }) = Unit::slot(slot) else {
            unreachable!("a handler names a class")
        };
        crate::classes::exception::is_caught_by_name(thread, failure, class, name)
    })
}

fn check_cast(thread: &Thread, object: Option<Object>, slot: SlotAddress) -> Result<()> {
    match classes_to_compare(thread, object, slot)? {
        Some((own, wanted)) if !dispatch::is_subtype(own, wanted) => {
            Err(classes::throw_cast(thread, own, wanted))
        }
        _ => Ok(()),
    }
}

fn check_store(thread: &Thread, array: Object, element: Option<Object>) -> Result<()> {
    let Some(element) = element else { return Ok(()) };
    let (own, wanted) =
        (element.class(), array.class().component().expect("only arrays are stored into"));
    if !dispatch::is_subtype(own, wanted) {
        return Err(exception::throw_store(thread, own));
    }
    if !dispatch::is_in_displays(wanted) {
        // SAFETY: a class's record has the word.
        unsafe {
            own.record()
                .address()
                .write(offset_of!(ClassRecord, last_stored_as) as u32, wanted.record())
        };
    }
    Ok(())
}
