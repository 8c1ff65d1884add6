//! What each thread has of its own: its part in the heap, a stack, and its state.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, AtomicU64, Ordering};

use oatmill_model::layout::ThreadRecord;

use super::locals::Locals;
use super::lock_word::LockWord;
use super::orders::Orders;
use super::signals::Mask;
use super::stacks::LentStack;
use super::statistics::Statistics;
use super::{Failure, UPCALLS, stacks};
use crate::ground::Annex;
use crate::ground::state;
use crate::threads::THREADS;
use crate::threads::prelude::*;

state! {
    count: AtomicU64 = AtomicU64::new(0),
}

/// An attached thread, as it sees itself while it is running.
///
/// It is neither `Sync` nor `Send`. Another thread sees only its [`Peer`], unless it has
/// [stopped](super::Stopped) the world.
#[repr(C)]
pub(crate) struct Thread {
    /// It comes first, so that compiled code finds its record.
    mutator: Mutator,
    /// The stack limit, which the record's is too while there is no request.
    stack_limit: Cell<usize>,
    /// The innermost link of its Java frames, which the execution floor keeps, or null.
    pub(crate) top: Cell<*const ()>,
    /// It names the thread in alarms and in its own locks, and is used again after the thread's end.
    pub(crate) number: u32,
    pub(super) is_running: AtomicBool,
    pub(super) keeps_process_alive: Cell<bool>,

    /// How many locks the current owner has entered and not left. The stubs for locking count too.
    pub(crate) held_locks: Cell<u32>,
    /// A number for the locks of the next virtual thread that it carries, or zero.
    pub(super) spare_owner: Cell<u32>,
    /// Its innermost continuation, which the execution floor keeps, or null.
    pub(crate) mount: Cell<*const ()>,
    /// The object whose monitor it is waiting for, or null.
    pub(crate) awaited: Root,
    /// Zero until the system's thread has started.
    pub(super) system_id: AtomicI32,
    pub(crate) statistics: Statistics,
    pub(super) orders: Orders,
    /// Where its `java.lang.Thread` says that it has been interrupted.
    pub(super) interrupted_offset: Cell<u32>,
    /// Unlike its locals, another thread may read this.
    pub(crate) annex: Annex<Self>,
    /// How many native methods of the program's own it is in.
    pub(crate) library_calls: AtomicU32,
    /// Whether C has attached it.
    pub(crate) is_foreign: Cell<bool>,
    /// The stack for its calls of Java, if its own is too small, while it is on its own.
    pub(super) lent_stack: Cell<Option<Box<LentStack>>>,
    /// What it gets back when it detaches.
    pub(super) outer_mask: Cell<Option<Mask>>,
    /// An object for each time that C has locked one, and has yet to unlock it.
    pub(super) unscoped_locks: RefCell<VecDeque<Root>>,
    locals: Locals,
}

/// What any thread may see of another that goes on running.
#[derive(Clone, Copy)]
pub(crate) struct Peer<'a> {
    pub(crate) number: u32,
    pub(crate) annex: &'a Annex<Thread>,
    pub(crate) library_calls: &'a AtomicU32,
    pub(super) is_running: &'a AtomicBool,
    pub(super) system_id: &'a AtomicI32,
    requests: &'a AtomicU32,
    stack_limit: &'a AtomicU64,
}

impl Peer<'_> {
    /// Has the thread come to [`Thread::safepoint`] at its next loop or call.
    pub(crate) fn request_safepoint(self) {
        self.requests.store(1, Ordering::SeqCst);
        self.stack_limit.store(u64::MAX, Ordering::SeqCst);
    }

    /// It may have changed by the time that this returns.
    pub(crate) fn is_running(self) -> bool {
        self.is_running.load(Ordering::Relaxed)
    }
}

impl Deref for Thread {
    type Target = Mutator;

    #[inline]
    fn deref(&self) -> &Mutator {
        &self.mutator
    }
}

impl Thread {
    /// A blocked thread that has no stack yet.
    pub(super) fn new(number: u32, record: ThreadRecord) -> Self {
        let lock_id = LockWord::Thin { owner: number, reentries: 0 }.bits();
        // SAFETY: `update_roots` shows it.
        let awaited = unsafe { Root::new(CompressedRef::NULL) };
        Self {
            mutator: Mutator::new(
                ThreadRecord { lock_id, ..record },
                THREADS.thread.count.fetch_add(1, Ordering::Relaxed),
            ),
            stack_limit: Cell::new(0),
            top: Cell::new(std::ptr::null()),
            number,
            is_running: AtomicBool::new(false),
            keeps_process_alive: Cell::new(false),
            held_locks: Cell::new(0),
            spare_owner: Cell::new(0),
            mount: Cell::new(std::ptr::null()),
            awaited,
            system_id: AtomicI32::new(0),
            statistics: Statistics::default(),
            orders: Orders::default(),
            interrupted_offset: Cell::new(0),
            annex: Annex::new(),
            library_calls: AtomicU32::new(0),
            is_foreign: Cell::new(false),
            lent_stack: Cell::new(None),
            outer_mask: Cell::new(None),
            unscoped_locks: RefCell::default(),
            locals: Locals::default(),
        }
    }

    /// The calling thread's one value of this type, which lasts until it detaches.
    #[inline]
    pub(crate) fn local<T: Any + Default>(&self) -> &T {
        self.locals.get()
    }

    /// The part of it that is `Sync`.
    #[inline]
    pub(crate) fn peer(&self) -> Peer<'_> {
        Peer {
            number: self.number,
            annex: &self.annex,
            library_calls: &self.library_calls,
            is_running: &self.is_running,
            system_id: &self.system_id,
            requests: self.requests(),
            stack_limit: self.stack_limit(),
        }
    }

    /// Releases the handles that `work` makes. They borrow its argument, so none can get out.
    #[inline]
    pub(crate) fn scope<R>(&self, work: impl FnOnce(&Self) -> R + Threadless) -> R {
        let mark = self.handle_mark();
        let result = work(self);
        // SAFETY: see above.
        unsafe { self.release_handles(mark) };
        result
    }

    /// Takes back a request for a safepoint. Only the thread itself may, and before it looks
    /// whether it must stop.
    pub(crate) fn clear_request(&self) {
        self.stack_limit().store(self.stack_limit.get() as u64, Ordering::SeqCst);
        self.requests().store(0, Ordering::SeqCst);
    }

    /// Makes `exception` pending.
    pub(crate) fn throw(&self, exception: Object) -> Thrown {
        self.set_exception(exception);
        Thrown
    }

    /// Takes the pending exception, if there is one.
    pub(crate) fn take_exception(&self) -> Option<Object<'_>> {
        // SAFETY: the word is a root.
        unsafe { self.handle_at(self.take_exception_bits()) }
    }

    pub(crate) fn catch(&self, _: Thrown) -> Object<'_> {
        self.take_exception().expect("an exception is pending")
    }

    /// Throws `StackOverflowError` if the stack is at its limit.
    #[inline]
    pub(crate) fn check_stack(&self) -> Result<()> {
        self.check_stack_at(stacks::here())
    }

    #[inline]
    pub(crate) fn check_stack_at(&self, stack_pointer: usize) -> Result<()> {
        if stack_pointer > self.stack_limit.get() { Ok(()) } else { Err(self.throw_overflow()) }
    }

    #[cold]
    fn throw_overflow(&self) -> Thrown {
        // It may be the very call that was to strike a binding from the cache.
        self.scoped_value_cache.set(None);
        self.with_stack_reserve(|| Failure::StackOverflow.throw(self))
    }

    /// Runs `work`, which must not fail for want of stack and needs little, with no limit.
    pub(crate) fn with_stack_reserve<R>(&self, work: impl FnOnce() -> R) -> R {
        let limit = self.stack_limit.get();
        self.move_stack_limit(0);
        let result = work();
        self.move_stack_limit(limit);
        result
    }

    pub(super) fn move_stack_limit(&self, limit: usize) {
        let old = self.stack_limit.replace(limit) as u64;
        // This fails only where a request stands, which must stay.
        _ = self.stack_limit().compare_exchange(
            old,
            limit as u64,
            Ordering::SeqCst,
            Ordering::SeqCst,
        );
    }

    /// Lets `update` replace each reference that the stopped thread holds, null ones too.
    pub(crate) fn update_roots(&self, update: &mut dyn FnMut(&Root)) {
        self.update_own_roots(update);
        update(&self.awaited);
        self.unscoped_locks.borrow().iter().for_each(&mut *update);
        UPCALLS.update_frame_roots(self, update);
    }
}

/// Fails to compile if a type has one of the traits, since two implementations then apply.
macro_rules! assert_lacks {
    ($($ty:ty: $($bound:path),*;)*) => {$($(
        const _: () = {
            trait Ambiguous<Marker> {
                const ITEM: () = ();
            }
            impl<T: ?Sized> Ambiguous<()> for T {}
            impl<T: ?Sized + $bound> Ambiguous<u8> for T {}
            <$ty as Ambiguous<_>>::ITEM
        };
    )*)*};
}

// What the bounds on the closures of `scope`, `without_safepoint` and `blocking` rest on.
assert_lacks! {
    Thread: Send, Sync, Threadless;
    Mutator: Sync, Threadless;
    super::Blocked<'_>: Send, Sync, Threadless;
    super::Stopped<'_>: Send, Sync, Threadless;
    Object<'_>: Send, Sync;
    RawRef<'_>: Send, Sync;
    Place<'_>: Send, Sync;
}
