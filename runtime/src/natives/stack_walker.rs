//! `StackWalker`. A walk copies the frames once, and hands them out in batches.

use std::cell::RefCell;
use std::collections::VecDeque;

use super::{Native, natives};
use crate::exception::non_null;
use crate::invoke::member;
use crate::jdk::trace::{self as jdk, CALLER_SENSITIVE, FRAME_MEMBER, FRAME_POSITION, walk_mode};
use crate::prelude::*;
use crate::stack::JavaFrame;
use crate::trace;

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/StackStreamFactory$AbstractStackWalker" {
        "callStackWalk" => start_walk,
        "fetchStackFrames(JJII[Ljava/lang/Object;)I" => fetch,
    }
    "java/lang/StackTraceElement" {
        "initStackTraceElement" => init_element,
    }
};

thread_local! {
    /// The frames that each walk under way has left. A walk's anchor is its place here, plus one.
    static WALKS: RefCell<Vec<VecDeque<JavaFrame>>> = const { RefCell::new(Vec::new()) };
}

fn start_walk(
    thread: &Thread,
    this: Object,
    mode: i64,
    skipped: i32,
    count: i32,
    start: i32,
    buffer: Object,
) -> Result<Value> {
    if mode & walk_mode::LIVE_FRAMES != 0 {
        let message = "oatmill lacks JVM_CallStackWalk for LiveStackFrame";
        return Err(Exception::UNSUPPORTED_OPERATION.throw(thread, message));
    }
    let shows_hidden =
        mode & (walk_mode::SHOW_HIDDEN | walk_mode::CALLER) == walk_mode::SHOW_HIDDEN;
    let (walker, traverser) = (jdk::WALKER.load(thread)?, jdk::TRAVERSER.load(thread)?);
    let frames = thread.frames(usize::MAX, |method| shows_hidden || !method.is_hidden());
    let is_own = |class: Class| class == walker || class.is_subtype_of(traverser);
    let frames = frames.into_iter().skip_while(|frame| is_own(frame.method.class()));
    let anchor = WALKS.with_borrow_mut(|walks| {
        walks.push(frames.skip(skipped as usize).collect());
        walks.len() as i64
    });
    let result = fetch(thread, this, mode, anchor, count, start, buffer).and_then(|end| {
        let args =
            [this.into(), anchor.into(), skipped.into(), count.into(), start.into(), end.into()];
        jdk::TRAVERSE.call(thread, &args)
    });
    WALKS.with_borrow_mut(Vec::pop);
    result
}

/// Fills the buffer from `start` on, and returns where that ended.
fn fetch(
    thread: &Thread,
    _this: Object,
    mode: i64,
    anchor: i64,
    count: i32,
    start: i32,
    buffer: Object,
) -> Result<i32> {
    let next = || WALKS.with_borrow_mut(|walks| walks.get_mut(anchor as usize - 1)?.pop_front());
    let mut end = start;
    for (_, frame) in (0..count).zip(std::iter::from_fn(next)) {
        let method = frame.method;
        if mode & walk_mode::CALLER != 0 && end == start && method.is_marked(CALLER_SENSITIVE) {
            let name = method.reference();
            let message =
                format!("StackWalker::getCallerClass called from @CallerSensitive {name} method");
            return Err(Exception::UNSUPPORTED_OPERATION.throw(thread, message));
        }
        if mode & walk_mode::CLASSES_ONLY != 0 {
            buffer.set_element(end as u32, Some(method.class().mirror(thread)?));
        } else {
            let info = non_null(thread, buffer.element(thread, end as u32))?;
            member::bind_method(thread, member_of(thread, info)?, method)?;
            FRAME_POSITION.set(info, frame.position.unwrap_or(0).cast_signed());
        }
        end += 1;
    }
    Ok(end)
}

fn init_element(thread: &Thread, element: Object, info: Object) -> Result<()> {
    let method = member::method(member_of(thread, info)?.address());
    let position = Some(FRAME_POSITION.get(thread, info).int().cast_unsigned());
    trace::fill_element(thread, element, JavaFrame { method, position })
}

fn member_of(thread: &Thread, info: Object) -> Result<Object> {
    non_null(thread, FRAME_MEMBER.get(thread, info).object())
}
