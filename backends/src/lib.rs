//! Turns IR into machine code and its tables, in one of two tiers.
//!
//! The baseline tier takes IR over registers straight to Cranelift's assemblers. The optimising tier
//! takes SSA through all of Cranelift. `docs/abi.md` describes the code that comes out of both.
//!
//! This crate is internal to oatmill and makes no promise of stability.

#![forbid(unsafe_code)]

mod abi;
mod backend;
mod baseline;
mod emitter;
mod entry_check;
pub mod foreign;
mod generated;
mod jumps;
mod late;
mod listing;
mod machine;
mod optimizing;
mod package;
mod stages;
mod target;
mod trap_codes;
mod trivial;

pub use abi::runs_once;
pub use backend::{Backend, Settings};
pub use listing::{FrameUse, ListedBlock, ListedInst, Listing, Maker, Part};
pub use target::{Cpu, Target};
pub use trivial::Trivial;

/// Why there is no code.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The name is no instruction set or triple of ours.
    #[error("{0:?} is not a target; the targets are x86_64, aarch64, riscv64 and s390x, on Linux")]
    UnknownTarget(String),
    /// This machine's processor was asked for, but the target is another.
    #[error("this machine's CPU is no {0}, so only the baseline CPU can be compiled for")]
    ForeignCpu(oatmill_model::Isa),
    /// Cranelift refused what it was given, which is a fault of ours.
    #[error("Cranelift: {0}")]
    Cranelift(String),
}
