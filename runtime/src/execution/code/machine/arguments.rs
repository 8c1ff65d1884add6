//! Where a method's arguments are passed. Under Cranelift's `Tail`, both hosts have as many registers
//! for them.

use super::host::{Registers, call_in, rejoin};
use crate::execution::code::serve::Exit;
use crate::execution::prelude::*;

pub(in crate::execution::code) const INTEGER_ARGS: usize = 6;
pub(in crate::execution::code) const FLOAT_ARGS: usize = 8;

/// Where an argument is passed.
#[derive(Clone, Copy)]
enum Location {
    Integer(usize),
    Float(usize),
    Stack(usize),
}

/// How many places of each sort the arguments so far have taken.
#[derive(Default)]
struct Places {
    integers: usize,
    floats: usize,
    stack: usize,
}

impl Places {
    #[inline]
    fn next(&mut self, kind: Kind) -> Location {
        let take = |count: &mut usize| std::mem::replace(count, *count + 1);
        match kind {
            Kind::Float | Kind::Double if self.floats < FLOAT_ARGS => {
                Location::Float(take(&mut self.floats))
            }
            Kind::Int | Kind::Long | Kind::Ref if self.integers < INTEGER_ARGS => {
                Location::Integer(take(&mut self.integers))
            }
            _ => Location::Stack(take(&mut self.stack)),
        }
    }

    fn stack_words(&self) -> usize {
        self.stack.next_multiple_of(2)
    }
}

/// The words of stack that a callee pops.
pub(super) fn stack_words(kinds: &[Kind]) -> usize {
    let mut places = Places::default();
    if kinds.len() > INTEGER_ARGS {
        kinds.iter().for_each(|&kind| _ = places.next(kind));
    }
    places.stack_words()
}

impl Registers {
    /// The arguments of the call that led here, directly or through an entry check.
    pub(in crate::execution::code) fn args(
        &mut self,
        kinds: impl Iterator<Item = Kind>,
        is_entering: bool,
    ) -> impl Iterator<Item = (Kind, &mut u64)> {
        let [integers, floats, stack] = self.first_args(is_entering);
        let mut places = Places::default();
        kinds.map(move |kind| {
            let word = match places.next(kind) {
                Location::Integer(index) => integers.wrapping_add(index),
                Location::Float(index) => floats.wrapping_add(index),
                Location::Stack(index) => stack.wrapping_add(index),
            };
            // SAFETY: each location comes once, and the caller put an argument there.
            (kind, unsafe { &mut *word })
        })
    }
}

/// A call from Rust. The results come back in the first integer and the first float.
#[repr(C)]
pub(super) struct Outgoing {
    pub(super) integers: [u64; INTEGER_ARGS],
    pub(super) floats: [u64; FLOAT_ARGS],
    pub(super) stack: *const u64,
    pub(super) stack_words: usize,
    pub(super) entry: u64,
}

/// An exception is left pending, and the result then means nothing.
///
/// # Safety
///
/// The code takes these kinds, the words have them, and no safepoint has come since they were taken.
#[inline]
pub(in crate::execution::code) unsafe fn call(
    thread: &Thread,
    entry: CodeAddress,
    kinds: &[Kind],
    args: &[u64],
    result: Option<Kind>,
) -> u64 {
    let mut call = Outgoing {
        integers: [0; _],
        floats: [0; _],
        stack: std::ptr::null(),
        stack_words: 0,
        entry: entry.bits().into(),
    };
    let words = kinds.iter().zip(args).map(|(&kind, &arg)| (kind, clean(kind, arg)));
    if kinds.len() <= INTEGER_ARGS && !kinds.iter().any(|kind| kind.is_floating()) {
        call.integers.iter_mut().zip(words).for_each(|(register, (_, word))| *register = word);
        call_in(thread, &mut call);
    } else {
        call_with_any(thread, &mut call, words);
    }
    call.result(result)
}

/// Says how frames go on that have been put back on the stack.
pub(in crate::execution::code) type Service<'a> = &'a mut dyn FnMut(&mut Registers) -> Exit;

/// Like [`call`], for frames that have been taken off a stack while they were calling out.
///
/// # Safety
///
/// The words are all that lay from that call's [`Registers`] up to Rust's call in, but for the first
/// `skipped`, and `service` makes them fit their new place.
pub(in crate::execution::code) unsafe fn call_again(
    thread: &Thread,
    (skipped, words): (usize, &[u64]),
    mut service: Service<'_>,
    result: Option<Kind>,
) -> u64 {
    let mut call = Outgoing {
        integers: [0; _],
        floats: [0; _],
        stack: words.as_ptr(),
        stack_words: words.len(),
        entry: (rejoin as *const ()).expose_provenance() as u64,
    };
    call.integers[0] = (&raw mut service).expose_provenance() as u64;
    call.integers[1] = 8 * skipped as u64;
    call_in(thread, &mut call);
    call.result(result)
}

impl Outgoing {
    #[inline]
    fn result(&self, kind: Option<Kind>) -> u64 {
        let kind = kind.unwrap_or(Kind::Int);
        clean(kind, if kind.is_floating() { self.floats[0] } else { self.integers[0] })
    }
}

#[inline(never)]
fn call_with_any(thread: &Thread, call: &mut Outgoing, words: impl Iterator<Item = (Kind, u64)>) {
    let (mut places, mut stack) = (Places::default(), Vec::new());
    for (kind, word) in words {
        match places.next(kind) {
            Location::Integer(index) => call.integers[index] = word,
            Location::Float(index) => call.floats[index] = word,
            Location::Stack(_) => stack.push(word),
        }
    }
    stack.resize(places.stack_words(), 0);
    (call.stack, call.stack_words) = (stack.as_ptr(), stack.len());
    call_in(thread, call);
}

/// Clears the high half of a word that holds only 32 bits.
#[inline]
pub(in crate::execution::code) fn clean(kind: Kind, word: u64) -> u64 {
    if kind.is_wide() { word } else { (word as u32).into() }
}
