//! What linked calls lead to.
//!
//! A call keeps the last target that it had to work out. For a receiver of another class it looks
//! in one table that all calls share, so a warm site is not written to and threads do not contend.

use std::hash::BuildHasher;

use std::sync::OnceLock;

use rustc_hash::FxBuildHasher;

use super::Program;
use super::frame::Start;
use crate::classes::{Body, Callee};
use crate::execution::code::shortcuts::ShortWay;
use crate::execution::prelude::*;
use crate::ground::Chains;

static TARGETS: Chains<CallTarget, { 1 << 14 }> = Chains::new();

/// The method that a callee selects for one class of receiver.
///
/// What every call reads lies together at the start.
#[repr(C)]
pub(super) struct CallTarget {
    /// That class's record, or null if the call is not dispatched.
    receiver: RecordAddress,
    callee_hash: u32,
    pub(super) method: Method,
    start: OnceLock<Start>,
    /// Whether the method had nothing but bytecode when this was made.
    was_bytecode: bool,
    callee: Callee,
    pub(super) short_way: Option<ShortWay>,
}

impl CallTarget {
    pub(super) fn get(callee: Callee, receiver: RecordAddress, method: Method) -> &'static Self {
        let (callee_hash, start) = (FxBuildHasher.hash_one(callee) as u32, OnceLock::new());
        let (was_bytecode, short_way) = (false, None);
        let mut target =
            Self { receiver, callee_hash, method, start, was_bytecode, callee, short_way };
        target.sibling(receiver).unwrap_or_else(|| {
            match method.body() {
                Body::Bytecode => target.was_bytecode = true,
                Body::Builtin(_) | Body::Jni => target.short_way = ShortWay::of(method),
                _ => {}
            }
            TARGETS.insert(callee_hash ^ receiver.bits(), target)
        })
    }

    /// The target for a receiver whose class has this record, if any call has found it before.
    #[inline(always)]
    pub(super) fn select(&'static self, receiver: RecordAddress) -> Option<&'static Self> {
        if self.receiver == receiver { Some(self) } else { self.sibling(receiver) }
    }

    /// A quick way to tell, of most methods that have nothing but bytecode, that this is so.
    #[inline(always)]
    pub(super) fn is_plain_bytecode(&self) -> bool {
        self.was_bytecode && !self.method.has_changed_body()
    }

    /// How to start a frame of its method, once that has been translated.
    #[inline(always)]
    pub(super) fn start(&self) -> Option<&Start> {
        self.start.get().or_else(|| self.find_start())
    }

    #[cold]
    fn find_start(&self) -> Option<&Start> {
        let program = self.method.annex().get::<Program>()?;
        Some(self.start.get_or_init(|| Start::of(program)))
    }

    fn sibling(&self, receiver: RecordAddress) -> Option<&'static Self> {
        TARGETS.find(self.callee_hash ^ receiver.bits(), |target| {
            target.receiver == receiver && target.callee == self.callee
        })
    }

    pub(super) fn is_dying(&self) -> bool {
        self.receiver.is_dying() || self.method.class().is_dying()
    }
}

/// Frees the dying targets.
///
/// # Safety
///
/// The world is stopped, and no instruction that will run again has one of them.
pub(super) unsafe fn purge() {
    // SAFETY: the caller vouches for it.
    unsafe { TARGETS.retain(|target| !target.is_dying()) };
}
