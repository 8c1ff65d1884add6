//! The signals that no attached thread may block, whatever its parent did.

use crate::ground::state;
use crate::threads::THREADS;
use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU64, Ordering};

state! {
    /// A bit for each, from the first signal up.
    needed: AtomicU64 = AtomicU64::new(0),
}

/// The signals that a thread had blocked.
#[derive(Clone, Copy)]
pub(in crate::threads) struct Mask(libc::sigset_t);

/// Makes it one of them, from the next [`Mask::unblock_needed`] on.
pub(super) fn need(signal: c_int) {
    THREADS.signals.mask.needed.fetch_or(1 << (signal - 1), Ordering::Relaxed);
}

impl Mask {
    /// Returns the calling thread's mask as it was.
    pub(in crate::threads) fn unblock_needed() -> Self {
        let bits = THREADS.signals.mask.needed.load(Ordering::Relaxed);
        let mut needed = MaybeUninit::uninit();
        // SAFETY: each set is filled before it is read, and zeros are one too.
        unsafe {
            let mut old = std::mem::zeroed();
            libc::sigemptyset(needed.as_mut_ptr());
            for signal in (1..=64).filter(|signal| bits >> (signal - 1) & 1 != 0) {
                libc::sigaddset(needed.as_mut_ptr(), signal);
            }
            libc::pthread_sigmask(libc::SIG_UNBLOCK, needed.as_ptr(), &raw mut old);
            Self(old)
        }
    }

    pub(in crate::threads) fn restore(self) {
        // SAFETY: it only reads the set.
        unsafe {
            libc::pthread_sigmask(libc::SIG_SETMASK, &raw const self.0, std::ptr::null_mut())
        };
    }
}
