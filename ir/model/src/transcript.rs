//! A value's content as bytes, by way of its [`Hash`].

use std::hash::{Hash, Hasher};

/// Appends all that `value` would give a hasher. If its `Hash` covers all of it, as a derived one
/// does, only equal values have equal bytes. They are also far quicker to hash in one piece.
pub fn transcribe(value: impl Hash, bytes: &mut Vec<u8>) {
    value.hash(&mut Transcript(bytes));
}

struct Transcript<'b>(&'b mut Vec<u8>);

impl Hasher for Transcript<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a `Hash` only writes")
    }
}
