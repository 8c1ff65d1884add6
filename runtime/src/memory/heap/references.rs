//! Soft, weak, final and phantom references, and the list on which they go to the JDK.

use std::mem::offset_of;
use std::sync::{Condvar, LazyLock, Mutex};

use oatmill_model::layout::ClassRecord;

use super::roots::Roots;
use crate::ground::state;
use crate::memory::MEMORY;
use crate::memory::prelude::*;
use crate::memory::shape::Referent;
use crate::memory::{Reader, Shape, Strength, Writer};

state! {
    /// The first pending reference, whose `discovered` field leads to the rest.
    pending: LazyLock<Global> = LazyLock::new(|| Global::new(None)),
    has_pending: Mutex<bool> = Mutex::new(false),
    pending_arrived: Condvar = Condvar::new(),
}

/// A collection that is under way.
pub(super) trait Tracer {
    /// Whether the object has been reached, or is outside the collection.
    fn is_live(&self, object: WideAddress) -> bool;
    /// Keeps the object that the word at `slot` refers to, if any.
    fn keep(&mut self, slot: WideAddress);
    fn discovery(&mut self) -> &mut Discovery;
}

/// The references whose referents a collection has put off.
pub(super) struct Discovery {
    found: Vec<(WideAddress, Referent)>,
    /// Soft references that were last used before this time count as weak, and others as strong.
    soft_limit: i64,
    is_open: bool,
}

impl Discovery {
    pub(super) fn new(soft_limit: i64) -> Self {
        Self { found: Vec::new(), soft_limit, is_open: true }
    }

    /// An empty one, for another worker.
    pub(super) fn fork(&self) -> Self {
        Self { found: Vec::new(), ..*self }
    }

    pub(super) fn join(&mut self, other: Self) {
        self.found.extend(other.found);
    }
}

/// Keeps the objects that a kept object refers to, or puts off its referent.
#[inline(always)]
pub(super) fn scan(tracer: &mut impl Tracer, object: WideAddress) {
    let shape = Shape::of(object);
    shape.each_strong_slot(object, |slot| tracer.keep(slot));
    if let Some(referent) = shape.referent {
        discover(tracer, object, referent);
    }
}

fn discover(tracer: &mut impl Tracer, reference: WideAddress, referent: Referent) {
    let is_live = tracer.is_live(reference.plus(referent.offset).follow());
    let discovery = tracer.discovery();
    let is_strong = match referent.strength {
        Strength::Soft => referent
            .timestamp
            .is_some_and(|used| reference.get::<i64>(used) >= discovery.soft_limit),
        // One that has been pending holds its object for the finalizer.
        Strength::Final => !reference.get::<CompressedRef>(referent.next).is_null(),
        Strength::Weak | Strength::Phantom => false,
    };
    if is_live || is_strong || !discovery.is_open {
        tracer.keep(reference.plus(referent.offset));
    } else {
        discovery.found.push((reference, referent));
    }
}

/// Traces from what has been kept, then settles every reference, from the strongest down. `drain`
/// keeps all that the kept objects lead to.
pub(super) fn finish<T: Tracer>(tracer: &mut T, roots: &Roots<'_>, drain: impl Fn(&mut T)) {
    drain(tracer);
    tracer.discovery().is_open = false;
    let found = std::mem::take(&mut tracer.discovery().found);
    let of = |strength| found.iter().filter(move |found| found.1.strength == strength);
    let mut pending = Vec::new();

    for &(reference, referent) in of(Strength::Soft).chain(of(Strength::Weak)) {
        pending.extend(
            clear_if_dead(tracer, reference.plus(referent.offset)).then_some((reference, referent)),
        );
    }
    // All are judged before any is revived, since several may share a referent or lead to another.
    for &(reference, referent) in of(Strength::Final) {
        let object = reference.plus(referent.offset).follow();
        if !tracer.is_live(object) {
            // The JDK then forgets the reference, and calls nothing.
            if !is_constructed(object) {
                reference.set(referent.offset, CompressedRef::NULL);
            }
            reference.set_ref(referent.next, reference.compressed());
            pending.push((reference, referent));
        }
    }
    of(Strength::Final).for_each(|&(object, referent)| tracer.keep(object.plus(referent.offset)));
    drain(tracer);
    for &(reference, referent) in of(Strength::Phantom) {
        pending.extend(
            clear_if_dead(tracer, reference.plus(referent.offset)).then_some((reference, referent)),
        );
    }
    for slot in roots.weak_slots() {
        clear_if_dead(tracer, slot);
    }
    add_pending(&pending);
}

/// A class that needs no mark gives the offset of the header, which is never zero.
fn is_constructed(object: WideAddress) -> bool {
    let mark = object.class_record().get(offset_of!(ClassRecord, constructed_offset) as u32);
    object.get::<u32>(mark) != 0
}

fn clear_if_dead(tracer: &mut impl Tracer, slot: WideAddress) -> bool {
    let is_dead = !tracer.is_live(slot.follow());
    if is_dead {
        slot.set(0, CompressedRef::NULL);
    } else {
        tracer.keep(slot);
    }
    is_dead
}

fn add_pending(references: &[(WideAddress, Referent)]) {
    for &(reference, referent) in references {
        reference.set_ref(referent.discovered, MEMORY.heap.references.pending.compressed());
        MEMORY.heap.references.pending.set_compressed(reference.compressed());
    }
    if !references.is_empty() {
        *MEMORY.heap.references.has_pending.lock().unwrap() = true;
        MEMORY.heap.references.pending_arrived.notify_all();
    }
}

/// Makes the pending list's root, which a collection cannot do while it holds the roots.
pub(super) fn prepare() {
    LazyLock::force(&MEMORY.heap.references.pending);
}

pub(super) fn store(out: &mut Writer) {
    out.put(&MEMORY.heap.references.pending.compressed());
}

pub(super) fn restore(input: &mut Reader) {
    MEMORY.heap.references.pending.set_compressed(input.get());
    *MEMORY.heap.references.has_pending.lock().unwrap() =
        !MEMORY.heap.references.pending.compressed().is_null();
}

pub(crate) fn has_pending() -> bool {
    *MEMORY.heap.references.has_pending.lock().unwrap()
}

/// The thread is blocked.
pub(crate) fn wait_for_pending() {
    drop(
        MEMORY
            .heap
            .references
            .pending_arrived
            .wait_while(MEMORY.heap.references.has_pending.lock().unwrap(), |has_pending| {
                !*has_pending
            }),
    );
}

/// Empties the pending list, and returns its first reference.
pub(crate) fn take_pending(thread: &Mutator) -> Option<Object<'_>> {
    std::mem::take(&mut *MEMORY.heap.references.has_pending.lock().unwrap()).then_some(())?;
    let first = MEMORY.heap.references.pending.get(thread);
    MEMORY.heap.references.pending.set(None);
    first
}
