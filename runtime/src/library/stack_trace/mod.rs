//! What Java code is told of the stack: traces, callers, and why a reference was null.
//!
//! A throwable keeps only an `int[]` of method records and bytecode positions. Names, lines and
//! messages are looked up when they are asked for, which for most exceptions is never.

mod backtrace;
mod element;
pub(crate) mod frame_info;

use std::convert::Infallible;
use std::ops::ControlFlow;

pub(crate) use backtrace::Backtrace;
pub(crate) use element::{elements, fill_element, line};

use crate::classes::instances;
use crate::execution::stack::JavaFrame;
use crate::ground::config::config;
use crate::library::jdk::reflect::{METHOD, METHOD_ACCESSOR};
use crate::library::jdk::stack_trace::LAMBDA_FORM;
use crate::library::prelude::*;

const USUAL_DEPTH: usize = 48;

/// The most frames in a trace.
pub(crate) fn max_depth() -> usize {
    match config().flags.max_stack_trace_depth.get() {
        0 => usize::MAX,
        depth => depth as usize,
    }
}

/// What Java code is shown of a method's frames.
pub(crate) trait Visibility {
    /// Whether stack traces leave it out.
    fn is_left_out(&self) -> bool;

    /// Whether it only passes on a reflective call, and so is never counted as the caller.
    fn is_forwarder(&self) -> bool;
}

impl Visibility for Method {
    fn is_left_out(&self) -> bool {
        self.is_hidden() && !config().flags.show_hidden_frames.get()
    }

    fn is_forwarder(&self) -> bool {
        let class = self.class();
        (METHOD.loaded() == Some(class) && self.declared().name() == "invoke")
            || METHOD_ACCESSOR.loaded().is_some_and(|accessor| class.is_subtype_of(accessor))
            || self.is_hidden() && self.is_marked(LAMBDA_FORM)
    }
}

/// The frames of a thread that Java code is shown.
pub(crate) trait StackTrace {
    /// At most `limit` of the frames that `is_wanted` accepts, innermost first.
    fn frames(&self, limit: usize, is_wanted: impl FnMut(Method) -> bool) -> Vec<JavaFrame>;

    /// The frames that a dump of this thread shows; [`elements`] describes them.
    fn visible_frames(&self) -> Vec<JavaFrame>;
}

impl StackTrace for CallStack<'_> {
    fn frames(&self, limit: usize, mut is_wanted: impl FnMut(Method) -> bool) -> Vec<JavaFrame> {
        let mut frames = Vec::with_capacity(limit.min(USUAL_DEPTH));
        self.walk(
            #[inline(always)]
            |frame| {
                if frames.len() < limit && is_wanted(frame.method) {
                    frames.push(frame);
                }
                if frames.len() < limit {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            },
        );
        frames
    }

    fn visible_frames(&self) -> Vec<JavaFrame> {
        self.frames(max_depth(), |method| !method.is_left_out())
    }
}

/// Keeps the methods of another thread's frames loaded until the caller's scope ends, since that thread
/// goes on and may leave them.
pub(crate) fn keep_loaded(caller: &Thread, frames: Vec<JavaFrame>) -> Vec<JavaFrame> {
    frames.iter().for_each(|frame| _ = frame.method.class().anchor(caller));
    frames
}

/// As in HotSpot the error's constructor is not run, since that would take the stack that is lacking.
pub(crate) fn throw_overflow(thread: &Thread) -> Thrown {
    let throw = |thread: &Thread| -> Result<Infallible> {
        let class = Loader::boot().load(thread, Exception::STACK_OVERFLOW.0)?;
        class.initialize(thread)?;
        let error = instances::new_object(thread, class)?;
        Backtrace::fill_in(thread, error);
        Err(thread.throw(error))
    };
    let Err(thrown) = thread.scope(throw);
    thrown
}
