//! The way from Java objects to the runtime's own data.

use std::sync::Mutex;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::classes::prelude::*;
use crate::threads::identity_hash;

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

    /// Forgets the objects that dying groups own.
    pub(super) fn purge(&self) {
        self.0.lock().unwrap().retain(|_, bucket| {
            bucket.retain(|entry| !entry.0.word().is_dying());
            !bucket.is_empty()
        });
    }

    /// `make` gives a lasting reference to the key, and the value. It must not reach a safepoint.
    pub(super) fn get_or_insert(
        &self,
        thread: &Thread,
        key: Object,
        make: impl FnOnce() -> (Global, T),
    ) -> T {
        let hash = identity_hash(thread, key);
        let mut table = self.0.lock().unwrap();
        let bucket = table.entry(hash).or_default();
        if let Some(&(_, value)) =
            bucket.iter().find(|entry| entry.0.compressed() == key.compressed())
        {
            return value;
        }
        let (key, value) = make();
        bucket.push((key, value));
        value
    }
}
