//! Keeps the classes' dispatch caches.
//!
//! Compiled code looks at one entry. A callee that finds that one taken goes in the next vacant
//! entry, where the linking stub finds it without resolving anything again.

use std::mem::offset_of;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex};

use oatmill_model::MethodRef;
use oatmill_model::layout::{self, ClassRecord, DISPATCH_ENTRIES, DISPLAY_DEPTH, VACANT};
use rustc_hash::FxHashMap;

use super::slots::STATE;
use crate::classes::{self, Callee};
use crate::memory;
use crate::prelude::*;

/// The key for each way of calling. It is the address of a word with the index of its own entry.
static KEYS: LazyLock<Mutex<FxHashMap<(Callee, u32), Address>>> = LazyLock::new(Mutex::default);

fn entries(class: Class, first: u32) -> impl Iterator<Item = &'static AtomicU64> {
    let cache: Address = class.record().get(offset_of!(ClassRecord, dispatch_cache) as u32);
    (first..first + DISPATCH_ENTRIES)
        .map(move |index| cache.wide_atomic(index % DISPATCH_ENTRIES * size_of::<u64>() as u32))
}

/// Whether the entry now has the key.
fn claim(entry: &AtomicU64, key: Address, answer: u32) -> bool {
    let filled = u64::from(answer) << 32 | u64::from(key.0);
    let found = entry.compare_exchange(VACANT.into(), filled, Ordering::Release, Ordering::Relaxed);
    found.map_or_else(|found| found == filled, |_| true)
}

/// The record for a call through `slot`, if that is a dispatched call that has been linked for the
/// receiver's class. Otherwise `receiver` may be anything.
#[inline]
pub(super) fn cached_callee(slot: Address, receiver: Address) -> Option<Address> {
    // A direct slot that another thread has just linked holds a method record, which is no key.
    let key = Some(Address(slot.atomic(STATE).load(Ordering::Acquire)))
        .filter(|&key| key != slot && key.get::<u32>(0) < DISPATCH_ENTRIES)?;
    let entries = entries(receiver.class(), key.get(0)).map(|entry| entry.load(Ordering::Acquire));
    let found =
        entries.take_while(|&entry| entry != VACANT.into()).find(|&entry| entry as u32 == key.0)?;
    Some(Address((found >> 32) as u32))
}

/// Selects the method for a dispatched call through `slot`, and remembers it.
pub(super) fn select(
    thread: &Thread,
    slot: Address,
    named: MethodRef<'_>,
    callee: Callee,
    receiver: Class,
) -> Result<Method> {
    let method = match callee {
        Callee::Direct(method) => method,
        Callee::Vtable(index) => receiver.vtable_entry(index),
        Callee::Interface { interface, method } if receiver.is_subtype_of(interface) => {
            receiver.select(thread, method)?
        }
        Callee::Interface { interface, .. } => {
            return Err(classes::throw_unimplemented(thread, receiver, interface));
        }
    };
    let index = layout::method_cache_index(named);
    let key = *KEYS.lock().unwrap().entry((callee, index)).or_insert_with(|| {
        let key =
            memory::allocate_record(size_of::<u32>() as u32).expect("room for a dispatch key");
        key.set(0, index);
        key
    });
    slot.atomic(STATE).store(key.0, Ordering::Release);
    entries(receiver, index).any(|entry| claim(entry, key, method.record().0));
    Ok(method)
}

/// Whether its subclasses' displays say that they are such.
pub(super) fn is_in_displays(class: Class) -> bool {
    !class.is_interface() && class.element().is_none() && class.linked().depth() < DISPLAY_DEPTH
}

/// Tests a subtype, and remembers the answer where compiled code will look for it.
pub(super) fn is_subtype(own: Class, other: Class) -> bool {
    let answer = own.is_subtype_of(other);
    if !is_in_displays(other) {
        let mut vacant = entries(own, layout::class_cache_index(other.name()))
            .take(1)
            .filter(|entry| entry.load(Ordering::Relaxed) == VACANT.into());
        vacant.any(|entry| claim(entry, other.record(), answer.into()));
    }
    answer
}
