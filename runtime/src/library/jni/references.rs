//! Local, global and weak references. Each is the address of a word that the collector updates.
//!
//! A local one is a thread's handle, and the heap keeps the others.

use std::cell::RefCell;
use std::ptr::NonNull;

use super::export::Pointer;
use crate::library::prelude::*;
use crate::memory::bits_of;
use crate::memory::heap::{self, Hold};
use crate::memory::object::compressed;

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
    owner: Owner,
}

/// Who has pushed a frame, and so may pop it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Runtime,
    Library,
}

fn with_locals<R>(thread: &Thread, work: impl FnOnce(&mut Locals) -> R) -> R {
    work(&mut thread.local::<RefCell<Locals>>().borrow_mut())
}

impl Reference {
    pub(super) fn of(object: Option<Object>) -> Self {
        Self(object.map_or(0, |object| Pointer::to(object.word().as_ptr()).0))
    }

    fn word(self) -> Pointer {
        Pointer(self.0)
    }

    /// Itself as a handle, which lasts until it is deleted. That of a weak one may lose its object.
    pub(super) fn in_place(self) -> Option<Object<'static>> {
        // SAFETY: JNI has C pass only the references that are still good.
        NonNull::new(self.word().raw()).map(|word| unsafe { Object::from_word(word) })
    }

    pub(super) fn strength(self) -> Strength {
        match self.in_place().map(heap::hold_of) {
            None => Strength::Invalid,
            Some(None) => Strength::Local,
            Some(Some(Hold::Strong)) => Strength::Global,
            Some(Some(Hold::Weak)) => Strength::Weak,
        }
    }

    pub(super) fn compressed(self) -> CompressedRef {
        compressed(self.in_place())
    }

    pub(super) fn get(self, thread: &Thread) -> Option<Object<'_>> {
        // SAFETY: the word is a root.
        unsafe { thread.handle_at(self.compressed().0) }
    }
}

impl From<Reference> for Value<'_> {
    fn from(reference: Reference) -> Self {
        Pointer(reference.0).into()
    }
}

pub(super) fn new_local(thread: &Thread, object: Option<RawRef<'_>>) -> Reference {
    let reused = with_locals(thread, |locals| {
        let floor = locals.frames.last().map_or(0, |frame| frame.deleted_mark);
        let can_reuse = object.is_some() && locals.deleted.len() > floor;
        locals.deleted.pop_if(|_| can_reuse)
    });
    reused
        .inspect(|reference| reference.word().write(&[bits_of(object)]))
        .unwrap_or_else(|| Reference::of(thread.handle(object)))
}

pub(super) fn delete_local(thread: &Thread, reference: Reference) -> Result<()> {
    if reference.strength() == Strength::Local && !reference.compressed().is_null() {
        reference.word().write(&[CompressedRef::NULL]);
        with_locals(thread, |locals| locals.deleted.push(reference));
    }
    Ok(())
}

/// Returns how many frames there were.
pub(super) fn push_frame(thread: &Thread, owner: Owner) -> usize {
    with_locals(thread, |Locals { deleted, frames }| {
        frames.push(Frame {
            handle_mark: thread.handle_mark(),
            deleted_mark: deleted.len(),
            owner,
        });
        frames.len() - 1
    })
}

/// Leaves `count` frames.
pub(super) fn pop_frames(thread: &Thread, count: usize) {
    with_locals(thread, |Locals { deleted, frames }| {
        if let Some(frame) = frames.get(count) {
            // SAFETY: they are C's local references, which end with their frame.
            unsafe { thread.release_handles(frame.handle_mark) };
            deleted.truncate(frame.deleted_mark);
            frames.truncate(count);
        }
    });
}

/// Pops the innermost frame, if C has pushed it, and carries one reference over to the next.
pub(super) fn pop_frame(thread: &Thread, kept: Reference) -> Reference {
    // SAFETY: the word is a root, and what follows is no safepoint.
    let object = unsafe { RawRef::from_bits(kept.compressed().0) };
    let rest = with_locals(thread, |Locals { frames, .. }| {
        frames.len() - usize::from(frames.last().is_some_and(|last| last.owner == Owner::Library))
    });
    pop_frames(thread, rest);
    new_local(thread, object)
}

/// As for an object that is null, the result is null if there is no room.
pub(super) fn new_global(object: Option<Object>, hold: Hold) -> Reference {
    Reference::of(object.and_then(|object| heap::new_global(object, hold)))
}

/// JNI has it throw where a global reference is only null.
pub(super) fn new_weak(thread: &Thread, object: Option<Object>) -> Result<Reference> {
    match new_global(object, Hold::Weak) {
        Reference(0) if object.is_some() => {
            Err(Exception::OUT_OF_MEMORY.throw(thread, "C heap space"))
        }
        weak => Ok(weak),
    }
}

/// Deletes a global or a weak reference.
pub(super) fn delete_global(_: &Thread, reference: Reference) -> Result<()> {
    if let Some(global) = reference.in_place() {
        // SAFETY: JNI forbids C to use it again.
        unsafe { heap::delete_global(global) };
    }
    Ok(())
}
