//! A hash table that threads read and add to without a lock.

use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

/// Each of its `N` buckets is a chain that grows at the front. `N` is a power of two.
pub(crate) struct Chains<T, const N: usize>([AtomicPtr<Link<T>>; N]);

#[repr(C)]
struct Link<T> {
    value: T,
    next: AtomicPtr<Self>,
}

impl<T: Sync, const N: usize> Chains<T, N> {
    pub(crate) const fn new() -> Self {
        Self([const { AtomicPtr::new(ptr::null_mut()) }; N])
    }

    #[inline]
    fn bucket(&self, hash: u32) -> &AtomicPtr<Link<T>> {
        const GOLDEN_RATIO: u32 = 0x9e37_79b9;
        &self.0[(hash.wrapping_mul(GOLDEN_RATIO) >> (u32::BITS - N.ilog2())) as usize]
    }

    #[inline]
    pub(crate) fn find(&self, hash: u32, is_meant: impl Fn(&T) -> bool) -> Option<&T> {
        // SAFETY: a link lasts until `retain` drops it.
        let follow = |to: &AtomicPtr<Link<T>>| unsafe { to.load(Ordering::Acquire).as_ref() };
        let links = std::iter::successors(follow(self.bucket(hash)), |link| follow(&link.next));
        links.map(|link| &link.value).find(|value| is_meant(value))
    }

    /// Threads that race may each add a value for one key.
    pub(crate) fn insert(&self, hash: u32, value: T) -> &T {
        let pointer = Box::into_raw(Box::new(Link { value, next: AtomicPtr::default() }));
        // SAFETY: as for `find`.
        let link = unsafe { &*pointer };
        self.bucket(hash).update(Ordering::AcqRel, Ordering::Acquire, |first| {
            link.next.store(first, Ordering::Relaxed);
            pointer
        });
        &link.value
    }

    /// # Safety
    ///
    /// No other thread is in the table, and the values that are dropped will not be used again.
    pub(crate) unsafe fn retain(&self, is_kept: impl Fn(&T) -> bool) {
        for mut place in &self.0 {
            // SAFETY: as for `find`.
            while let Some(link) = unsafe { place.load(Ordering::Relaxed).as_ref() } {
                if is_kept(&link.value) {
                    place = &link.next;
                } else {
                    let dropped = place.swap(link.next.load(Ordering::Relaxed), Ordering::Relaxed);
                    // SAFETY: it is from `insert`, and nothing leads to it any more.
                    drop(unsafe { Box::from_raw(dropped) });
                }
            }
        }
    }
}
