//! `StackWalker`. A walk copies the frames once, and hands them out in batches.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::ControlFlow;

use super::table::Unused;
use super::{Native, natives};
use crate::execution::stack::JavaFrame;
use crate::library::jdk::stack_trace as jdk;
use crate::library::jdk::stack_trace::{CALLER_SENSITIVE, HAS_CLASS_FRAMES, walk_mode};
use crate::library::prelude::*;
use crate::library::stack_trace::{self, frame_info};

// A mode is a `long` until 25, of which only the low half counts. From 21 on, a walk is also given
// a continuation and its scope. From 25 on, a batch is given the buffer's size for a count.
pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/StackStreamFactory$AbstractStackWalker" {
        "callStackWalk(JIII[Ljava/lang/Object;)Ljava/lang/Object;" =>
            |thread: &'t Thread, this, mode, skipped, count, start, buffer| {
                start_walk(thread, (this, None), skipped, Batch { mode, buffer, start, count })
            },
        "callStackWalk(JILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;\
         II[Ljava/lang/Object;)Ljava/lang/Object;" =>
            |thread: &'t Thread, this, mode, skipped, _: Unused, other, count, start, buffer| {
                start_walk(thread, (this, other), skipped, Batch { mode, buffer, start, count })
            },
        "callStackWalk(IILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;\
         II[Ljava/lang/Object;)Ljava/lang/Object;" =>
            |thread: &'t Thread, this, mode, skipped, _: Unused, other, size: i32, start, buffer| {
                start_walk(thread, (this, other), skipped, Batch { mode, buffer, start, count: size - start })
            },
        "fetchStackFrames(JJII[Ljava/lang/Object;)I" =>
            |thread: &Thread, _: Unused, mode, anchor, count, start, buffer| {
                Ok(start + Batch { mode, buffer, start, count }.fill(thread, anchor)?)
            },
        "fetchStackFrames(IJIII[Ljava/lang/Object;)I" =>
            |thread: &Thread, _: Unused, mode, anchor, _: i32, size: i32, start, buffer| {
                Batch { mode, buffer, start, count: size - start }.fill(thread, anchor)
            },
        "setContinuation" => |thread: &Thread, _: Unused, anchor: i64, _: Unused, next: Option<Object>| {
            let frames = next.map(|next| frames_of(thread, CallStack::Unmounted(next), false));
            thread.local::<Walks>().borrow_mut()[anchor as usize - 1] = frames.unwrap_or_default().into();
            Ok(())
        },
    }
    "java/lang/StackFrameInfo" {
        "expandStackFrameInfo" => frame_info::expand,
    }
    "java/lang/StackTraceElement" {
        "initStackTraceElement" => |thread: &Thread, element, info| {
            stack_trace::fill_element(thread, element, frame_info::load(thread, info)?)
        },
    }
};

/// The frames that each of a thread's walks has left. A walk's anchor is its place here, plus one.
type Walks = RefCell<Vec<VecDeque<JavaFrame>>>;

/// A request for at most `count` frames, which go in the buffer from `start` on.
#[derive(Clone, Copy)]
struct Batch<'t> {
    mode: i32,
    buffer: Object<'t>,
    start: i32,
    count: i32,
}

fn frames_of(thread: &Thread, stack: CallStack, shows_hidden: bool) -> Vec<JavaFrame> {
    let frames = stack.frames(usize::MAX, |method| shows_hidden || !method.is_left_out());
    match stack {
        CallStack::Unmounted(_) => stack_trace::keep_loaded(thread, frames),
        _ => frames,
    }
}

/// It walks the thread's own frames, unless it is given an unmounted continuation.
fn start_walk<'t>(
    thread: &'t Thread,
    (this, continuation): (Object, Option<Object>),
    skipped: i32,
    first: Batch,
) -> Result<Value<'t>> {
    // JDK 21 asks for live frames to report a pinned thread, which must not fail for that.
    let is_report = |it: JavaFrame| match it.method.class().name() == jdk::PINNED_THREAD_PRINTER {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    if first.mode & walk_mode::LIVE_FRAMES != 0 && thread.walk(is_report).is_none() {
        let message = "oatmill has no LiveStackFrame, as its frames keep only the values in use";
        return Err(Exception::UNSUPPORTED_OPERATION.throw(thread, message));
    }
    let shows_hidden =
        first.mode & (walk_mode::SHOW_HIDDEN | walk_mode::CALLER) == walk_mode::SHOW_HIDDEN;
    let (walker, traverser) = (jdk::WALKER.load(thread)?, jdk::TRAVERSER.load(thread)?);
    let stack = continuation.map_or(CallStack::Current(thread), CallStack::Unmounted);
    let frames = frames_of(thread, stack, shows_hidden);
    let is_own = |class: Class| class == walker || class.is_subtype_of(traverser);
    let frames = frames.into_iter().skip_while(|frame| is_own(frame.method.class()));
    let walks = thread.local::<Walks>();
    walks.borrow_mut().push(frames.skip(skipped as usize).collect());
    let anchor = walks.borrow().len() as i64;
    let result = first.fill(thread, anchor).and_then(|filled| {
        let count = if *HAS_CLASS_FRAMES { filled } else { first.count };
        let numbers = [skipped, count, first.start, first.start + filled].map(Value::Int);
        jdk::TRAVERSE.call(thread, &[&[this.into(), anchor.into()], &numbers[..]].concat())
    });
    walks.borrow_mut().pop();
    result
}

impl Batch<'_> {
    /// Takes the next frames of a walk, and returns how many there were.
    fn fill(self, thread: &Thread, anchor: i64) -> Result<i32> {
        let Self { mode, buffer, start, count } = self;
        let walks = thread.local::<Walks>();
        let next = || walks.borrow_mut().get_mut(anchor as usize - 1)?.pop_front();
        let mut filled = 0;
        for frame in std::iter::from_fn(next).take(count as usize) {
            if mode & walk_mode::CALLER != 0
                && filled == 0
                && frame.method.is_marked(CALLER_SENSITIVE)
            {
                let name = frame.method.reference();
                let message = format!(
                    "StackWalker::getCallerClass called from @CallerSensitive {name} method"
                );
                return Err(Exception::UNSUPPORTED_OPERATION.throw(thread, message));
            }
            let place = (buffer, (start + filled).cast_unsigned());
            frame_info::store(thread, place, frame, mode & walk_mode::CLASSES_ONLY != 0)?;
            filled += 1;
        }
        Ok(filled)
    }
}
