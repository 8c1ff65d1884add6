//! The ways from low memory, and from Java objects, to the runtime's own data.

use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::prelude::*;
use crate::threads::identity_hash;

/// Its pages cost nothing until they are used.
const CAPACITY: usize = 1 << 22;

/// Numbers things, so that a record can name one in 32 bits. Reading takes no lock.
pub(super) struct SideTable<T> {
    entries: [AtomicPtr<T>; CAPACITY],
    length: AtomicU32,
}

impl<T: Sync + 'static> SideTable<T> {
    pub(super) const fn new() -> Self {
        Self {
            entries: [const { AtomicPtr::new(ptr::null_mut()) }; CAPACITY],
            length: AtomicU32::new(0),
        }
    }

    /// The new entry's index, or `None` if the table is full.
    pub(super) fn push(&self, value: &'static T) -> Option<u32> {
        let index = self.length.fetch_add(1, Ordering::Relaxed);
        self.fill(index, value).map(|()| index)
    }

    #[inline]
    pub(super) fn get(&self, index: u32) -> Option<&'static T> {
        // SAFETY: an entry is null, or a shared reference that lives for ever.
        unsafe { self.entries.get(index as usize)?.load(Ordering::Acquire).as_ref() }
    }

    pub(super) fn len(&self) -> u32 {
        self.length.load(Ordering::Relaxed)
    }

    /// Keeps so many entries of an empty table for [`Self::fill`].
    pub(super) fn set_aside(&self, count: u32) {
        self.length.store(count, Ordering::Relaxed);
    }

    pub(super) fn fill(&self, index: u32, value: &'static T) -> Option<()> {
        self.entries.get(index as usize)?.store(ptr::from_ref(value).cast_mut(), Ordering::Release);
        Some(())
    }
}

/// An object with its identity hash.
pub(super) type Identity = (i32, Global);

/// A map from objects, which have no field for the VM's use, by their identity.
pub(super) struct ObjectTable<T>(Mutex<FxHashMap<i32, Vec<(Global, T)>>>);

impl<T: Copy> ObjectTable<T> {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    /// Each value, with the hash and the object that lead to it.
    pub(super) fn entries(&self) -> Vec<(Identity, T)> {
        let table = self.0.lock().unwrap();
        let entries = table.iter().flat_map(|(&hash, bucket)| {
            bucket.iter().map(move |&(key, value)| ((hash, key), value))
        });
        entries.collect()
    }

    /// Adds one of the [entries](Self::entries) of an earlier run.
    pub(super) fn insert(&self, (hash, key): Identity, value: T) {
        self.0.lock().unwrap().entry(hash).or_default().push((key, value));
    }

    /// `make` must not reach a safepoint.
    pub(super) fn get_or_insert(
        &self,
        thread: &Thread,
        key: Object,
        make: impl FnOnce(Global) -> T,
    ) -> T {
        let hash = identity_hash(thread, key);
        let mut table = self.0.lock().unwrap();
        let bucket = table.entry(hash).or_default();
        if let Some(&(_, value)) = bucket.iter().find(|entry| entry.0.address() == key.address()) {
            return value;
        }
        let key = Global::new(Some(key));
        let value = make(key);
        bucket.push((key, value));
        value
    }
}
