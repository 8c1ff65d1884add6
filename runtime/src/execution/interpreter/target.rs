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
    callee: CalleeKey,
    pub(super) method: Method,
    /// It is set only if the method had no other body than its bytecode.
    start: OnceLock<Start>,
    pub(super) short_way: Option<ShortWay>,
}

/// A [`Callee`] in one word.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(align(8))]
struct CalleeKey([u32; 2]);

impl CalleeKey {
    fn of(callee: Callee) -> Self {
        // No record has so low an address as these tags.
        Self(match callee {
            Callee::Direct(method) => [0, method.record().bits()],
            Callee::Vtable(index) => [1, index],
            Callee::Interface { interface, method } => {
                [interface.record().bits(), method.record().bits()]
            }
        })
    }
}

impl CallTarget {
    pub(super) fn get(callee: Callee, receiver: RecordAddress, method: Method) -> &'static Self {
        let callee = CalleeKey::of(callee);
        let (callee_hash, start) = (FxBuildHasher.hash_one(callee) as u32, OnceLock::new());
        let mut target = Self { receiver, callee_hash, callee, method, start, short_way: None };
        target.sibling(receiver).unwrap_or_else(|| {
            if matches!(method.body(), Body::Builtin(_) | Body::Jni) {
                target.short_way = ShortWay::of(method);
            }
            TARGETS.insert(callee_hash ^ receiver.bits(), target)
        })
    }

    /// The target for a receiver whose class has this record, if any call has found it before.
    #[inline(always)]
    pub(super) fn select(&'static self, receiver: RecordAddress) -> Option<&'static Self> {
        if self.receiver == receiver { Some(self) } else { self.sibling(receiver) }
    }

    /// How to start a frame of its method, if that is known and the method has never had other code.
    #[inline(always)]
    pub(super) fn plain_start(&self) -> Option<Start> {
        self.start.get().filter(|_| !self.method.has_changed_body()).copied()
    }

    /// How to start one in any case, once the method has been translated.
    #[cold]
    pub(super) fn find_start(&self) -> Option<Start> {
        let start = Start::of(self.method.annex().get::<Program>()?);
        if matches!(self.method.body(), Body::Bytecode) {
            self.start.get_or_init(|| start);
        }
        Some(start)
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
