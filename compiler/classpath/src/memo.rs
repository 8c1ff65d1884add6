//! Answers that threads share.

use std::hash::Hash;
use std::sync::RwLock;

use rustc_hash::FxHashMap;

/// What a function has answered so far. Threads that race may each compute an answer, so it must
/// depend on the key alone.
#[derive(Debug)]
pub struct Memo<K, V>(RwLock<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Eq + Hash, V: Copy> Memo<K, V> {
    /// The answer for a key. `compute` runs outside the lock, and so may ask for others.
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        const UNPOISONED: &str = "nothing panics under the lock";
        let known = self.0.read().expect(UNPOISONED).get(&key).copied();
        known.unwrap_or_else(|| {
            let value = compute();
            *self.0.write().expect(UNPOISONED).entry(key).or_insert(value)
        })
    }
}
