//! What each operation means in the terms of `docs/abi.md`, written once for both tiers.
//!
//! A tier decides where values live and how control flows. Which slot stands for a name, which helper
//! does an operation's work, and what a fast path or a barrier reads and writes is decided here.

mod helpers;
mod literals;
mod sequences;
mod symbols;

pub(crate) use helpers::{Argument, HelperCall};
pub use literals::runs_once;
pub(crate) use literals::{Literals, StringRun};
pub(crate) use sequences::{
    ADDRESS, Doubt, Sequences, has_fast_path, null_shortcut, starts_by_accessing,
};
pub(crate) use symbols::{Callee, Dispatch, Scope};

/// The size of a root in bytes.
pub(crate) const ROOT_SIZE: u32 = 4;
