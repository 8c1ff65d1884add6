//! What a program and its operator can learn of the running VM (`docs/monitoring.md`).
//!
//! The floors below only count and report. All that takes time is done here, and only when it is
//! asked for. The natives that lead here are in `natives/management*.rs`.

pub(crate) mod memory;
pub(crate) mod memory_beans;
pub(crate) mod notifications;
