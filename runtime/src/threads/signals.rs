//! Signals that Java code handles through `jdk.internal.misc.Signal`.
//!
//! The process's first thread has nothing else to do, so it passes them on.

mod faults;
mod mask;

use std::ffi::c_int;
use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};

pub(crate) use faults::{decline_fault, take_faults};
pub(super) use mask::Mask;

use crate::ground::config::config;
use crate::ground::state;
use crate::threads::THREADS;

/// A handler of the runtime's own, which is told where the thread was.
type Handler = extern "C" fn(c_int, &libc::siginfo_t, &mut libc::ucontext_t);

/// How `Signal` speaks of a handler. Any other number is a C function.
const REFUSED: i64 = -1;
const IGNORED: i64 = 1;
const JAVA: i64 = 2;

macro_rules! names {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name),)*] };
}
const NAMES: &[(&str, c_int)] = names!(
    SIGABRT SIGALRM SIGBUS SIGCHLD SIGCONT SIGFPE SIGHUP SIGILL SIGINT SIGIO SIGIOT SIGKILL SIGPIPE
    SIGPOLL SIGPROF SIGPWR SIGQUIT SIGSEGV SIGSTKFLT SIGSTOP SIGSYS SIGTERM SIGTRAP SIGTSTP SIGTTIN
    SIGTTOU SIGURG SIGUSR1 SIGUSR2 SIGVTALRM SIGWINCH SIGXCPU SIGXFSZ
);
/// Faults are the runtime's own, and the last one asks for a dump of the threads.
const RESERVED: [c_int; 4] = [libc::SIGSEGV, libc::SIGILL, libc::SIGFPE, libc::SIGQUIT];
/// One of these that the parent had ignored, as `nohup` does, stays ignored.
const SHUTDOWN: [c_int; 3] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];
/// No signal has this number, so it ends [`dispatch`].
const STOP: c_int = 0;

state! {
    mod faults, mask;

    /// How often each signal has come and has yet to be passed on.
    pending: [AtomicU32; 65] = [const { AtomicU32::new(0) }; _],
    /// A futex that changes whenever they grow.
    arrivals: AtomicU32 = AtomicU32::new(0),
    /// Whether the JDK has come far enough to have a second thread.
    is_open: AtomicBool = AtomicBool::new(false),
}

extern "C" fn post(signal: c_int) {
    THREADS.signals.pending[signal as usize].fetch_add(1, SeqCst);
    wake_dispatcher();
}

fn wake_dispatcher() {
    THREADS.signals.arrivals.fetch_add(1, SeqCst);
    futex(libc::FUTEX_WAKE, 1);
}

fn futex(operation: c_int, value: u32) {
    let no_timeout = std::ptr::null::<libc::timespec>();
    // SAFETY: the word is static. Waking cannot fail, so a handler leaves `errno` alone.
    unsafe {
        libc::syscall(
            libc::SYS_futex,
            THREADS.signals.arrivals.as_ptr(),
            operation,
            value,
            no_timeout,
        )
    };
}

/// Takes `SIGQUIT`, and lets in the signals that the process may have started with blocked.
pub(crate) fn start() {
    if config().flags.reduce_signal_usage.get() {
        return;
    }
    swap_handler(libc::SIGQUIT, Some(post as *const () as usize));
    SHUTDOWN.into_iter().chain([libc::SIGQUIT]).for_each(mask::need);
    Mask::unblock_needed();
}

/// Lets signals be passed on, with any that have come during the early boot.
pub(crate) fn open() {
    THREADS.signals.is_open.store(true, SeqCst);
    wake_dispatcher();
}

/// Passes signals to `deliver` until [`stop`] is called. The thread is not attached.
pub(crate) fn dispatch(deliver: fn(c_int)) {
    loop {
        let arrivals = THREADS.signals.arrivals.load(SeqCst);
        let is_due =
            |&(signal, _): &(c_int, _)| signal == STOP || THREADS.signals.is_open.load(SeqCst);
        for (signal, pending) in (0..).zip(&THREADS.signals.pending).filter(is_due) {
            for _ in 0..pending.swap(0, SeqCst) {
                if signal == STOP {
                    return;
                }
                super::with_enough_stack(|| deliver(signal));
            }
        }
        futex(libc::FUTEX_WAIT, arrivals);
    }
}

pub(crate) fn stop() {
    post(STOP);
}

/// The number of a signal whose name is given without `SIG`.
pub(crate) fn find(name: &str) -> Option<c_int> {
    NAMES.iter().find(|(known, _)| known.strip_prefix("SIG") == Some(name)).map(|entry| entry.1)
}

fn name_of(signal: c_int) -> &'static str {
    NAMES.iter().find(|entry| entry.1 == signal).map_or("a signal", |entry| entry.0)
}

/// Installs a handler and returns the last one, both as `Signal` numbers them.
pub(crate) fn handle(signal: c_int, handler: i64) -> i64 {
    let ours = post as *const () as usize;
    let is_left_alone = SHUTDOWN.contains(&signal) && config().flags.reduce_signal_usage.get();
    if RESERVED.contains(&signal) || is_left_alone {
        return REFUSED;
    }
    if SHUTDOWN.contains(&signal) && swap_handler(signal, None) == Some(libc::SIG_IGN) {
        return IGNORED;
    }
    let new = if handler == JAVA { ours } else { handler as usize };
    swap_handler(signal, Some(new))
        .map_or(REFUSED, |old| if old == ours { JAVA } else { old as i64 })
}

/// Installs the handlers that the early boot does.
pub(crate) fn handle_shutdown() {
    for signal in SHUTDOWN {
        handle(signal, JAVA);
    }
}

/// Takes a signal that native code has no use for, in the calling thread and in later ones.
pub(crate) fn intercept(signal: c_int, handler: Handler) -> io::Result<()> {
    install(signal, handler).map(|_| _ = Mask::unblock_needed())
}

/// Installs a handler that no thread may block, and returns the last action.
fn install(signal: c_int, handler: Handler) -> io::Result<libc::sigaction> {
    mask::need(signal);
    swap_action(signal, Some(handler as usize))
}

fn swap_handler(signal: c_int, handler: Option<libc::sighandler_t>) -> Option<libc::sighandler_t> {
    swap_action(signal, handler).ok().map(|old| old.sa_sigaction)
}

fn swap_action(signal: c_int, handler: Option<libc::sighandler_t>) -> io::Result<libc::sigaction> {
    // SAFETY: zeros are an action with an empty mask. A handler is ours, or was installed before,
    // and takes all the arguments that the flag gives it or only the first.
    unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        let sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        let new = handler.map(|sa_sigaction| libc::sigaction { sa_sigaction, sa_flags, ..old });
        let new = new.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        match libc::sigaction(signal, new, &raw mut old) {
            0 => Ok(old),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

pub(crate) fn raise(signal: c_int) {
    // SAFETY: it touches no memory.
    unsafe { libc::raise(signal) };
}
