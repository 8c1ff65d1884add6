//! Frames, and the words in their registers.

use std::cell::Cell;
use std::mem::{MaybeUninit, offset_of};
use std::ptr::NonNull;

use super::instruction::{Instruction, PASS_ARGUMENTS};
use super::liveness::Liveness;
use super::program::Program;
use super::resume::SPARE_WORDS;
use crate::execution::prelude::*;
use crate::execution::stack::JavaFrame;

/// The start of a frame. The parameters follow it, and then the other registers.
#[repr(C)]
struct Header {
    scratch: u64,
    statics: CompressedRef,
    /// Whether one of its loops has raised an alarm of its method's hotness.
    has_alarmed: bool,
    /// Whether the current instruction is a call whose callee has taken over the arguments.
    is_calling: bool,
    /// How many words follow the header.
    registers: u16,
    program: &'static Program,
    /// The instruction being run. It is up to date only while the runtime or a callee runs.
    current: &'static Instruction,
    caller: Option<Frame>,
}

pub(super) const HEADER_WORDS: usize = size_of::<Header>() / 8;
/// The most that a frame and the arguments of its calls can take.
pub(super) const MAX_EXTENT: usize = (1 << u16::BITS) + HEADER_WORDS + 256 + PASS_ARGUMENTS;
/// What [`Register::STATICS`] holds. Anything but null would do.
pub(super) const STATICS_BASE: CompressedRef = CompressedRef(1);

/// The index of a word in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Register(pub(super) u16);

impl Register {
    /// Stands for an operand or a result that is absent.
    pub(super) const SCRATCH: Self = Self(offset_of!(Header, scratch) as u16 / 8);
    /// Serves as the object of every static field, so that one set of opcodes does for all fields.
    pub(super) const STATICS: Self = Self(offset_of!(Header, statics) as u16 / 8);
}

/// A type that a register can hold.
pub(super) trait Word: Copy {
    fn from_word(word: u64) -> Self;
    fn word(self) -> u64;
}

macro_rules! words {
    ($($ty:ty: |$word:ident| $from:expr, |$value:ident| $into:expr;)*) => {$(
        impl Word for $ty {
            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn word(self) -> u64 {
                let $value = self;
                $into
            }
        }
    )*};
    ($($ty:ty),*) => { words! { $($ty: |word| word as $ty, |value| (value as u32).into();)* } };
}

words!(i8, i16, u16, i32, u32);
words! {
    u64: |word| word, |value| value;
    i64: |word| word.cast_signed(), |value| value.cast_unsigned();
    f32: |word| f32::from_bits(word as u32), |value| value.to_bits().into();
    f64: |word| f64::from_bits(word), |value| value.to_bits();
    CompressedRef: |word| CompressedRef(word as u32), |value| value.0.into();
}

/// What starting a frame needs of its program. A call keeps this at hand, which saves it two
/// misses in the processor's cache.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub(super) program: &'static Program,
    pub(super) first: &'static Instruction,
    extent: u32,
    registers: u16,
}

impl Start {
    #[inline]
    pub(super) fn of(program: &'static Program) -> Self {
        let (extent, registers) = (program.extent as u32, (program.size - HEADER_WORDS) as u16);
        Self { program, first: &program.code[0], extent, registers }
    }
}

/// A running method's frame. It is used only while the method runs, and only with the registers of
/// its program, for which [`Frames`] has made sure of room.
#[derive(Clone, Copy)]
pub(super) struct Frame(NonNull<Header>);

impl Frame {
    #[inline(always)]
    fn word(self, index: usize) -> *mut u64 {
        self.0.as_ptr().cast::<u64>().wrapping_add(index)
    }

    #[inline(always)]
    pub(super) fn get<T: Word>(self, register: Register) -> T {
        // SAFETY: see the type's comment. The front ends let no register be read before it is set.
        T::from_word(unsafe { *self.word(register.0.into()) })
    }

    /// Loads only the low half, of a reference or an index that is to be scaled. The compiler would
    /// otherwise scale the whole word, and then need a mask.
    #[inline(always)]
    pub(super) fn get_low(self, register: Register) -> u32 {
        const { assert!(cfg!(target_endian = "little")) };
        // SAFETY: as for `get`.
        unsafe { *self.word(register.0.into()).cast() }
    }

    #[inline(always)]
    pub(super) fn set(self, register: Register, value: impl Word) {
        // SAFETY: see the type's comment.
        unsafe { *self.word(register.0.into()) = value.word() }
    }

    #[inline(always)]
    pub(super) fn program(self) -> &'static Program {
        // SAFETY: see the type's comment.
        unsafe { (*self.0.as_ptr()).program }
    }

    #[inline(always)]
    pub(super) fn current(self) -> &'static Instruction {
        // SAFETY: see the type's comment.
        unsafe { (*self.0.as_ptr()).current }
    }

    #[inline(always)]
    pub(super) fn set_current(self, instruction: &'static Instruction) {
        let header = self.0.as_ptr();
        // SAFETY: see the type's comment.
        unsafe { ((*header).current, (*header).is_calling) = (instruction, false) }
    }

    /// Makes a call current, whose callee answers for the arguments from now on.
    #[inline(always)]
    pub(super) fn set_calling(self, call: &'static Instruction) {
        let header = self.0.as_ptr();
        // SAFETY: see the type's comment.
        unsafe { ((*header).current, (*header).is_calling) = (call, true) }
    }

    fn is_calling(self) -> bool {
        // SAFETY: see the type's comment.
        unsafe { (*self.0.as_ptr()).is_calling }
    }

    #[inline(always)]
    fn caller(self) -> Option<Self> {
        // SAFETY: see the type's comment.
        unsafe { (*self.0.as_ptr()).caller }
    }

    /// Returns whether it has done so before.
    pub(super) fn note_alarm(self) -> bool {
        // SAFETY: see the type's comment.
        unsafe { std::mem::replace(&mut (*self.0.as_ptr()).has_alarmed, true) }
    }

    /// Where the next frame starts.
    #[inline(always)]
    fn end(self) -> *mut u64 {
        // SAFETY: see the type's comment.
        self.word(HEADER_WORDS + usize::from(unsafe { (*self.0.as_ptr()).registers }))
    }

    /// Copies a call's arguments to where the next frame has its parameters. They are no roots there.
    #[inline(always)]
    pub(super) fn pass(self, call: &Instruction) {
        let mut place = self.end().wrapping_add(HEADER_WORDS);
        call.for_each_argument(|argument| {
            // SAFETY: the program's extent has room for the arguments of any of its calls.
            unsafe { place.write(self.get(argument)) };
            place = place.wrapping_add(1);
        });
    }

    /// The arguments that it has just passed to this callee.
    #[inline(always)]
    pub(super) fn passed<'a>(self, callee: Method) -> &'a [u64] {
        // SAFETY: a call has as many arguments as its callee takes.
        unsafe {
            std::slice::from_raw_parts(self.end().add(HEADER_WORDS), callee.arg_kinds().len())
        }
    }

    /// # Safety
    /// There is room at `place` for the program's extent, and the parameters are there or will be.
    #[inline(always)]
    unsafe fn start(place: *mut u64, start: Start, caller: Option<Self>) -> Self {
        let Start { program, first: current, registers, .. } = start;
        // SAFETY: the caller promises the room.
        unsafe {
            let header = NonNull::new_unchecked(place).cast();
            header.write(Header {
                scratch: 0,
                statics: STATICS_BASE,
                has_alarmed: false,
                is_calling: false,
                registers,
                program,
                current,
                caller,
            });
            Self(header)
        }
    }
}

/// The frames in one buffer, each called by the one before it.
pub(crate) struct Frames {
    top: Cell<Option<Frame>>,
    end: *mut u64,
}

impl Frames {
    /// Starts the first frame. The buffer must outlast the result.
    #[inline]
    pub(super) fn new(
        buffer: &mut [MaybeUninit<u64>],
        program: &'static Program,
        args: &[u64],
    ) -> Self {
        assert!(program.extent <= buffer.len());
        buffer[HEADER_WORDS..][..args.len()].write_copy_of_slice(args);
        let range = buffer.as_mut_ptr_range();
        // SAFETY: the room was checked above.
        let top = unsafe { Frame::start(range.start.cast(), Start::of(program), None) };
        Self { top: Cell::new(Some(top)), end: range.end.cast() }
    }

    /// The words of all the frames, if there are any.
    pub(crate) fn words(&self) -> Option<&[u64]> {
        let (start, end) = (self.iter().last()?.word(0), self.top()?.end());
        // SAFETY: they lie end to end in the buffer. Those that were never set are only copied.
        Some(unsafe { std::slice::from_raw_parts(start, end.offset_from_unsigned(start)) })
    }

    /// Lets `work` have the frames whose [words](Self::words) these are, in a buffer of their own.
    ///
    /// # Safety
    ///
    /// They are such words, and the frames' classes are still loaded.
    pub(crate) unsafe fn with_copy<R>(words: &[u64], work: impl FnOnce(&Self) -> R) -> R {
        let starts = |first: *mut u64| {
            let frame = |place: *mut u64| NonNull::new(place.cast()).map(Frame);
            let end = first.wrapping_add(words.len());
            std::iter::successors(frame(first), move |last| {
                frame(last.end()).filter(|_| last.end() < end)
            })
        };
        let extent = starts(words.as_ptr().cast_mut()).map(|it| it.program().extent).max();
        let mut buffer = Vec::with_capacity(words.len() + extent.unwrap_or(0) + SPARE_WORDS);
        buffer.extend_from_slice(words);
        let (first, mut top) = (buffer.as_mut_ptr(), None);
        for frame in starts(first) {
            // SAFETY: the frame lies in the buffer.
            unsafe { (*frame.0.as_ptr()).caller = top.replace(frame) };
        }
        work(&Self { top: Cell::new(top), end: first.wrapping_add(buffer.capacity()) })
    }

    #[inline(always)]
    pub(super) fn top(&self) -> Option<Frame> {
        self.top.get()
    }

    /// Starts a frame on the arguments that `top` has [passed](Frame::pass), if there is room.
    #[inline(always)]
    pub(super) fn push(&self, top: Frame, start: Start) -> Option<Frame> {
        if top.end().wrapping_add(start.extent as usize) > self.end {
            return None;
        }
        // SAFETY: the room was checked above.
        self.top.set(Some(unsafe { Frame::start(top.end(), start, Some(top)) }));
        self.top()
    }

    /// Ends `top` and returns its caller, unless it is the first.
    #[inline(always)]
    pub(super) fn pop(&self, top: Frame) -> Option<Frame> {
        self.top.set(top.caller());
        self.top()
    }

    /// Undoes [`Self::pop`], after which no frame has been pushed.
    pub(super) fn put_back(&self, top: Frame) {
        self.top.set(Some(top));
    }

    fn iter(&self) -> impl Iterator<Item = Frame> {
        std::iter::successors(self.top(), |frame| frame.caller())
    }

    /// Each frame, innermost first.
    pub(crate) fn describe(&self) -> impl Iterator<Item = JavaFrame> {
        self.iter().map(|frame| {
            let program = frame.program();
            let position = program.origin(frame.current()).position;
            JavaFrame { method: program.method, position: Some(position) }
        })
    }

    pub(crate) fn update_roots(&self, update: &mut dyn FnMut(&Root)) {
        self.update_roots_of(0..usize::MAX, update);
    }

    /// The same for some of the frames, counting from the innermost.
    pub(crate) fn update_roots_of(
        &self,
        depths: std::ops::Range<usize>,
        update: &mut dyn FnMut(&Root),
    ) {
        for frame in self.iter().take(depths.end).skip(depths.start) {
            let program = frame.program();
            let liveness = program.liveness.get_or_init(|| Liveness::of(program));
            let index = program.index_of(frame.current());
            // An argument that the callee drops must not be kept alive from here.
            let is_root = |&it: &_| !frame.is_calling() || liveness.outlasts(program, index, it);
            for register in liveness.before(index).filter(is_root) {
                // SAFETY: a live register for references holds one.
                let root = unsafe { Root::new(frame.get(register)) };
                update(&root);
                frame.set(register, root.compressed());
            }
        }
    }
}
