//! A thread's Java frames, of all kinds, as one stack.
//!
//! Each passage from Java into Rust, each run of interpreted frames and each native call links an
//! [`Activation`] into a list that runs through Rust's own frames.

use std::ops::ControlFlow;

use crate::prelude::*;
use crate::{code, interpreter, method_trace};

/// One or more frames.
#[derive(Clone, Copy)]
pub(crate) enum Activation {
    /// Compiled frames, from this one out to where Rust called in.
    Compiled(code::Stop),
    /// The frames outlive their activation.
    Interpreted(*const interpreter::Frames),
    Native(Method),
}

pub(crate) struct Link {
    activation: Activation,
    outer: *const Link,
}

/// A method that is running.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JavaFrame {
    pub(crate) method: Method,
    /// The offset of its current bytecode instruction. A native method has none.
    pub(crate) position: Option<u32>,
}

impl Thread {
    /// Runs `work` with `activation` on top of the stack.
    #[inline]
    pub(crate) fn within<R>(&self, activation: Activation, work: impl FnOnce() -> R) -> R {
        let link = Link { activation, outer: self.top.get() };
        self.top.set(&raw const link);
        let result = work();
        self.top.set(link.outer);
        result
    }

    /// Runs `work` as the body of a native method.
    #[inline]
    pub(crate) fn within_native(
        &self,
        method: Method,
        work: impl FnOnce() -> Result<u64>,
    ) -> Result<u64> {
        self.within(Activation::Native(method), || match method_trace::is_exact() {
            true => method_trace::around(method, work),
            false => work(),
        })
    }

    fn activations(&self) -> impl Iterator<Item = Activation> {
        // SAFETY: a link stays in the list only while `within` holds it, and the list is read only
        // by its own thread or while that is stopped.
        let follow = |link: *const Link| unsafe { link.as_ref() };
        std::iter::successors(follow(self.top.get()), move |link| follow(link.outer))
            .map(|link| link.activation)
    }

    /// Where its innermost frame is stopped, if that is compiled.
    pub(crate) fn last_stop(&self) -> Option<code::Stop> {
        match self.activations().next()? {
            Activation::Compiled(stop) => Some(stop),
            _ => None,
        }
    }

    /// Visits the frames, innermost first, hidden ones too. The thread is this one or is stopped,
    /// and `visit` must not reach a safepoint.
    pub(crate) fn walk<B>(&self, mut visit: impl FnMut(JavaFrame) -> ControlFlow<B>) -> Option<B> {
        let visit_all = |activation| match activation {
            Activation::Compiled(stop) => code::frames(stop)
                .try_for_each(|frame| frame.describe().iter().copied().try_for_each(&mut visit)),
            Activation::Interpreted(frames) => {
                // SAFETY: the frames outlive their activation.
                unsafe { &*frames }.describe().try_for_each(&mut visit)
            }
            Activation::Native(method) => visit(JavaFrame { method, position: None }),
        };
        self.activations().try_for_each(visit_all).break_value()
    }

    /// The objects that this thread's frame at a depth will still use, or any that it is inlined with.
    pub(crate) fn frame_references(&self, mut depth: usize) -> Vec<Object> {
        let mut objects = Vec::new();
        let note = &mut |address: &mut Address| objects.extend(self.handle(*address));
        for activation in self.activations() {
            let count = match activation {
                Activation::Compiled(stop) => {
                    let mut count = 0;
                    for frame in code::frames(stop) {
                        count += frame.describe().len();
                        if count > depth {
                            frame.update_roots(note);
                            break;
                        }
                    }
                    count
                }
                Activation::Interpreted(frames) => {
                    // SAFETY: the frames outlive their activation.
                    let frames = unsafe { &*frames };
                    frames.update_roots_of(depth..depth + 1, note);
                    frames.describe().take(depth + 1).count()
                }
                Activation::Native(_) => 1,
            };
            let Some(rest) = depth.checked_sub(count) else { break };
            depth = rest;
        }
        objects
    }

    /// Lets `update` replace each reference that the frames hold, null ones too.
    pub(crate) fn update_frame_roots(&self, update: &mut dyn FnMut(&mut Address)) {
        for activation in self.activations() {
            match activation {
                Activation::Compiled(stop) => {
                    code::frames(stop).for_each(|frame| frame.update_roots(update))
                }
                // SAFETY: the frames outlive their activation.
                Activation::Interpreted(frames) => unsafe { &*frames }.update_roots(update),
                Activation::Native(_) => {}
            }
        }
    }
}
