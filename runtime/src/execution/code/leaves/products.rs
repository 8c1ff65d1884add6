//! `BigInteger`'s products. It has 32-bit digits, the highest first, and these work on limbs of 64
//! bits, the lowest first, which takes a quarter of the multiplications.

use super::{Ref, Start, storage, view, view_mut};
use crate::execution::prelude::*;

fn ints(array: Ref<'_>) -> Ref<'_> {
    array.filter(|_| storage(array) == Some(Storage::Int))
}

/// Converts so many of an array's first digits.
fn load<'l>((array, length): Start, room: &'l mut [u64]) -> Option<&'l [u64]> {
    let digits = view::<u32>(ints(array)?, Storage::Int).get(..length as usize)?;
    let limbs = room.get_mut(..digits.len().div_ceil(2))?;
    for (limb, pair) in limbs.iter_mut().zip(digits.rchunks(2)) {
        *limb = pair.iter().fold(0, |high, &digit| high << 32 | u64::from(digit));
    }
    Some(limbs)
}

fn store(limbs: &[u64], (array, length): Start) -> Option<i32> {
    let digits = view_mut::<u32>(ints(array)?, Storage::Int).get_mut(..length as usize)?;
    let halves = limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]);
    digits.iter_mut().rev().zip(halves).for_each(|(digit, half)| *digit = half);
    Some(0)
}

/// Adds `factor * limbs` to the start of `sum`, and returns what is carried out of that.
#[inline]
fn add_product(sum: &mut [u64], limbs: &[u64], factor: u64) -> u64 {
    sum.iter_mut().zip(limbs).fold(0, |carry, (sum, &limb)| {
        let high;
        (*sum, high) = limb.carrying_mul_add(factor, *sum, carry);
        high
    })
}

/// `product` is all zeros, and has room.
fn long_multiply(left: &[u64], right: &[u64], product: &mut [u64]) {
    for (place, &factor) in left.iter().enumerate() {
        product[place + right.len()] = add_product(&mut product[place..], right, factor);
    }
}

pub(super) fn multiply(left: Start, right: Start, target: Ref) -> Option<i32> {
    /// The JDK's factors are shorter than its threshold for Karatsuba's method, or else lopsided.
    const LIMBS: usize = 64;
    /// With fewer digits, the JDK is done sooner.
    const MIN_DIGITS: i32 = 10;
    let target = (Some(target?), left.1.checked_add(right.1).filter(|&it| it >= MIN_DIGITS)?);
    let ([left_room, right_room], product) = (&mut [[0; LIMBS]; 2], &mut [0; 2 * LIMBS]);
    long_multiply(load(left, left_room)?, load(right, right_room)?, product);
    store(product, target)
}

/// `left * right / R` by the modulus, where R is 2 to the power of all its digits' bits. `inverse`
/// is the negated inverse of the modulus's lowest limb.
pub(super) fn montgomery(numbers: [Ref; 3], length: i32, inverse: u64, target: Ref) -> Option<i32> {
    // Clearing room for the longest modulus would take longer than the work on a short one.
    let within = match length {
        ..=16 => montgomery_within::<8>,
        17..=64 => montgomery_within::<32>,
        _ => montgomery_within::<256>,
    };
    within(numbers, length, inverse, target)
}

fn montgomery_within<const LIMBS: usize>(
    numbers: [Ref; 3],
    length: i32,
    inverse: u64,
    target: Ref,
) -> Option<i32> {
    let [left, right, modulus, sum @ ..] = &mut [[0; LIMBS]; 5];
    let sum = sum.as_flattened_mut();
    let length = Some(length).filter(|length| length % 2 == 0)?;
    let modulus = load((numbers[2], length), modulus)
        .filter(|it| it.first().is_some_and(|low| low % 2 == 1))?;
    long_multiply(load((numbers[0], length), left)?, load((numbers[1], length), right)?, sum);
    let (size, mut overflows) = (modulus.len(), false);
    for place in 0..size {
        let factor = sum[place].wrapping_mul(inverse);
        let carry = add_product(&mut sum[place..], modulus, factor);
        (sum[place + size], overflows) = sum[place + size].carrying_add(carry, overflows);
    }
    let rest = &mut sum[size..2 * size];
    while overflows || rest.iter().rev().ge(modulus.iter().rev()) {
        overflows ^= rest.iter_mut().zip(modulus).fold(false, |borrows, (limb, &less)| {
            let again;
            (*limb, again) = limb.borrowing_sub(less, borrows);
            again
        });
    }
    store(rest, (target, length))
}
