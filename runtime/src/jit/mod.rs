//! Compiles hot methods while the program runs.
#![allow(dead_code)]

use oatmill_ir::Block;

use crate::config::config;
use crate::prelude::*;

/// The counts of a method's entries and back edges at which something happens.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thresholds {
    /// It gets profiling data.
    pub(crate) warm: u16,
    /// It is [requested](request).
    pub(crate) hot: u16,
    /// A loop that still runs asks for [its own code](loop_code).
    pub(crate) looping: u16,
}

/// There are none if nothing will use a profile.
pub(crate) fn thresholds() -> Option<Thresholds> {
    let is_used = config().jit.is_some() || config().save_profile.is_some();
    let hot = config().jit.and_then(|jit| jit.threshold).unwrap_or(2000);
    is_used.then_some(Thresholds { warm: hot / 4, hot, looping: hot.saturating_mul(2) })
}

pub(crate) fn start() {}

pub(crate) fn finish() {}

/// Asks for a method's code. Once it has that, [`Method::body`] says so. To ask again costs little,
/// and this is no safepoint.
pub(crate) fn request(_method: Method) {}

/// Code that takes over from the interpreter at the start of a loop's header.
pub(crate) struct LoopCode {
    /// The registers that it needs.
    pub(crate) values: Box<[oatmill_ir::Value]>,
}

/// The code for this header, once there is some. The first call asks for it. It takes a lock, and
/// is no safepoint.
pub(crate) fn loop_code(_method: Method, _header: Block) -> Option<&'static LoopCode> {
    None
}

impl LoopCode {
    /// Runs the rest of the method, given a word for each of `values`. It is like
    /// [`crate::call::call_words`], so the interpreter's frame must be gone already.
    pub(crate) fn run(&self, _thread: &Thread, _words: &[u64]) -> Result<u64> {
        unreachable!("none is made")
    }
}
