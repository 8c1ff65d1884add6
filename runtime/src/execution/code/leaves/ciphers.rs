//! AES in the JDK's modes. Each works on its target in place, once the source has been copied there.

use aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use aes::{Aes128Dec, Aes128Enc, Aes192Dec, Aes192Enc, Aes256Dec, Aes256Enc, Block};

use super::{Ref, Start, ends, first_mut, instance, span, units, view_mut};
use crate::classes::jdk::KnownField;
use crate::classes::jdk::crypto::*;
use crate::execution::prelude::*;

const SIZE: usize = size_of::<Block>();
/// So many blocks go through the cipher at once. It is a multiple of what each processor likes.
const BATCH: usize = 120;

#[derive(Clone, Copy)]
pub(super) enum Way {
    Encrypt,
    Decrypt,
}

type Cipher<'c> = &'c dyn Fn(&mut [[u8; SIZE]]);

/// Gives `work` the mode's cipher and the target, which by then holds the source's bytes.
fn transform(
    way: Way,
    mode: RawRef<'_>,
    (source, target, count): (Start, Start, i32),
    work: &mut dyn FnMut(Cipher<'_>, &mut [u8]),
) -> Option<i32> {
    let cipher = instance(MODE_CIPHER.place(mode).reference(), &AES)?;
    // For less, the JDK is done before the key has been expanded.
    let key = units::<u8>(AES_KEY.place(cipher).reference()).filter(|_| count > SIZE as i32)?;
    let mut run = |cipher: Cipher<'_>| copy(source, target, count).map(|bytes| work(cipher, bytes));
    macro_rules! with {
        ($cipher:ident.$verb:ident) => {{
            let cipher = $cipher::new_from_slice(key).ok()?;
            run(&|blocks| cipher.$verb(Block::cast_slice_from_core_mut(blocks)))
        }};
    }
    match (way, key.len()) {
        (Way::Encrypt, 16) => with!(Aes128Enc.encrypt_blocks),
        (Way::Encrypt, 24) => with!(Aes192Enc.encrypt_blocks),
        (Way::Encrypt, _) => with!(Aes256Enc.encrypt_blocks),
        (Way::Decrypt, 16) => with!(Aes128Dec.decrypt_blocks),
        (Way::Decrypt, 24) => with!(Aes192Dec.decrypt_blocks),
        (Way::Decrypt, _) => with!(Aes256Dec.decrypt_blocks),
    }
    .map(|()| count)
}

/// Returns the copy. It declines where the JDK's loop would read what it has written.
fn copy<'a>(source: Start<'a>, target: Start<'a>, count: i32) -> Option<&'a mut [u8]> {
    if source.0 != target.0 {
        let (source, target) = ends::<u8, u8>(source, target, count)?;
        target.copy_from_slice(source);
        return Some(target);
    }
    let (all, from, to) =
        (view_mut(target.0?, Storage::Byte), span(source.1, count), span(target.1, count));
    all.get(from.clone()).and(all.get(to.clone()))?;
    (to.start <= from.start || to.start >= from.end).then(|| {
        all.copy_within(from, to.start);
        &mut all[to]
    })
}

fn xor(bytes: &mut [u8], pad: &[u8]) {
    bytes.iter_mut().zip(pad).for_each(|(byte, pad)| *byte ^= pad);
}

fn block_of<'a>(mode: RawRef<'a>, field: &KnownField) -> Option<&'a mut [u8; SIZE]> {
    first_mut(field.place(mode).reference(), Storage::Byte)
}

fn whole_blocks(count: i32) -> Option<i32> {
    (count % SIZE as i32 == 0).then_some(count)
}

pub(super) fn counter(mode: Ref, source: Start, target: Start, count: i32) -> Option<i32> {
    let mode = instance(mode, &MODE)?;
    let (counter, pad) = (block_of(mode, &CTR_COUNTER)?, block_of(mode, &CTR_PAD)?);
    let spare = SIZE.checked_sub(CTR_USED.place(mode).word() as usize)?;
    transform(Way::Encrypt, mode, (source, target, count), &mut |cipher, bytes| {
        let (start, rest) = bytes.split_at_mut(spare);
        xor(start, &pad[SIZE - spare..]);
        let (mut next, mut pads) = (u128::from_be_bytes(*counter), [[0; SIZE]; BATCH]);
        for batch in rest.chunks_mut(BATCH * SIZE) {
            let pads = &mut pads[..batch.len().div_ceil(SIZE)];
            for pad in &mut *pads {
                (*pad, next) = (next.to_be_bytes(), next.wrapping_add(1));
            }
            cipher(pads);
            xor(batch, pads.as_flattened());
            *pad = pads[pads.len() - 1];
        }
        *counter = next.to_be_bytes();
        CTR_USED.place(mode).set((((rest.len() - 1) % SIZE + 1) as i32).into());
    })
}

pub(super) fn chain(mode: Ref, source: Start, target: Start, count: i32) -> Option<i32> {
    let mode = instance(mode, &MODE)?;
    let last = block_of(mode, &CBC_LAST)?;
    transform(Way::Encrypt, mode, (source, target, whole_blocks(count)?), &mut |cipher, bytes| {
        for block in bytes.as_chunks_mut().0 {
            xor(last, block);
            cipher(std::slice::from_mut(last));
            *block = *last;
        }
    })
}

pub(super) fn unchain(mode: Ref, source: Start, target: Start, count: i32) -> Option<i32> {
    let mode = instance(mode, &MODE)?;
    let last = block_of(mode, &CBC_LAST)?;
    transform(Way::Decrypt, mode, (source, target, whole_blocks(count)?), &mut |cipher, bytes| {
        let mut before = [[0; SIZE]; BATCH + 1];
        for batch in bytes.as_chunks_mut().0.chunks_mut(BATCH) {
            before[0] = *last;
            before[1..=batch.len()].copy_from_slice(batch);
            cipher(batch);
            xor(batch.as_flattened_mut(), before.as_flattened());
            *last = before[batch.len()];
        }
    })
}

pub(super) fn code_book(
    way: Way,
    mode: Ref,
    source: Start,
    target: Start,
    count: i32,
) -> Option<i32> {
    let ends = (source, target, whole_blocks(count)?);
    transform(way, instance(mode, &MODE)?, ends, &mut |cipher, bytes| {
        cipher(bytes.as_chunks_mut().0)
    })
}
