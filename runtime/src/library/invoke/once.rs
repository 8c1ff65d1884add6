//! Linking that happens once.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;

use rustc_hash::FxBuildHasher;

use crate::library::prelude::*;

type Outcome<T> = Result<T, Global>;

/// What each key has linked to, or the error that it has failed with. Each key belongs to a group.
pub(super) struct Outcomes<K, T>(Mutex<HashMap<K, (Group, Outcome<T>), FxBuildHasher>>);

impl<K: Eq + Hash, T: Copy> Outcomes<K, T> {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(HashMap::with_hasher(FxBuildHasher)))
    }

    /// Forgets the keys of dying groups.
    pub(super) fn purge(&self) {
        self.0.lock().unwrap().retain(|_, entry| !entry.0.is_dying());
    }

    /// What a key has linked to, if it has.
    pub(super) fn get(&self, key: &K) -> Option<T> {
        self.0.lock().unwrap().get(key)?.1.ok()
    }

    /// Threads may run `link` at the same time, and all get the outcome of the first to finish.
    /// Of failures, only a `LinkageError` is final (JVMS 5.4.3).
    pub(super) fn settle(
        &self,
        thread: &Thread,
        (group, key): (Group, K),
        link: impl FnOnce(&Thread) -> Result<T> + Threadless,
    ) -> Result<T> {
        let known = self.0.lock().unwrap().get(&key).map(|entry| entry.1);
        let outcome = match known {
            Some(outcome) => outcome,
            None => {
                let outcome = match thread.scope(link).map_err(|thrown| thread.catch(thrown)) {
                    Err(error) if !Exception::LINKAGE.matches(error) => {
                        return Err(thread.throw(error));
                    }
                    outcome => outcome.map_err(|error| group.global(Some(error))),
                };
                self.0.lock().unwrap().entry(key).or_insert((group, outcome)).1
            }
        };
        outcome.map_err(|error| thread.throw(error.get(thread).expect("an error is not null")))
    }
}
