//! What Java code is told of the stack: traces, callers, and why a reference was null.
//!
//! A throwable keeps only an `int[]` of method records and bytecode positions. Names, lines and
//! messages are looked up when they are asked for, which for most exceptions is never.

mod backtrace;
mod element;
pub(crate) mod frame_info;

use std::ops::ControlFlow;

pub(crate) use backtrace::Backtrace;
pub(crate) use element::{elements, fill_element, line};

use crate::config::config;
use crate::jdk::reflect::{METHOD, METHOD_ACCESSOR};
use crate::jdk::stack_trace::{HIDDEN, LAMBDA_FORM};
use crate::prelude::*;
use crate::stack::JavaFrame;

const USUAL_DEPTH: usize = 48;

/// The most frames in a trace.
pub(crate) fn max_depth() -> usize {
    match config().flags.max_stack_trace_depth.get() {
        0 => usize::MAX,
        depth => depth as usize,
    }
}

impl Method {
    /// Whether stack traces leave it out.
    pub(crate) fn is_left_out(self) -> bool {
        self.is_hidden() && !config().flags.show_hidden_frames.get()
    }

    /// Whether it is part of the machinery of lambdas and method handles.
    pub(crate) fn is_hidden(self) -> bool {
        *self.hiddenness().get_or_init(|| self.class().is_hidden() || self.is_marked(HIDDEN))
    }

    /// Whether it only passes on a reflective call, and so is never counted as the caller.
    pub(crate) fn is_forwarder(self) -> bool {
        let class = self.class();
        (METHOD.loaded() == Some(class) && self.declared().name() == "invoke")
            || METHOD_ACCESSOR.loaded().is_some_and(|accessor| class.is_subtype_of(accessor))
            || self.is_marked(LAMBDA_FORM)
    }

    /// Whether it is the JDK's, and has one of the annotations that speak to the VM.
    pub(crate) fn is_marked(self, annotation: &str) -> bool {
        self.class().loader() == Loader::boot()
            && self.declared().attributes().has_annotation(annotation)
    }
}

impl Thread {
    /// At most `limit` of the frames that `is_wanted` accepts, innermost first. The thread is this
    /// one or is stopped.
    pub(crate) fn frames(
        &self,
        limit: usize,
        mut is_wanted: impl FnMut(Method) -> bool,
    ) -> Vec<JavaFrame> {
        let mut frames = Vec::with_capacity(limit.min(USUAL_DEPTH));
        self.walk(|frame| {
            if frames.len() < limit && is_wanted(frame.method) {
                frames.push(frame);
            }
            if frames.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        frames
    }

    /// The frames that a dump of this thread shows; [`elements`] describes them.
    pub(crate) fn visible_frames(&self) -> Vec<JavaFrame> {
        self.frames(max_depth(), |method| !method.is_left_out())
    }
}
