//! Local, global and weak references. Each is the address of a word that the collector updates.
//!
//! A local one is a thread's handle, and a global one is a root among the records. A weak one is a
//! global one to a `PhantomReference`, which has just the strength that JNI asks for.

use std::cell::RefCell;
use std::sync::Mutex;

use super::export::Pointer;
use super::transition;
use crate::jdk::heap::REFERENT;
use crate::jdk::jni::{PHANTOM_REFERENCE, PHANTOM_REFERENCE_NEW};
use crate::object::address_of;
use crate::prelude::*;
use crate::{heap, memory};

const WEAK_TAG: u64 = 1;
const GLOBALS_AT_ONCE: u32 = 128;

/// A `jobject`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reference(pub(super) u64);

/// A `jobjectRefType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Strength {
    Invalid,
    Local,
    Global,
    Weak,
}

#[derive(Default)]
struct Locals {
    /// Deleted references, to be used again.
    deleted: Vec<Reference>,
    frames: Vec<Frame>,
}

struct Frame {
    handle_mark: usize,
    deleted_mark: usize,
}

thread_local! {
    // Never dropped, since C's own thread-local destructors may still use JNI. See `forget_locals`.
    static LOCALS: std::mem::ManuallyDrop<RefCell<Locals>> = Default::default();
}

static FREE_GLOBALS: Mutex<Vec<Address>> = Mutex::new(Vec::new());

fn with_locals<R>(work: impl FnOnce(&mut Locals) -> R) -> R {
    LOCALS.with(|locals| work(&mut locals.borrow_mut()))
}

impl Reference {
    pub(super) fn of(object: Option<Object>) -> Self {
        Self(object.map_or(0, |object| Pointer::to(object.0.as_ptr()).0))
    }

    fn word(self) -> Pointer {
        Pointer(self.0 & !WEAK_TAG)
    }

    pub(super) fn strength(self) -> Strength {
        match u32::try_from(self.0) {
            Ok(0) => Strength::Invalid,
            _ if self.0 & WEAK_TAG != 0 => Strength::Weak,
            Ok(word) if memory::RECORDS.contains(&word) => Strength::Global,
            _ => Strength::Local,
        }
    }

    pub(super) fn address(self) -> Address {
        match self.strength() {
            Strength::Invalid => Address::NULL,
            Strength::Local | Strength::Global => self.word().slice(1)[0],
            Strength::Weak => self.word().slice::<Address>(1)[0].get(REFERENT.offset()),
        }
    }

    /// A strong reference as a handle, which lasts until the reference is deleted.
    pub(super) fn in_place(self) -> Option<Object> {
        std::ptr::NonNull::new(self.word().raw())
            .map(Object)
            .filter(|_| self.strength() != Strength::Weak)
    }

    pub(super) fn get(self, thread: &Thread) -> Option<Object> {
        thread.handle(self.address())
    }
}

impl From<Reference> for Value {
    fn from(reference: Reference) -> Self {
        Pointer(reference.0).into()
    }
}

pub(super) fn new_local(thread: &Thread, address: Address) -> Reference {
    let reused = with_locals(|locals| {
        let floor = locals.frames.last().map_or(0, |frame| frame.deleted_mark);
        let can_reuse = !address.is_null() && locals.deleted.len() > floor;
        locals.deleted.pop_if(|_| can_reuse)
    });
    reused
        .inspect(|reference| reference.word().write(&[address]))
        .unwrap_or_else(|| Reference::of(thread.handle(address)))
}

pub(super) fn delete_local(_: &Thread, reference: Reference) -> Result<()> {
    if reference.strength() == Strength::Local && !reference.address().is_null() {
        reference.word().write(&[Address::NULL]);
        with_locals(|locals| locals.deleted.push(reference));
    }
    Ok(())
}

/// Returns how many frames there were.
pub(super) fn push_frame(thread: &Thread) -> usize {
    with_locals(|Locals { deleted, frames }| {
        frames.push(Frame { handle_mark: thread.handle_mark(), deleted_mark: deleted.len() });
        frames.len() - 1
    })
}

/// Leaves `count` frames.
pub(super) fn pop_frames(thread: &Thread, count: usize) {
    with_locals(|Locals { deleted, frames }| {
        if let Some(frame) = frames.get(count) {
            thread.release_handles(frame.handle_mark);
            deleted.truncate(frame.deleted_mark);
            frames.truncate(count);
        }
    });
}

/// Pops the innermost frame, and carries one reference over to the next.
pub(super) fn pop_frame(thread: &Thread, kept: Reference) -> Reference {
    let address = kept.address();
    pop_frames(thread, with_locals(|locals| locals.frames.len().saturating_sub(1)));
    new_local(thread, address)
}

/// Frees what a thread that is leaving has used here.
pub(crate) fn forget_locals() {
    with_locals(std::mem::take);
}

/// As for an object that is null, the result is null if there is no room.
pub(super) fn new_global(_: &Thread, object: Option<Object>) -> Result<Reference> {
    let word = object.and_then(|_| free_global());
    word.inspect(|word| word.set_ref(0, address_of(object)));
    Ok(Reference(word.unwrap_or_default().0.into()))
}

fn free_global() -> Option<Address> {
    let mut free = FREE_GLOBALS.lock().unwrap();
    if free.is_empty() {
        let size = Storage::Ref.size();
        let first = memory::allocate_record(GLOBALS_AT_ONCE * size)?;
        heap::add_roots(first, GLOBALS_AT_ONCE);
        free.extend((0..GLOBALS_AT_ONCE).map(|index| first.plus(index * size)));
    }
    free.pop()
}

pub(super) fn new_weak(thread: &Thread, object: Option<Object>) -> Result<Reference> {
    let wrap = |object: Object| {
        transition::keeping_exception(thread, || {
            PHANTOM_REFERENCE.construct(
                thread,
                PHANTOM_REFERENCE_NEW,
                &[object.into(), Value::NULL],
            )
        })
    };
    let global = new_global(thread, object.map(wrap).transpose()?)?;
    Ok(if global.0 == 0 { global } else { Reference(global.0 | WEAK_TAG) })
}

/// Deletes a global or a weak reference.
pub(super) fn delete_global(_: &Thread, reference: Reference) -> Result<()> {
    if matches!(reference.strength(), Strength::Global | Strength::Weak) {
        let word = Address(reference.word().0 as u32);
        word.set(0, Address::NULL);
        FREE_GLOBALS.lock().unwrap().push(word);
    }
    Ok(())
}
