//! Groups: what is unloaded together, such as the classes of one loader.
//!
//! A group owns records, the roots among them, and Rust's data. Its records fill whole cards, so
//! any address there tells its group. A full collection [finds](super::heap) which groups are dead.
//!
//! A `&'static` that [`Group::keep`] returns lasts only as long as the group. So whoever holds one
//! across a safepoint must keep the group alive, by a frame, a handle or a [need](Group::need), or
//! else must drop it when the group [is dying](Group::is_dying).

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

use oatmill_model::layout::OBJECT_ALIGNMENT;
use rustc_hash::FxHashSet;

use super::heap::{self, CARD_SIZE};
use super::prelude::*;
use super::{RECORDS, records};
use crate::ground::state;
use crate::memory::MEMORY;

/// A group's chunks double up to this size.
const MAX_CHUNK: u32 = 32 << 10;
/// About what a group takes before it has a class.
const OWN_WEIGHT: u64 = 1024;
const CARDS: usize = ((RECORDS.end - RECORDS.start) / CARD_SIZE) as usize;

/// By the cards of [`RECORDS`]. Its pages cost nothing until they are used.
static OWNERS: [AtomicPtr<GroupData>; CARDS] = [const { AtomicPtr::new(ptr::null_mut()) }; _];

state! {
    /// All but the permanent one, oldest first.
    all: Mutex<Vec<Group>> = Mutex::new(Vec::new()),
}

/// The default is the permanent group.
#[derive(Clone, Copy, Default)]
pub(crate) struct Group(Option<&'static GroupData>);

#[derive(Default)]
struct GroupData {
    is_dying: AtomicBool,
    weight: AtomicU64,
    parts: Mutex<Parts>,
}

#[derive(Default)]
pub(super) struct Parts {
    pub(super) chunks: Vec<Range<u32>>,
    /// What is free of the last chunk.
    rest: Range<u32>,
    /// The roots whose objects keep the group alive.
    pub(super) anchors: Vec<Address>,
    pub(super) needs: FxHashSet<Group>,
    /// Whether the permanent group needs it.
    pub(super) is_pinned: bool,
    /// The words of [loans](super::Loan) that have ended.
    pub(super) spare_roots: Vec<Global>,
    kept: Vec<Kept>,
}

/// A box that has been lent out.
struct Kept(NonNull<dyn Any + Send + Sync>);

// SAFETY: it owns a value that is `Send`.
unsafe impl Send for Kept {}

impl Group {
    /// It has what is never unloaded.
    pub(crate) const PERMANENT: Self = Self(None);

    /// One that lives at least as long as `anchor`, whose shape must allow for that. This is no
    /// safepoint.
    pub(crate) fn new(anchor: Object) -> Self {
        let group = Self(Some(Box::leak(Box::default())));
        // SAFETY: it makes the root here.
        unsafe { group.add_anchor(group.global(Some(anchor)).word()) };
        group.add_weight(OWN_WEIGHT);
        MEMORY.group.all.lock().unwrap().push(group);
        group
    }

    /// The one that owns a record. Any other address is the permanent group's.
    #[inline]
    pub(crate) fn of(record: Address) -> Self {
        let owner = OWNERS.get(card_index(record.0));
        // SAFETY: a card has an owner only until that is freed.
        Self(owner.and_then(|owner| unsafe { owner.load(Ordering::Acquire).as_ref() }))
    }

    /// Every group but the permanent one.
    pub(super) fn all() -> Vec<Self> {
        MEMORY.group.all.lock().unwrap().clone()
    }

    /// Whether there is any but the permanent one.
    pub(crate) fn any_exists() -> bool {
        !MEMORY.group.all.lock().unwrap().is_empty()
    }

    #[inline]
    pub(crate) fn is_permanent(self) -> bool {
        self.0.is_none()
    }

    /// Whether the collection that is under way has not reached it.
    #[inline]
    pub(crate) fn is_dying(self) -> bool {
        self.0.is_some_and(|data| data.is_dying.load(Ordering::Relaxed))
    }

    pub(super) fn set_dying(self, is_dying: bool) {
        self.0.inspect(|data| data.is_dying.store(is_dying, Ordering::Relaxed));
    }

    pub(super) fn parts(self) -> Option<MutexGuard<'static, Parts>> {
        self.0.map(|data| data.parts.lock().unwrap())
    }

    /// An object that keeps it alive. The permanent group has none.
    pub(crate) fn anchor(self, thread: &Mutator) -> Option<Object<'_>> {
        let anchor = self.parts()?.anchors[0].get(0);
        thread.handle(RawRef::at(anchor, NoSafepoint::new()))
    }

    /// Has the object in one of its roots keep it alive.
    ///
    /// # Safety
    ///
    /// The root is one of its own.
    pub(crate) unsafe fn add_anchor(self, root: Address) {
        if let Some(mut parts) = self.parts() {
            parts.anchors.push(root);
        }
    }

    /// Keeps `other` alive for as long as it lives itself.
    pub(crate) fn need(self, other: Self) {
        if other.is_permanent() || other == self {
            return;
        }
        match self.parts() {
            Some(mut parts) => _ = parts.needs.insert(other),
            None => other.parts().expect("it is not permanent").is_pinned = true,
        }
    }

    /// Counts bytes outside the heap that it holds. Enough of those bring a full collection.
    pub(crate) fn add_weight(self, bytes: u64) {
        if let Some(data) = self.0 {
            data.weight.fetch_add(bytes, Ordering::Relaxed);
            heap::note_weight(bytes);
        }
    }

    pub(super) fn weight(self) -> u64 {
        self.0.map_or(0, |data| data.weight.load(Ordering::Relaxed))
    }

    /// Owns a value until it is unloaded.
    pub(crate) fn keep<T: Any + Send + Sync>(self, value: T) -> &'static T {
        let value = NonNull::from(Box::leak(Box::new(value)));
        if let Some(mut parts) = self.parts() {
            parts.kept.push(Kept(value));
        }
        // SAFETY: only `free` drops it.
        unsafe { value.as_ref() }
    }

    /// Zeroed memory in [`RECORDS`] that never moves, unless there is no room.
    pub(crate) fn allocate_record(self, size: u32) -> Option<RecordAddress> {
        let Some(mut parts) = self.parts() else { return records::allocate_record(size) };
        let size = size.next_multiple_of(OBJECT_ALIGNMENT);
        if (parts.rest.len() as u32) < size {
            let doubled = parts.chunks.last().map_or(0, |last| 2 * last.len() as u32);
            let chunk = records::take_chunk(size.max(doubled.min(MAX_CHUNK)))
                .or_else(|| records::take_chunk(size))?;
            self.claim(&chunk);
            parts.chunks.push(chunk.clone());
            parts.rest = chunk;
        }
        parts.rest.start += size;
        Some(RecordAddress(Address(parts.rest.start - size)))
    }

    /// A small record, for a place that cannot throw.
    pub(crate) fn allocate_vital_record(self, size: u32) -> RecordAddress {
        records::vital(|| self.allocate_record(size))
    }

    /// A reference that lasts, and keeps its object alive, for as long as the group lives.
    pub(crate) fn global(self, object: Option<Object>) -> Global {
        Global::at(self.allocate_vital_record(size_of::<Address>() as u32).0, object)
    }

    fn claim(self, chunk: &Range<u32>) {
        for owner in &OWNERS[card_index(chunk.start)..card_index(chunk.end)] {
            owner.store(self.pointer(), Ordering::Release);
        }
    }

    fn pointer(self) -> *mut GroupData {
        self.0.map_or(ptr::null_mut(), |data| ptr::from_ref(data).cast_mut())
    }

    /// # Safety
    ///
    /// Nothing will use a dying group again, nor its records, nor what it keeps.
    pub(super) unsafe fn free_dying() {
        let dying = Vec::from_iter(
            MEMORY.group.all.lock().unwrap().extract_if(.., |group| group.is_dying()),
        );
        // Subclasses go first, so that no drop recurses through a hierarchy.
        for group in dying.into_iter().rev() {
            // SAFETY: it is from `new`, and the caller vouches for the rest.
            let data = unsafe { Box::from_raw(group.pointer()) };
            let Parts { chunks, kept, .. } = data.parts.into_inner().unwrap();
            for Kept(value) in kept.into_iter().rev() {
                // SAFETY: it is from `keep`, and the caller vouches for the rest.
                drop(unsafe { Box::from_raw(value.as_ptr()) });
            }
            for chunk in chunks {
                Self::PERMANENT.claim(&chunk);
                records::free_chunk(chunk);
            }
        }
    }
}

#[inline]
fn card_index(address: u32) -> usize {
    (address.wrapping_sub(RECORDS.start) / CARD_SIZE) as usize
}

impl Address {
    /// Whether it lies in a record of a [dying](Group::is_dying) group.
    #[inline]
    pub(crate) fn is_dying(self) -> bool {
        Group::of(self).is_dying()
    }
}

impl PartialEq for Group {
    fn eq(&self, other: &Self) -> bool {
        self.pointer() == other.pointer()
    }
}

impl Eq for Group {}

// What it keeps is `Sync`, and so is no thread.
impl RefUnwindSafe for Group {}
impl UnwindSafe for Group {}

impl Hash for Group {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.pointer().hash(state);
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "group {:p}", self.pointer())
    }
}
