//! A thread's Java frames, of all kinds, as one stack.
//!
//! Each passage from Java into Rust, each run of interpreted frames and each native call links an
//! [`Activation`] into a list that runs through Rust's own frames.

use std::mem::MaybeUninit;
use std::ops::ControlFlow;

use oatmill_classpath::{AccessFlags, Code};

use crate::execution::continuation::{self, Mount};
use crate::execution::prelude::*;
use crate::execution::{code, interpreter, method_trace};

/// One or more frames.
#[derive(Clone, Copy)]
pub(crate) enum Activation {
    /// Compiled frames, from this one out to where Rust called in.
    Compiled(code::Stop, Option<code::CallOut>),
    /// The frames outlive their activation.
    Interpreted(*const interpreter::Frames),
    Native(Method),
    /// The code at this address will run on, though no walk sees its frame: that is yet to be made, or
    /// has been deoptimised.
    Unseen(u64),
    /// The runtime waits for the result of a call, as of an initialiser or a class loader.
    Runtime,
    /// The entry of a continuation, with those of its frames that are still frozen.
    Mounted(*const Mount),
}

/// What a frame keeps from being unloaded.
#[derive(Clone, Copy)]
pub(crate) enum Running {
    Method(Method),
    Jit(&'static code::Installed),
}

/// The frames that belong to one `java.lang.Thread`. A thread is the caller, or is stopped.
#[derive(Clone, Copy)]
pub(crate) enum CallStack<'a> {
    /// Those of the virtual thread that this one carries, or else its own.
    Current(&'a Thread),
    /// Only its own.
    Carrier(&'a Thread),
    /// Both.
    Whole(&'a Thread),
    /// Those of a continuation that has yielded.
    Unmounted(Object<'a>),
}

struct Link {
    activation: Activation,
    outer: *const Link,
}

/// What a stub keeps in its frame while it calls C.
pub(crate) struct ForeignFrame(Link);

impl ForeignFrame {
    /// Blocks the thread.
    ///
    /// # Safety
    ///
    /// The frame pointer is that of a stub which compiled code or Rust has called as a method, and
    /// which calls [`Self::come_back`] before it returns or touches the heap.
    pub(crate) unsafe extern "C" fn leave(
        thread: &Thread,
        room: &mut MaybeUninit<Self>,
        frame_pointer: u64,
    ) {
        let activation = Activation::Compiled(code::caller(frame_pointer), None);
        let Self(link) = room.write(Self(Link { activation, outer: thread.top.get().cast() }));
        thread.top.set(std::ptr::from_ref(link).cast());
        // SAFETY: the caller vouches for it.
        unsafe { thread.set_running(false) };
    }

    pub(crate) extern "C" fn come_back(thread: &Thread, Self(link): &Self) {
        // SAFETY: running again allows everything.
        unsafe { thread.set_running(true) };
        thread.top.set(link.outer.cast());
    }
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

    /// Walks its [current](CallStack::Current) frames.
    fn walk<B>(&self, visit: impl FnMut(JavaFrame) -> ControlFlow<B>) -> Option<B>;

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
            Activation::Compiled(stop, _) => Some(stop),
            _ => None,
        }
    }

    fn walk<B>(&self, visit: impl FnMut(JavaFrame) -> ControlFlow<B>) -> Option<B> {
        CallStack::Current(self).walk(visit)
    }

    fn innermost_frames(&self) -> Vec<JavaFrame> {
        let first = |it: PhysicalFrame<'_>| ControlFlow::Break(it.frames.to_vec());
        CallStack::Current(self).walk_physically(first).unwrap_or_default()
    }

    fn poll(&self) -> Result<()> {
        self.safepoint();
        self.obey_if(|| !self.innermost_frames().into_iter().any(has_handler))
    }

    fn frame_references(&self, mut depth: usize) -> Vec<Object<'_>> {
        let mut found = Vec::new();
        CallStack::Current(self).walk_physically(|physical| {
            match depth.checked_sub(physical.frames.len()) {
                Some(rest) => {
                    depth = rest;
                    ControlFlow::Continue(())
                }
                None => {
                    (physical.roots)(&mut |root| found.extend(root.get(self)));
                    ControlFlow::Break(())
                }
            }
        });
        found
    }

    fn each_running(&self, mut visit: impl FnMut(Running)) {
        activations(self).for_each(|activation| activation.each_running(&mut visit));
    }

    fn update_frame_roots(&self, update: &mut dyn FnMut(&Root)) {
        activations(self).for_each(|activation| activation.update_roots(update));
    }
}

// It is only kept in a list, and leads no closure to a thread.
impl std::panic::RefUnwindSafe for Activation {}

impl Activation {
    /// Frozen frames have no need of this, since they keep what they run alive by themselves.
    pub(super) fn each_running(self, mut visit: impl FnMut(Running)) {
        match self {
            Self::Compiled(stop, _) => {
                code::frames(stop).filter_map(|it| it.running()).for_each(visit)
            }
            // SAFETY: the frames outlive their activation.
            Self::Interpreted(frames) => unsafe { &*frames }
                .describe()
                .for_each(|frame| visit(Running::Method(frame.method))),
            Self::Native(method) => visit(Running::Method(method)),
            Self::Unseen(pc) => {
                code::Installed::containing(Address(pc as u32)).map(Running::Jit).map(visit);
            }
            Self::Runtime | Self::Mounted(_) => {}
        }
    }

    pub(super) fn update_roots(self, update: &mut dyn FnMut(&Root)) {
        match self {
            Self::Compiled(stop, _) => code::frames(stop).for_each(|it| it.update_roots(update)),
            // SAFETY: the frames outlive their activation.
            Self::Interpreted(frames) => unsafe { &*frames }.update_roots(update),
            // SAFETY: so does the mount.
            Self::Mounted(mount) => unsafe { &*mount }.update_roots(update),
            Self::Native(_) | Self::Unseen(_) | Self::Runtime => {}
        }
    }
}

impl CallStack<'_> {
    /// Visits the frames, innermost first, hidden ones too. `visit` must not reach a safepoint.
    pub(crate) fn walk<B>(self, mut visit: impl FnMut(JavaFrame) -> ControlFlow<B>) -> Option<B> {
        self.each_activation(|activation| match activation {
            Activation::Compiled(stop, _) => {
                for frame in code::frames(stop) {
                    for &running in frame.describe() {
                        visit(running)?;
                    }
                }
                ControlFlow::Continue(())
            }
            Activation::Interpreted(frames) => {
                // SAFETY: the frames outlive their activation.
                unsafe { &*frames }.describe().try_for_each(&mut visit)
            }
            Activation::Native(method) => visit(JavaFrame { method, position: None }),
            _ => ControlFlow::Continue(()),
        })
        .break_value()
    }

    /// The same for physical frames.
    pub(crate) fn walk_physically<B>(
        self,
        mut visit: impl FnMut(PhysicalFrame<'_>) -> ControlFlow<B>,
    ) -> Option<B> {
        self.each_activation(|activation| match activation {
            Activation::Compiled(stop, _) => code::frames(stop).try_for_each(|frame| {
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
            _ => ControlFlow::Continue(()),
        })
        .break_value()
    }

    fn each_activation<B>(
        self,
        mut visit: impl FnMut(Activation) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let (thread, mut is_shown) = match self {
            Self::Current(thread) | Self::Whole(thread) => (thread, true),
            Self::Carrier(thread) => (thread, continuation::virtual_mount(thread).is_none()),
            Self::Unmounted(continuation) => return continuation::inspect(continuation, visit),
        };
        let mut activations = activations(thread);
        while let Some(activation) = activations.next() {
            let Activation::Mounted(mount) = activation else {
                if is_shown {
                    visit(activation)?;
                }
                continue;
            };
            // SAFETY: the mount outlives its activation.
            let mount = unsafe { &*mount };
            if is_shown {
                mount.inspect(&mut visit)?;
            }
            if mount.is_virtual_thread && matches!(self, Self::Current(_)) {
                break;
            }
            is_shown |= mount.is_virtual_thread;
            // That is the native which has mounted it, and which `java` does not show either.
            activations.next();
        }
        ControlFlow::Continue(())
    }
}

pub(super) fn activations(thread: &Thread) -> impl Iterator<Item = Activation> {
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
