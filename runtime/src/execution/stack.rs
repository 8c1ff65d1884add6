//! A thread's Java frames, of all kinds, as one stack.
//!
//! Each passage from Java into Rust, each run of interpreted frames and each native call links an
//! [`Activation`] into a list that runs through Rust's own frames.

use std::ops::ControlFlow;

use oatmill_classpath::{AccessFlags, Code};

use crate::execution::prelude::*;
use crate::execution::{code, interpreter, method_trace};

/// One or more frames.
#[derive(Clone, Copy)]
pub(crate) enum Activation {
    /// Compiled frames, from this one out to where Rust called in.
    Compiled(code::Stop),
    /// The frames outlive their activation.
    Interpreted(*const interpreter::Frames),
    Native(Method),
    /// The code at this address will run on, though no walk sees its frame: that is yet to be made, or
    /// has been deoptimised.
    Unseen(u64),
}

/// What a frame keeps from being unloaded. Stored code never is.
pub(crate) enum Running {
    Method(Method),
    Jit(&'static code::Installed),
}

struct Link {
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

type RootVisitor<'a> = &'a mut dyn FnMut(&Root);

/// A frame as it lies on the stack. A compiled one runs all the methods that were inlined in it.
pub(crate) struct PhysicalFrame<'a> {
    /// Innermost first.
    pub(crate) frames: &'a [JavaFrame],
    roots: &'a dyn Fn(RootVisitor<'_>),
}

impl PhysicalFrame<'_> {
    /// The objects that it will still use.
    pub(crate) fn references<'r>(&self, proof: NoSafepoint<'r>) -> Vec<RawRef<'r>> {
        let mut references = Vec::new();
        (self.roots)(&mut |root| references.extend(root.raw(proof)));
        references
    }
}

/// A thread's frames.
pub(crate) trait Stack {
    /// Runs `work` with `activation` on top of the stack.
    fn within<R>(&self, activation: Activation, work: impl FnOnce() -> R) -> R;

    /// Runs `work` as the body of a native method.
    fn within_native(&self, method: Method, work: impl FnOnce() -> Result<u64>) -> Result<u64>;

    /// Where its innermost frame is stopped, if that is compiled.
    fn last_stop(&self) -> Option<code::Stop>;

    /// Visits the frames, innermost first, hidden ones too. The thread is this one or is stopped,
    /// and `visit` must not reach a safepoint.
    fn walk<B>(&self, visit: impl FnMut(JavaFrame) -> ControlFlow<B>) -> Option<B>;

    /// Visits the physical frames, innermost first, on the same terms as [`Self::walk`].
    fn walk_physically<B>(
        &self,
        visit: impl FnMut(PhysicalFrame<'_>) -> ControlFlow<B>,
    ) -> Option<B>;

    /// The frames that are running in its innermost physical frame.
    fn innermost_frames(&self) -> Vec<JavaFrame>;

    /// The safepoint of a loop. No handler expects an exception there, so a frame that has one to
    /// run puts off stopping until its next call.
    fn poll(&self) -> Result<()>;

    /// The objects that this thread's frame at a depth will still use, or any that it is inlined with.
    fn frame_references(&self, depth: usize) -> Vec<Object<'_>>;

    /// Visits what the frames run, on the same terms as [`Self::walk`].
    fn each_running(&self, visit: impl FnMut(Running));

    /// Lets `update` replace each reference that the frames hold, null ones too.
    fn update_frame_roots(&self, update: &mut dyn FnMut(&Root));
}

impl Stack for Thread {
    #[inline]
    fn within<R>(&self, activation: Activation, work: impl FnOnce() -> R) -> R {
        let link = Link { activation, outer: self.top.get().cast() };
        self.top.set((&raw const link).cast());
        let result = work();
        self.top.set(link.outer.cast());
        result
    }

    #[inline]
    fn within_native(&self, method: Method, work: impl FnOnce() -> Result<u64>) -> Result<u64> {
        self.within(Activation::Native(method), || match method_trace::is_exact() {
            true => method_trace::around(method, work),
            false => work(),
        })
    }

    fn last_stop(&self) -> Option<code::Stop> {
        match activations(self).next()? {
            Activation::Compiled(stop) => Some(stop),
            _ => None,
        }
    }

    fn walk<B>(&self, mut visit: impl FnMut(JavaFrame) -> ControlFlow<B>) -> Option<B> {
        let visit_all = |activation| match activation {
            Activation::Compiled(stop) => code::frames(stop)
                .try_for_each(|frame| frame.describe().iter().copied().try_for_each(&mut visit)),
            Activation::Interpreted(frames) => {
                // SAFETY: the frames outlive their activation.
                unsafe { &*frames }.describe().try_for_each(&mut visit)
            }
            Activation::Native(method) => visit(JavaFrame { method, position: None }),
            Activation::Unseen(_) => ControlFlow::Continue(()),
        };
        activations(self).try_for_each(visit_all).break_value()
    }

    fn walk_physically<B>(
        &self,
        mut visit: impl FnMut(PhysicalFrame<'_>) -> ControlFlow<B>,
    ) -> Option<B> {
        let visit_all = |activation| match activation {
            Activation::Compiled(stop) => code::frames(stop).try_for_each(|frame| {
                let roots = &|note: RootVisitor<'_>| frame.update_roots(note);
                visit(PhysicalFrame { frames: frame.describe(), roots })
            }),
            Activation::Interpreted(frames) => {
                // SAFETY: the frames outlive their activation.
                let frames = unsafe { &*frames };
                frames.describe().enumerate().try_for_each(|(depth, frame)| {
                    let roots =
                        &|note: RootVisitor<'_>| frames.update_roots_of(depth..depth + 1, note);
                    visit(PhysicalFrame { frames: &[frame], roots })
                })
            }
            Activation::Native(method) => visit(PhysicalFrame {
                frames: &[JavaFrame { method, position: None }],
                roots: &|_| {},
            }),
            Activation::Unseen(_) => ControlFlow::Continue(()),
        };
        activations(self).try_for_each(visit_all).break_value()
    }

    fn innermost_frames(&self) -> Vec<JavaFrame> {
        self.walk_physically(|it| ControlFlow::Break(it.frames.to_vec())).unwrap_or_default()
    }

    fn poll(&self) -> Result<()> {
        self.safepoint();
        self.obey_if(|| !self.innermost_frames().into_iter().any(has_handler))
    }

    fn frame_references(&self, mut depth: usize) -> Vec<Object<'_>> {
        let mut found = Vec::new();
        self.walk_physically(|physical| match depth.checked_sub(physical.frames.len()) {
            Some(rest) => {
                depth = rest;
                ControlFlow::Continue(())
            }
            None => {
                (physical.roots)(&mut |root| found.extend(root.get(self)));
                ControlFlow::Break(())
            }
        });
        found
    }

    fn each_running(&self, mut visit: impl FnMut(Running)) {
        let jit = |pc| code::Installed::containing(Address(pc)).map(Running::Jit);
        for activation in activations(self) {
            match activation {
                Activation::Compiled(stop) => {
                    code::frames(stop).filter_map(|frame| jit(frame.pc())).for_each(&mut visit)
                }
                // SAFETY: the frames outlive their activation.
                Activation::Interpreted(frames) => unsafe { &*frames }
                    .describe()
                    .for_each(|frame| visit(Running::Method(frame.method))),
                Activation::Native(method) => visit(Running::Method(method)),
                Activation::Unseen(pc) => jit(pc as u32).into_iter().for_each(&mut visit),
            }
        }
    }

    fn update_frame_roots(&self, update: &mut dyn FnMut(&Root)) {
        for activation in activations(self) {
            match activation {
                Activation::Compiled(stop) => {
                    code::frames(stop).for_each(|frame| frame.update_roots(update))
                }
                // SAFETY: the frames outlive their activation.
                Activation::Interpreted(frames) => unsafe { &*frames }.update_roots(update),
                Activation::Native(_) | Activation::Unseen(_) => {}
            }
        }
    }
}

fn activations(thread: &Thread) -> impl Iterator<Item = Activation> {
    // SAFETY: a link stays in the list only while `within` holds it, and the list is read only
    // by its own thread or while that is stopped.
    let follow = |link: *const Link| unsafe { link.as_ref() };
    std::iter::successors(follow(thread.top.get().cast()), move |link| follow(link.outer))
        .map(|link| link.activation)
}

/// Whether an exception would have to run code of this frame.
fn has_handler(JavaFrame { method, position }: JavaFrame) -> bool {
    let covers = |start: u32, end: u32| position.is_some_and(|at| (start..end).contains(&at));
    method.flags().contains(AccessFlags::SYNCHRONIZED)
        || match method.declared().code().ok().flatten() {
            Some(Code::Jvm(code)) => {
                code.handlers().flatten().any(|it| covers(it.start.into(), it.end.into()))
            }
            Some(Code::Dex(code)) => code.tries().any(|it| covers(it.start, it.end)),
            None => false,
        }
}
