//! How much stack a thread gets, and where that ends.
//!
//! Interpreted frames are larger than `java`'s, and a program must recurse as deeply as it does
//! there. So a stack is a multiple of the size that was asked for, and a thread that C has made with
//! a small one is lent another for its calls of Java.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::{MmapMut, MmapOptions};

use super::arch;
use crate::ground::config::config;
use crate::ground::limits;
use crate::ground::state;
use crate::memory::PAGE_SIZE;
use crate::threads::THREADS;
use crate::threads::prelude::*;

/// What is kept below a stack's limit, for the runtime and for native code.
const RESERVE: usize = 256 << 10;
/// What `java` gives a thread on Linux.
const DEFAULT_SIZE: usize = 1 << 20;
const MIN_SIZE: usize = 128 << 10;
const SCALE: usize = 8;
const MAX_SCALED_SIZE: usize = 1 << 30;
/// Scaling may take one part in so many of a limited address space. Further threads do without.
const SURPLUS_SHARE: u64 = 16;

state! {
    /// What scaling has added to all the stacks that there are.
    surplus: AtomicUsize = AtomicUsize::new(0),
}

thread_local! {
    /// The lowest address of the [`LentStack`] that the thread is on.
    static LENT_END: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The size of a stack, which counts as taken until this is dropped.
pub(super) struct Allotment {
    pub(super) size: usize,
    surplus: usize,
}

impl Allotment {
    /// That for a Java stack of this size, or of the usual one.
    pub(super) fn new(asked: Option<u64>) -> Self {
        let asked = [asked, config().stack_size()].into_iter().flatten().find(|&size| size > 0);
        let size = asked.map_or(DEFAULT_SIZE, |size| size as usize).max(MIN_SIZE);
        let wanted = size.saturating_mul(SCALE).min(MAX_SCALED_SIZE).saturating_sub(size);
        let most = limits::ADDRESS_SPACE.map_or(usize::MAX, |it| (it / SURPLUS_SHARE) as usize);
        let take = |taken: usize| Some(taken + wanted).filter(|&sum| sum <= most);
        let surplus =
            THREADS.stacks.surplus.try_update(Relaxed, Relaxed, take).map_or(0, |_| wanted);
        Self { size: size.saturating_add(surplus + RESERVE), surplus }
    }
}

impl Drop for Allotment {
    fn drop(&mut self) {
        THREADS.stacks.surplus.fetch_sub(self.surplus, Relaxed);
    }
}

/// A stack for a thread whose own is too small.
pub(super) struct LentStack {
    map: MmapMut,
    _allotment: Allotment,
}

impl LentStack {
    fn new(asked: usize) -> Option<Self> {
        let allotment =
            Some(Allotment::new(Some(asked as u64))).filter(|it| limits::can_spare(it.size))?;
        let guard = PAGE_SIZE as usize;
        let size = allotment.size.next_multiple_of(guard) + guard;
        let mut map = MmapOptions::new().len(size).stack().map_anon().ok()?;
        // SAFETY: the page is ours, and nothing is kept in it.
        let status = unsafe { libc::mprotect(map.as_mut_ptr().cast(), guard, libc::PROT_NONE) };
        (status == 0).then_some(Self { map, _allotment: allotment })
    }

    /// The thread keeps the stack for as long as it is attached afterwards.
    fn run<R>(self: Box<Self>, work: impl FnOnce() -> R) -> R {
        let range = self.map.as_ptr_range();
        LENT_END.set(Some(range.start.addr() + PAGE_SIZE as usize));
        // SAFETY: this call owns the stack, and the thread's limit keeps Java code within it.
        let result = unsafe { arch::on_stack(range.end.expose_provenance(), work) };
        LENT_END.set(None);
        // SAFETY: it touches only the stack, which no stopped world looks at.
        if let Some(thread) = unsafe { Thread::current() } {
            thread.lent_stack.set(Some(self));
        }
        result
    }
}

/// Runs `work`, which attaches a thread that the runtime did not start, on a stack that is large
/// enough. It fails if there is no memory for one.
pub(crate) fn with_enough_stack<R>(work: impl FnOnce() -> R) -> Option<R> {
    match system_end().map_or(0, |end| here().saturating_sub(end)) {
        DEFAULT_SIZE.. => Some(work()),
        room => Some(Box::new(LentStack::new(room)?).run(work)),
    }
}

/// Runs `work` on the stack that was lent to the thread, if there is one and it is not yet on it.
#[inline]
pub(crate) fn on_java_stack<R>(work: impl FnOnce() -> R) -> R {
    // SAFETY: as in `LentStack::run`.
    match unsafe { Thread::current() }.and_then(|thread| thread.lent_stack.take()) {
        Some(stack) => stack.run(work),
        None => work(),
    }
}

/// How far Java's frames may go on the stack that the caller is on.
pub(super) fn limit() -> usize {
    // A thread whose stack is unknown and was lent none is one of ours, and has just begun.
    let end = LENT_END.get().or_else(system_end);
    end.map_or_else(|| here() - MIN_SIZE, |end| end + RESERVE)
}

#[inline]
pub(super) fn here() -> usize {
    let local = 0_u8;
    (&raw const local).addr()
}

/// The lowest address of the calling thread's own stack. To ask takes memory, or even a file.
fn system_end() -> Option<usize> {
    let mut attributes = MaybeUninit::uninit();
    let (mut end, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read only once they have been filled.
    unsafe {
        (libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0).then(|| {
            libc::pthread_attr_getstack(attributes.as_ptr(), &raw mut end, &raw mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            end.addr()
        })
    }
}
