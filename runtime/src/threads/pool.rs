//! Numbered things that are used again but never freed, so a stale number is safe to look up.

use std::sync::{Mutex, OnceLock};

pub(super) struct Pool<T> {
    /// Bucket `n` holds the numbers from `2^n` up to twice that.
    buckets: [OnceLock<Box<[T]>>; u32::BITS as usize],
    numbers: Mutex<Numbers>,
}

struct Numbers {
    highest: u32,
    free: Vec<u32>,
}

impl<T: Default> Pool<T> {
    pub(super) const fn new() -> Self {
        Self {
            buckets: [const { OnceLock::new() }; _],
            numbers: Mutex::new(Numbers { highest: 0, free: Vec::new() }),
        }
    }

    /// A number that is not in use. It is never zero.
    pub(super) fn claim(&self) -> u32 {
        let mut numbers = self.numbers.lock().unwrap();
        numbers.free.pop().unwrap_or_else(|| {
            numbers.highest += 1;
            numbers.highest
        })
    }

    pub(super) fn release(&self, number: u32) {
        self.numbers.lock().unwrap().free.push(number);
    }

    pub(super) fn get(&self, number: u32) -> &T {
        let bucket = number.ilog2() as usize;
        let size = 1 << bucket;
        let fill = || std::iter::repeat_with(T::default).take(size).collect();
        &self.buckets[bucket].get_or_init(fill)[number as usize - size]
    }
}
