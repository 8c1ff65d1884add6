//! What linked calls lead to.
//!
//! A call keeps the last target that it had to work out. For a receiver of another class it looks
//! in one table that all calls share, so a warm site is not written to and threads do not contend.

use std::hash::BuildHasher;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use rustc_hash::FxBuildHasher;

use super::Program;
use super::frame::Start;
use crate::classes::{Body, Callee};
use crate::execution::code::shortcuts::ShortWay;
use crate::execution::prelude::*;

const BUCKET_BITS: u32 = 14;

/// Chains that only ever grow, at the front.
static BUCKETS: [AtomicPtr<CallTarget>; 1 << BUCKET_BITS] =
    [const { AtomicPtr::new(ptr::null_mut()) }; _];

/// The method that a callee selects for one class of receiver.
///
/// What every call reads lies together at the start.
#[repr(C)]
pub(super) struct CallTarget {
    /// That class's record, or null if the call is not dispatched.
    receiver: Address,
    callee_hash: u32,
    pub(super) method: Method,
    start: OnceLock<Start>,
    callee: Callee,
    next: Option<&'static Self>,
    pub(super) short_way: Option<ShortWay>,
}

impl CallTarget {
    pub(super) fn get(callee: Callee, receiver: Address, method: Method) -> &'static Self {
        let (callee_hash, start) = (FxBuildHasher.hash_one(callee) as u32, OnceLock::new());
        let mut target =
            Self { receiver, callee_hash, method, start, callee, next: None, short_way: None };
        target.sibling(receiver).unwrap_or_else(|| {
            if matches!(method.body(), Body::Builtin(_) | Body::Jni) {
                target.short_way = ShortWay::of(method);
            }
            let bucket = target.bucket(receiver);
            target.next = first(bucket);
            let target = Box::leak(Box::new(target));
            // If threads race, an entry is lost, and is made again when it is missed.
            bucket.store(ptr::from_mut(target), Ordering::Release);
            target
        })
    }

    /// The target for a receiver whose class has this record, if any call has found it before.
    #[inline(always)]
    pub(super) fn select(&'static self, receiver: Address) -> Option<&'static Self> {
        if self.receiver == receiver { Some(self) } else { self.sibling(receiver) }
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

    fn sibling(&self, receiver: Address) -> Option<&'static Self> {
        std::iter::successors(first(self.bucket(receiver)), |target| target.next)
            .find(|target| target.receiver == receiver && target.callee == self.callee)
    }

    fn bucket(&self, receiver: Address) -> &'static AtomicPtr<Self> {
        const GOLDEN_RATIO: u32 = 0x9e37_79b9;
        let hash = (self.callee_hash ^ receiver.0).wrapping_mul(GOLDEN_RATIO);
        &BUCKETS[(hash >> (u32::BITS - BUCKET_BITS)) as usize]
    }
}

fn first(bucket: &AtomicPtr<CallTarget>) -> Option<&'static CallTarget> {
    // SAFETY: a bucket is null, or holds a target that is never changed or freed.
    unsafe { bucket.load(Ordering::Acquire).as_ref() }
}
