//! What code takes for granted, and the frames in which the interpreter goes on if that is wrong.
//!
//! Code tests a fact where it comes to rely on it, and nowhere else. So only those places need a
//! frame state, and every other instruction is as free to move as in code that assumes nothing.

use oatmill_model::{ClassName, Fact, Storage};
use serde::{Deserialize, Serialize};

/// The operand of `assume`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the types explain the fields")]
pub struct Assumption<'a> {
    pub fact: Fact<'a>,
    pub state: FrameState<'a>,
}

/// The interpreter's frames, outermost first, and then the objects that only they still need.
///
/// The instruction's position tells whose frames they are. Its arguments go, in order, to the
/// registers and slots whose source is [`Source::Argument`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameState<'a>(pub &'a [StateItem<'a>]);

impl<'a> FrameState<'a> {
    /// The item that starts its innermost frame.
    pub fn point(self) -> StateItem<'a> {
        *self.0.iter().rfind(|item| item.starts_frame()).expect("a state has a frame")
    }
}

/// One item of a [`FrameState`]. Instructions, blocks and registers are numbered as the front end built them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StateItem<'a, S = Source> {
    /// Starts a frame that is about to run this instruction or, unless it is the innermost, is in
    /// the midst of this call.
    At(u32),
    /// Starts a frame that has just run this instruction.
    After(u32),
    /// One of the frame's live registers.
    Register(u32, S),
    /// Starts an object that was never allocated.
    Object {
        /// That of an array is its own.
        #[serde(borrow)]
        class: ClassName<'a>,
        /// That of an array.
        length: Option<u32>,
        /// How often the thread has entered its monitor.
        locks: u8,
    },
    /// One of the object's fields by its offset, or of its elements by its index.
    Slot(u32, Storage, S),
    /// Starts a frame that is about to run this block.
    Enters(u32),
    /// Starts an object that `valueOf` of this class was never asked for. One slot follows.
    Box(#[serde(borrow)] ClassName<'a>),
}

/// What a register or a slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// The instruction's next argument.
    Argument,
    /// The state's object with this index.
    Object(u32),
}

impl<S> StateItem<'_, S> {
    /// Whether it is the first item of a frame.
    pub fn starts_frame(&self) -> bool {
        matches!(self, Self::At(_) | Self::After(_) | Self::Enters(_))
    }

    /// Whether it is the first item of an object.
    pub fn starts_object(&self) -> bool {
        matches!(self, Self::Object { .. } | Self::Box(_))
    }
}

impl<'a> StateItem<'a> {
    /// The same with another account of what it holds.
    pub fn map<S>(self, change: impl FnOnce(Source) -> S) -> StateItem<'a, S> {
        match self {
            Self::At(inst) => StateItem::At(inst),
            Self::After(inst) => StateItem::After(inst),
            Self::Enters(block) => StateItem::Enters(block),
            Self::Box(class) => StateItem::Box(class),
            Self::Register(register, source) => StateItem::Register(register, change(source)),
            Self::Object { class, length, locks } => StateItem::Object { class, length, locks },
            Self::Slot(key, storage, source) => StateItem::Slot(key, storage, change(source)),
        }
    }

    /// What it holds, if it is a register or a slot.
    pub fn source_mut(&mut self) -> Option<&mut Source> {
        match self {
            Self::Register(_, source) | Self::Slot(_, _, source) => Some(source),
            _ => None,
        }
    }

    /// Whether one of the instruction's arguments goes to it.
    pub fn takes_argument(mut self) -> bool {
        self.source_mut().is_some_and(|source| *source == Source::Argument)
    }
}

/// The operand of `checkpoint`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Checkpoint<'a> {
    /// That just before a call. It has no objects.
    pub state: FrameState<'a>,
    /// How many registers at its end only the call itself reads.
    pub passed: u32,
}
