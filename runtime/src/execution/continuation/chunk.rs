//! Frozen frames, as two plain arrays, so that the collector need know nothing of them.
//!
//! A `long[]` has a [`Summary`], free room, and then each activation's [`Header`] and words, innermost
//! first. An `Object[]` has that array, free room, and then each activation's roots and the anchors of
//! its classes. While the continuation is unmounted, its `StackChunk` has that in place of a parent.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

use oatmill_model::layout::array_data;

use super::Parked;
use crate::classes::instances;
use crate::classes::jdk::continuations::{CHUNK, CHUNK_PARENT, CHUNK_TOP, TAIL};
use crate::classes::jdk::lang::OBJECT;
use crate::execution::code::FrozenFrames;
use crate::execution::interpreter;
use crate::execution::jit::LoopEnd;
use crate::execution::prelude::*;
use crate::execution::stack::{Activation, Running};
use crate::memory::heap;

const WORD: usize = size_of::<u64>();
const SUMMARY_WORDS: u32 = size_of::<Summary>().div_ceil(WORD) as u32;
const HEADER_WORDS: u32 = size_of::<Header>().div_ceil(WORD) as u32;
const REFERENCE: u32 = size_of::<CompressedRef>() as u32;

#[derive(Clone, Copy)]
struct Summary {
    /// Where the innermost activation starts in each array.
    top: Position,
    /// The words of the largest activation that there has been.
    largest: u32,
    parked: Parked,
}

#[derive(Clone, Copy)]
struct Position {
    word: u32,
    root: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) frames: Frames,
    pub(super) words: u32,
    pub(super) roots: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Frames {
    Compiled(FrozenFrames),
    Interpreted,
}

impl Frames {
    /// `activation` has the frames.
    pub(super) fn each_running(&self, activation: Activation, mut visit: impl FnMut(Running)) {
        activation.each_running(&mut visit);
        if let Self::Compiled(frames) = self {
            frames.unseen().map(Running::Jit).into_iter().for_each(visit);
        }
    }
}

impl Header {
    pub(super) fn append_to(self, words: &mut Vec<u64>) {
        let start = words.len();
        words.resize(start + HEADER_WORDS as usize, 0);
        // SAFETY: there is room, and a word is aligned for anything in it.
        unsafe { words[start..].as_mut_ptr().cast::<Self>().write(self) };
    }
}

/// The `Object[]`, or null if nothing has ever been frozen.
pub(super) struct Chunk(Root);

/// Its arrays, until the next safepoint.
#[derive(Clone, Copy)]
struct Arrays<'a> {
    roots: RawRef<'a>,
    words: RawRef<'a>,
}

impl<'a> Arrays<'a> {
    fn word(self, index: u32) -> *mut u64 {
        self.words
            .address()
            .plus(array_data(Storage::Long))
            .pointer::<u64>()
            .wrapping_add(index as usize)
    }

    fn root(self, index: u32) -> WideAddress {
        self.roots.address().plus(array_data(Storage::Ref) + index * REFERENCE)
    }

    fn summary(self) -> &'a Cell<Summary> {
        // SAFETY: `grow` has written one, and only the thread that has mounted it changes it.
        unsafe { &*self.word(0).cast() }
    }

    /// The activation that starts there, unless that is the end.
    fn activation(self, at: Position) -> Option<(Header, &'a [u64], Position)> {
        // SAFETY: a header and its words lie at each position before the end.
        (at.word < self.words.length()).then(|| unsafe {
            let (header, start) =
                (self.word(at.word).cast::<Header>().read(), at.word + HEADER_WORDS);
            let words = std::slice::from_raw_parts(self.word(start), header.words as usize);
            (header, words, Position { word: start + header.words, root: at.root + header.roots })
        })
    }

    /// Gives a copy of the activation at a position its references.
    fn restore_roots(self, activation: Activation, at: Position) {
        let mut next = at.root;
        activation.update_roots(&mut |root| {
            // SAFETY: they were taken in this order, and the collector has kept them up to date.
            root.set_raw(unsafe { RawRef::from_bits(self.root(next).read(0)) });
            next += 1;
        });
    }
}

/// What an unmounted continuation keeps besides its frames.
pub(super) fn parked(continuation: Object) -> Parked {
    Chunk::of(continuation).arrays().map(|it| it.summary().get().parked).unwrap_or_default()
}

impl Chunk {
    /// That of an unmounted continuation, until the next safepoint or while its root is shown.
    pub(super) fn of(continuation: Object) -> Self {
        let roots = continuation.with_raw(|continuation| {
            let tail = TAIL.place(continuation).reference()?;
            CHUNK_PARENT.place(tail).reference().map(RawRef::compressed)
        });
        // SAFETY: see above.
        Self(unsafe { Root::new(roots.unwrap_or_default()) })
    }

    /// The same, and leaves it with an empty one.
    pub(super) fn take(continuation: Object) -> (Self, Parked) {
        let taken = (Self::of(continuation), parked(continuation));
        Self::show(continuation, None);
        taken
    }

    pub(super) fn put_back(self, continuation: Object, parked: Parked) {
        let arrays = self.arrays().expect("it has frames");
        arrays.summary().update(|summary| Summary { parked, ..summary });
        Self::show(continuation, Some(arrays.roots));
    }

    /// The JDK asks for a chunk's parent only if the chunk is empty.
    fn show(continuation: Object, roots: Option<RawRef<'_>>) {
        continuation.with_raw(|continuation| {
            let Some(tail) = TAIL.place(continuation).reference() else { return };
            // SAFETY: the field holds a reference.
            unsafe { CHUNK_PARENT.place(tail).set_word(crate::memory::bits_of(roots).into()) };
            CHUNK_TOP.place(tail).set(Value::Int(roots.is_some().into()));
        });
    }

    pub(super) fn root(&self) -> &Root {
        &self.0
    }

    fn arrays(&self) -> Option<Arrays<'_>> {
        // SAFETY: no user of them reaches a safepoint before it is done with them.
        let roots = unsafe { RawRef::from_bits(self.0.compressed().0) }?;
        // SAFETY: as above, and the first element is the other array.
        let words = unsafe { roots.field(array_data(Storage::Ref), Storage::Ref) }.reference()?;
        Some(Arrays { roots, words })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.arrays().is_none_or(|it| it.summary().get().top.word == it.words.length())
    }

    /// Throws unless each activation of an unmounted continuation has room here.
    pub(super) fn check_stack(thread: &Thread, continuation: Object) -> Result<()> {
        let largest = Self::of(continuation).arrays().map_or(0, |it| it.summary().get().largest);
        thread.check_stack_at((&raw const largest).addr().saturating_sub(largest as usize * WORD))
    }

    /// Whether it can take so many more words and roots.
    pub(super) fn has_room(&self, (words, roots): (usize, usize)) -> bool {
        let top = self.arrays().map(|it| it.summary().get().top);
        top.is_some_and(|top| {
            words <= (top.word - SUMMARY_WORDS) as usize && roots < top.root as usize
        })
    }

    /// Makes that room. The first is exact, since most threads that park do so only in one place.
    pub(super) fn grow(
        &self,
        thread: &Thread,
        continuation: Object,
        (words, roots): (usize, usize),
    ) -> Result<()> {
        let used = self.arrays().map(|it| {
            let top = it.summary().get().top;
            (it.words.length() - top.word, it.roots.length() - top.root)
        });
        let (used_words, used_roots) = used.unwrap_or_default();
        let new_array = |element: Class, first: u32, used: u32, more: usize| {
            let length = first as usize + more + used as usize * 3 / 2;
            instances::new_array(
                thread,
                element.array(thread)?,
                length.try_into().unwrap_or(i32::MAX),
            )
        };
        let new_words =
            new_array(Class::primitive(Some(Storage::Long)), SUMMARY_WORDS, used_words, words)?;
        let new_roots = new_array(OBJECT.load(thread)?, 1, used_roots, roots)?;
        new_roots.set_element(0, Some(new_words));
        if TAIL.get(thread, continuation).object().is_none() {
            TAIL.set(continuation, instances::new_object(thread, CHUNK.load(thread)?)?);
        }
        // SAFETY: no safepoint comes while the new root is used.
        let new = Self(unsafe { Root::new(new_roots.compressed()) });
        let top = Position { word: new_words.length(), root: new_roots.length() };
        let summary = Summary { top, largest: 0, parked: Parked::default() };
        // SAFETY: the new arrays have room for a summary, and for all that the old ones hold.
        unsafe {
            new.arrays().expect("they are there").word(0).cast::<Summary>().write(summary);
            if let Some(old) = self.arrays() {
                let Summary { top, largest, .. } = old.summary().get();
                let words = std::slice::from_raw_parts(old.word(top.word), used_words as usize);
                let roots =
                    std::slice::from_raw_parts(old.root(top.root).pointer(), used_roots as usize);
                new.push(words, roots, largest);
            }
        }
        self.0.set(Some(new_roots));
        Ok(())
    }

    /// # Safety
    ///
    /// These are whole activations, of which none is larger than `largest`, and there is room.
    pub(super) unsafe fn push(&self, words: &[u64], roots: &[CompressedRef], largest: u32) {
        let arrays = self.arrays().expect("there is room");
        let summary = arrays.summary().get();
        let (word, root) =
            (summary.top.word - words.len() as u32, summary.top.root - roots.len() as u32);
        // SAFETY: the caller vouches for it.
        unsafe {
            arrays.word(word).copy_from_nonoverlapping(words.as_ptr(), words.len());
            arrays.root(root).write_slice(roots);
        }
        heap::mark_cards(arrays.root(root), size_of_val(roots) as u64);
        let largest = summary.largest.max(largest);
        arrays.summary().set(Summary { top: Position { word, root }, largest, ..summary });
    }

    /// Takes out the innermost activation, ends its call with `outcome`, and runs it to its end.
    ///
    /// # Safety
    ///
    /// It is not empty, the stack has room, and no safepoint has come since the outcome.
    pub(super) unsafe fn thaw_next(&self, thread: &Thread, outcome: Result<u64>) -> Result<u64> {
        let arrays = self.arrays().expect("it is not empty");
        let at = arrays.summary().get().top;
        let (header, words, top) = arrays.activation(at).expect("it is not empty");
        let restore = |activation| {
            arrays.restore_roots(activation, at);
            // SAFETY: they are elements of the array, which is not to keep their objects alive.
            unsafe {
                arrays
                    .root(at.root)
                    .pointer::<CompressedRef>()
                    .write_bytes(0, header.roots as usize)
            };
            arrays.summary().update(|summary| Summary { top, ..summary });
            header.frames.each_running(activation, |running| {
                if let Running::Jit(code) = running {
                    code.frozen_frames.fetch_sub(1, Ordering::Relaxed);
                }
            });
        };
        // SAFETY: the words are those of the header, and no safepoint comes before `restore`.
        unsafe {
            match header.frames {
                Frames::Interpreted => interpreter::Frames::with_copy(words, |frames| {
                    restore(Activation::Interpreted(frames));
                    interpreter::thaw(thread, frames, outcome)
                }),
                // The outermost may be the code of a loop, which can hand its frame back.
                Frames::Compiled(frames) => {
                    match LoopEnd::of(thread, frames.thaw(thread, words, &restore, outcome)?) {
                        LoopEnd::Return(word) => Ok(word),
                        LoopEnd::HandBack(suspended) => interpreter::resume(thread, &suspended),
                    }
                }
            }
        }
    }

    /// Visits a copy of each activation, innermost first. `visit` must not reach a safepoint.
    pub(super) fn inspect<B>(
        &self,
        mut visit: impl FnMut(Activation) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Some(arrays) = self.arrays() else { return ControlFlow::Continue(()) };
        let mut at = arrays.summary().get().top;
        while let Some((header, words, next)) = arrays.activation(at) {
            let mut look = |activation| {
                arrays.restore_roots(activation, at);
                visit(activation)
            };
            // SAFETY: the words are those of the header.
            unsafe {
                match header.frames {
                    Frames::Compiled(frames) => frames.inspect(words, look)?,
                    Frames::Interpreted => interpreter::Frames::with_copy(words, |frames| {
                        look(Activation::Interpreted(frames))
                    })?,
                }
            }
            at = next;
        }
        ControlFlow::Continue(())
    }
}
