//! Linking that happens once.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;

use rustc_hash::FxBuildHasher;

use crate::library::prelude::*;

/// What each key has linked to, or the error that it has failed with.
pub(super) struct Outcomes<K, T>(Mutex<HashMap<K, Result<T, Global>, FxBuildHasher>>);

impl<K: Eq + Hash, T: Copy> Outcomes<K, T> {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(HashMap::with_hasher(FxBuildHasher)))
    }

    /// Threads may run `link` at the same time, and all get the outcome of the first to finish.
    /// Of failures, only a `LinkageError` is final (JVMS 5.4.3).
    pub(super) fn settle(
        &self,
        thread: &Thread,
        key: K,
        link: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let known = self.0.lock().unwrap().get(&key).copied();
        let outcome = match known {
            Some(outcome) => outcome,
            None => {
                let outcome = match thread.scope(link).map_err(|thrown| thread.catch(thrown)) {
                    Err(error) if !Exception::LINKAGE.matches(error) => {
                        return Err(thread.throw(error));
                    }
                    outcome => outcome.map_err(|error| Global::new(Some(error))),
                };
                *self.0.lock().unwrap().entry(key).or_insert(outcome)
            }
        };
        outcome.map_err(|error| thread.throw(error.get(thread).expect("an error is not null")))
    }
}
