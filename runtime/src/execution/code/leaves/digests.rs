//! Message digests, GHASH and CRC-32C.

use std::ops::Range;

use ghash::GHash;
use ghash::universal_hash::UniversalHash;

use super::{Ref, Start, first_mut, indices, instance, part, storage, units};
use crate::classes::jdk::crypto::*;
use crate::classes::jdk::{KnownClass, KnownField};
use crate::execution::prelude::*;
use crate::memory::Plain;

/// Takes in each block that starts from `from` up to `last`, and returns where the next would.
pub(super) fn compress(digest: Ref, bytes: Ref, from: i32, last: i32) -> Option<i32> {
    let (bytes, reach) = (units::<u8>(bytes)?.get(from as usize..)?, last.checked_sub(from)?);
    let job = Job { digest, bytes, reach: reach.try_into().ok()? };
    let taken = (job.try_as(&SHA256, &SHA256_STATE, sha2::block_api::compress256))
        .or_else(|| job.try_as(&SHA1, &SHA1_STATE, sha1::block_api::compress))
        .or_else(|| job.try_as(&MD5, &MD5_STATE, md5::block_api::compress))
        .or_else(|| job.try_as(&SHA512, &SHA512_STATE, sha2::block_api::compress512))?;
    Some(from + taken as i32)
}

struct Job<'a> {
    digest: Ref<'a>,
    bytes: &'a [u8],
    /// No block starts further in than this.
    reach: usize,
}

impl Job<'_> {
    /// Returns how many bytes it has taken, if the digest is of this class.
    fn try_as<Word: Plain, const WORDS: usize, const SIZE: usize>(
        &self,
        class: &KnownClass,
        state: &KnownField,
        compress: fn(&mut [Word; WORDS], &[[u8; SIZE]]),
    ) -> Option<usize> {
        let state = state.place(instance(self.digest, class)?).reference();
        let element = storage(state).filter(|it| it.size() as usize == size_of::<Word>())?;
        let blocks = self.bytes.as_chunks().0.get(..=self.reach / SIZE)?;
        compress(first_mut(state, element)?, blocks);
        Some(size_of_val(blocks))
    }
}

/// The state and the key are each two `long`s, the higher first.
pub(super) fn ghash((bytes, from): Start, blocks: i32, state: Ref, key: Ref) -> Option<i32> {
    let joined = |&[high, low]: &[u64; 2]| u128::from(high) << 64 | u128::from(low);
    let bytes = part(units::<u8>(bytes)?, from, blocks.checked_mul(16)?)?;
    let (first, others) = bytes.split_first_chunk()?;
    let mut hash = GHash::new(&joined(first_mut(key, Storage::Long)?).to_be_bytes().into());
    let state = first_mut(state, Storage::Long)?;
    // The crate starts from zero, and would add the state to the first block.
    hash.update(&[(u128::from_be_bytes(*first) ^ joined(state)).to_be_bytes().into()]);
    hash.update_padded(others);
    let sum = u128::from_be_bytes(hash.finalize().into());
    *state = [(sum >> 64) as u64, sum as u64];
    Some(0)
}

/// The JDK keeps the sum inverted.
pub(super) fn crc32c(sum: u32, bytes: Ref, range: Range<i32>) -> Option<i32> {
    Some(!crc32c::crc32c_append(!sum, units(bytes)?.get(indices(range))?).cast_signed())
}
