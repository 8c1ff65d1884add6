//! The frames that a throwable remembers.

use std::ops::ControlFlow::{Break, Continue};

use super::{USUAL_DEPTH, max_depth};
use crate::classes::instances;
use crate::classes::jdk::lang::OBJECT;
use crate::execution::stack::JavaFrame;
use crate::library::jdk::stack_trace::{THROWABLE_BACKTRACE, THROWABLE_DEPTH};
use crate::library::prelude::*;
use crate::memory::Group;

const NO_POSITION: u32 = u32::MAX;

/// It is stored as an `int[]`: the flag, and then a method record and a position for each frame. If
/// any of those methods could be unloaded, that array is the first element of another, whose others
/// are their groups' anchors.
#[derive(Debug, Default)]
pub(crate) struct Backtrace {
    /// Whether the throwable was made in a hidden frame, and so not in the first of `frames`.
    pub(crate) is_top_hidden: bool,
    pub(crate) frames: Vec<JavaFrame>,
}

/// What a walk down the stack of a new throwable has come to.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Filling,
    Constructing,
    Listing { is_top_hidden: bool },
}

impl Phase {
    /// What it is at a frame of this method, on the stack of a throwable of this class.
    #[inline]
    fn at(self, method: Method, class: Class) -> Self {
        if let Self::Listing { .. } = self {
            return self;
        }
        let is_own = |name| method.reference().name == name && class.is_subtype_of(method.class());
        if is_own("<init>") {
            Self::Constructing
        } else if self == Self::Filling && is_own("fillInStackTrace") {
            Self::Filling
        } else {
            Self::Listing { is_top_hidden: method.is_left_out() }
        }
    }
}

impl Backtrace {
    /// Gives a throwable the current frames, without those that are busy making it. Without memory
    /// for them it has none, and is still the one to throw.
    pub(crate) fn fill_in(thread: &Thread, throwable: Object) {
        let (class, limit) = (throwable.class(), max_depth());
        let mut phase = Phase::Filling;
        let (mut words, mut groups) = (Vec::with_capacity(1 + 2 * USUAL_DEPTH), Vec::new());
        words.push(0);
        thread.walk(
            #[inline(always)]
            |JavaFrame { method, position }| {
                phase = phase.at(method, class);
                if matches!(phase, Phase::Listing { .. }) && !method.is_left_out() {
                    words.extend([method.record().bits(), position.unwrap_or(NO_POSITION)]);
                    let group = method.class().group();
                    if !group.is_permanent() && groups.last() != Some(&group) {
                        groups.push(group);
                    }
                }
                if words.len() / 2 < limit { Continue(()) } else { Break(()) }
            },
        );
        words[0] = u32::from(phase == Phase::Listing { is_top_hidden: true });
        if let Err(thrown) = Self::store(thread, throwable, &words, &groups) {
            thread.catch(thrown);
        }
    }

    fn store(thread: &Thread, throwable: Object, words: &[u32], groups: &[Group]) -> Result<()> {
        let depth = words.len() / 2;
        let words = instances::new_primitive_array(thread, Storage::Int, words)?;
        let stored = if groups.is_empty() {
            words
        } else {
            let anchors = groups.iter().map(|group| group.anchor(thread));
            let elements = Vec::from_iter([Some(words)].into_iter().chain(anchors));
            instances::new_object_array(thread, OBJECT.load(thread)?, &elements)?
        };
        THROWABLE_BACKTRACE.set(throwable, stored);
        THROWABLE_DEPTH.set(throwable, depth as i32);
        Ok(())
    }

    /// It is empty if none was stored.
    pub(crate) fn load(thread: &Thread, throwable: Object) -> Self {
        Self::decode(thread, THROWABLE_BACKTRACE.get(thread, throwable).object())
    }

    /// Reads what [`Self::store`] has put in a throwable's field.
    pub(crate) fn decode(thread: &Thread, stored: Option<Object>) -> Self {
        let words = stored.and_then(|it| match it.class().element() {
            Some(Storage::Ref) => it.element(thread, 0),
            _ => Some(it),
        });
        let words = words.map(Object::to_vec::<u32>);
        let Some([flag, frames @ ..]) = words.as_deref() else { return Self::default() };
        let decode = |&[method, position]: &[u32; 2]| JavaFrame {
            // SAFETY: only `store` makes a backtrace.
            method: Method::of_record(unsafe { RecordAddress::from_bits(method) }),
            position: (position != NO_POSITION).then_some(position),
        };
        Self {
            is_top_hidden: *flag != 0,
            frames: frames.as_chunks().0.iter().map(decode).collect(),
        }
    }
}
