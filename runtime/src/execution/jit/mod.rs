//! Compiles hot methods while the program runs (`docs/jit.md`).
//!
//! The interpreter counts, and puts requests in a [`queue`]. One thread takes each through the
//! compiler's own pipeline, behind a [`window`] onto the loaded classes and what the interpreter has
//! seen of them. That thread is not attached: it loads no class, and reads [`objects`] only
//! between collections. One waits longer only to [`pause`] it, when there is something to unload.

mod foresight;
mod grounds;
mod loops;
mod names;
mod objects;
mod queue;
mod report;
mod scope;
mod window;
mod worker;

use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock, RwLock, RwLockWriteGuard, mpsc};

pub(crate) use foresight::{KnownCall, Rule};
pub(crate) use loops::{LoopCode, LoopEnd, hand_back, loop_code, request_loop};
use oatmill_compiler::bisection::Bisection;
use oatmill_compiler::{Cpu, Isa, Options, Pass, Target};
pub(crate) use queue::Subject;
pub(crate) use report::{finish, report_withdrawal, totals};

use self::queue::{Queue, Request};
use self::worker::Worker;
use crate::execution::EXECUTION;
use crate::execution::code::{CodeCache, code_used, portable, promotion};
use crate::execution::method_trace;
use crate::execution::prelude::*;
use crate::ground::config::{JitOptions, config};
use crate::ground::state;
use crate::{classes, memory, threads};

const DEFAULT_THRESHOLD: u16 = 600;
/// A profile that is to be saved is worth a longer look.
const THRESHOLD_WHEN_SAVING: u16 = 2000;
const STACK_SIZE: usize = 16 << 20;

state! {
    mod loops, report;

    queue: LazyLock<Queue> = LazyLock::new(Queue::default),
    /// The JIT's thread reads this while it has a request in hand. A writer that waits goes
    /// first.
    at_work: RwLock<()> = RwLock::new(()),
    /// Set once requests may be served.
    options: OnceLock<JitOptions> = OnceLock::new(),
    /// Whether each method is compiled before it first runs.
    is_eager: AtomicBool = AtomicBool::new(false),
    has_thread: OnceLock<bool> = OnceLock::new(),
}

/// How much the JIT spends on a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grade {
    Baseline,
    Optimized,
    Speculative,
}

/// The counts of a method's entries and back edges at which something happens.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thresholds {
    /// It gets profiling data.
    pub(crate) warm: u16,
    /// It is [requested](request), or else [the code](request_loop) for a loop that runs long.
    pub(crate) hot: u16,
}

/// There are none if nothing will use a profile.
pub(crate) fn thresholds() -> Option<Thresholds> {
    let (jit, is_saving) = (config().jit, config().save_profile.is_some());
    let default = if is_saving { THRESHOLD_WHEN_SAVING } else { DEFAULT_THRESHOLD };
    let hot = jit.and_then(|jit| jit.threshold).unwrap_or(default);
    (jit.is_some() || is_saving).then_some(Thresholds { warm: hot / 4, hot })
}

/// The size of the code cache in bytes.
pub(crate) fn max_code_size() -> u64 {
    /// It is mapped twice, and takes one part in so many of a limited address space each time.
    const LIMITED_SHARE: u64 = 64;
    let whole = crate::ground::limits::share(memory::JIT_CODE.len() as u32, LIMITED_SHARE).into();
    config().jit.and_then(|jit| jit.max_size).map_or(whole, |asked| asked.min(whole))
}

/// Lets requests be served. A boot image has been made by now, and holds none of the JIT's code.
pub(crate) fn start() {
    if let Some(options) = config().jit {
        classes::note_built_in_loaders();
        EXECUTION.jit.options.get_or_init(|| options);
        EXECUTION.jit.is_eager.store(options.threshold == Some(0), Ordering::Relaxed);
        if EXECUTION.jit.queue.len() > 0 {
            has_thread(options);
        }
        promotion::start(options);
    }
}

/// There are none until requests may be served.
pub(super) fn options() -> Option<JitOptions> {
    EXECUTION.jit.options.get().copied()
}

/// Whether a method that gave up its stored code would soon have the JIT's.
pub(super) fn has_leisure() -> bool {
    EXECUTION.jit.queue.len() == 0
        && options().is_some_and(has_thread)
        && code_used() < max_code_size() / 2
}

/// Asks for a method's code. Once it has that, [`Method::body`] says so. To ask again costs little
/// and moves the method up the queue. This is no safepoint, even if it waits.
pub(crate) fn request(method: Method) {
    if method.jit_requests().fetch_add(1, Ordering::Relaxed) == 0 {
        portable::reinstate(method);
        submit(Subject { method, header: None });
    }
}

/// Whether it has been, since any code of its was last withdrawn.
pub(crate) fn is_requested(method: Method) -> bool {
    method.jit_requests().load(Ordering::Relaxed) != 0
}

/// Whether a method must be [requested](request) before it first runs.
#[inline]
pub(crate) fn is_eager_for(method: Method) -> bool {
    EXECUTION.jit.is_eager.load(Ordering::Relaxed) && !is_requested(method)
}

/// Waits for the compilation that is under way. Until this is dropped, the JIT holds no class or code.
pub(super) fn pause() -> RwLockWriteGuard<'static, ()> {
    EXECUTION.jit.at_work.write().unwrap()
}

/// Forgets dying methods, and the code that has been withdrawn.
pub(super) fn purge() {
    EXECUTION.jit.queue.purge();
    loops::purge();
}

/// Must be told when the code cache has gained room.
pub(super) fn retry_refused() {
    EXECUTION.jit.queue.retry_refused();
}

fn submit(subject: Subject) {
    let push = |waiter| EXECUTION.jit.queue.push(Request { subject, waiter });
    match EXECUTION.jit.options.get() {
        None if config().jit.is_some() => push(None),
        None => {}
        Some(&options) if !has_thread(options) => {}
        Some(options) if options.waits || options.threshold == Some(0) => {
            let (waiter, done) = mpsc::channel();
            push(Some(waiter));
            _ = done.recv();
        }
        Some(_) => push(None),
    }
}

/// Most short programs make no request, and so pay for no thread.
fn has_thread(options: JitOptions) -> bool {
    let complain = |cause: &_| report::warn(format_args!("cannot start: {cause}"));
    *EXECUTION.jit.has_thread.get_or_init(|| spawn(options).inspect_err(complain).is_ok())
}

fn spawn(jit: JitOptions) -> Result<(), Box<dyn Error>> {
    let cache = CodeCache::new(max_code_size())?;
    let target = Target::new(Isa::host().expect("the runtime runs here"), Cpu::Native)?;
    let serve = move || {
        let mut options = Options::default();
        options.verify_ir = jit.verifies_ir;
        options.bisection = Bisection::inherited();
        // An intrinsic would take the place of a method's trace points.
        options.disabled =
            method_trace::is_exact().then_some(Pass::INTRINSICS).into_iter().collect();
        let mut quick = options.clone();
        quick.quick = true;
        let mut explaining = options.clone();
        explaining.remarks = Pass::all().filter(|pass| pass.takes_ir()).collect();
        explaining.print_after = Pass::all().last().into_iter().collect();
        let options = [options, quick, explaining];
        let mut worker = Worker::new(&options, &target, cache);
        loop {
            EXECUTION.jit.queue.wait();
            let _at_work = EXECUTION.jit.at_work.read().unwrap();
            let Some(Request { subject, waiter }) = EXECUTION.jit.queue.take() else { continue };
            report::timed(|| worker.serve(subject));
            drop(waiter);
        }
    };
    threads::spawn_helper("JIT", STACK_SIZE, serve)?;
    Ok(())
}
