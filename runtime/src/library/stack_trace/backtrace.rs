//! The frames that a throwable remembers.

use super::max_depth;
use crate::classes::instances;
use crate::classes::jdk::lang::OBJECT;
use crate::execution::stack::JavaFrame;
use crate::library::jdk::stack_trace::{THROWABLE_BACKTRACE, THROWABLE_DEPTH};
use crate::library::prelude::*;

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

impl Backtrace {
    /// The current frames, without those that are busy making a throwable of this class.
    pub(crate) fn capture(thread: &Thread, class: Class) -> Self {
        let mut phase = Phase::Filling;
        let frames = CallStack::Current(thread).frames(max_depth(), |method| {
            if let Phase::Listing { .. } = phase {
                return !method.is_left_out();
            }
            let is_own = class.is_subtype_of(method.class());
            phase = match method.reference().name.0 {
                b"fillInStackTrace" if is_own && phase == Phase::Filling => Phase::Filling,
                b"<init>" if is_own => Phase::Constructing,
                _ => Phase::Listing { is_top_hidden: method.is_left_out() },
            };
            phase == Phase::Listing { is_top_hidden: false }
        });
        Self { is_top_hidden: phase == Phase::Listing { is_top_hidden: true }, frames }
    }

    pub(crate) fn store(&self, thread: &Thread, throwable: Object) -> Result<()> {
        let encode = |frame: &JavaFrame| {
            [frame.method.record().bits(), frame.position.unwrap_or(NO_POSITION)]
        };
        let mut words = Vec::with_capacity(1 + 2 * self.frames.len());
        words.push(u32::from(self.is_top_hidden));
        self.frames.iter().for_each(|frame| words.extend(encode(frame)));
        let words = instances::new_primitive_array(thread, Storage::Int, &words)?;
        let groups = self.frames.iter().map(|frame| frame.method.class().group());
        let mut groups = Vec::from_iter(groups.filter(|group| !group.is_permanent()));
        groups.dedup();
        let stored = if groups.is_empty() {
            words
        } else {
            let anchors = groups.into_iter().map(|group| group.anchor(thread));
            let elements = Vec::from_iter([Some(words)].into_iter().chain(anchors));
            instances::new_object_array(thread, OBJECT.load(thread)?, &elements)?
        };
        THROWABLE_BACKTRACE.set(throwable, stored);
        THROWABLE_DEPTH.set(throwable, self.frames.len() as i32);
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
