//! Agents that are written in Java (`docs/agents.md`).
//!
//! On HotSpot, the JDK's `libinstrument.so` serves them through JVMTI. Here its natives are built in:
//! this module [starts](start) agents, shows them classes to [`transform`], and lets them [`redefine`]
//! others. Tools [`attach`] them to a running program.

pub(crate) mod attach;
mod redefine;
mod start;
mod transform;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, RwLock};

pub(crate) use redefine::{redefine, retransform};
pub(crate) use start::{Failure, Occasion, append_to_class_path, start, start_named};
pub(crate) use transform::{Subject, define_parsed, transform};

use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::prelude::*;

state! {
    mod attach;

    /// In the order in which they were started. The JDK knows each by its index.
    all: RwLock<Vec<&'static Agent>> = RwLock::new(Vec::new()),
    /// Whether any has ever had a transformer.
    are_transforming: AtomicBool = AtomicBool::new(false),
}

pub(crate) struct Agent {
    pub(crate) jar: PathBuf,
    instrumentation: Global,
    pub(crate) can_retransform: bool,
    /// Its transformers that cannot retransform, and those that can.
    transformers: [Transformers; 2],
}

#[derive(Default)]
struct Transformers {
    exist: AtomicBool,
    /// What they put before the names of the native methods that they wrap.
    prefixes: Mutex<Vec<Vec<u8>>>,
}

fn all() -> Vec<&'static Agent> {
    LIBRARY.agents.all.read().unwrap().clone()
}

#[inline]
pub(crate) fn are_transforming() -> bool {
    LIBRARY.agents.are_transforming.load(Ordering::Acquire)
}

impl Agent {
    pub(crate) fn at(index: i64) -> &'static Self {
        LIBRARY.agents.all.read().unwrap()[index as usize]
    }

    pub(crate) fn note_transformers(&self, can_retransform: bool, exist: bool) {
        self.transformers[usize::from(can_retransform)].exist.store(exist, Ordering::Release);
        LIBRARY.agents.are_transforming.fetch_or(exist, Ordering::Release);
    }

    pub(crate) fn set_prefixes(&self, can_retransform: bool, prefixes: Vec<Vec<u8>>) {
        *self.transformers[usize::from(can_retransform)].prefixes.lock().unwrap() = prefixes;
    }
}

/// The name that a native method had before agents wrapped it.
pub(crate) fn unprefixed(mut name: Mutf8<'_>) -> Mutf8<'_> {
    for transformers in all().iter().flat_map(|agent| &agent.transformers).rev() {
        for prefix in transformers.prefixes.lock().unwrap().iter().rev() {
            name = name.0.strip_prefix(&prefix[..]).map_or(name, Mutf8);
        }
    }
    name
}
