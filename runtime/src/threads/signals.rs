//! Signals that Java code handles through `jdk.internal.misc.Signal`.
//!
//! The process's first thread has nothing else to do, so it passes them on.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use crate::jdk::threads::{SIGNAL_DISPATCH, SYSTEM_GROUP};
use crate::prelude::*;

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

/// How often each signal has come and has yet to be passed on.
static PENDING: [AtomicU32; 65] = [const { AtomicU32::new(0) }; _];
/// A futex that changes whenever they grow.
static ARRIVALS: AtomicU32 = AtomicU32::new(0);

extern "C" fn post(signal: c_int) {
    PENDING[signal as usize].fetch_add(1, SeqCst);
    ARRIVALS.fetch_add(1, SeqCst);
    futex(libc::FUTEX_WAKE, 1);
}

fn futex(operation: c_int, value: u32) {
    let no_timeout = std::ptr::null::<libc::timespec>();
    // SAFETY: the word is static. Waking cannot fail, so a handler leaves `errno` alone.
    unsafe { libc::syscall(libc::SYS_futex, ARRIVALS.as_ptr(), operation, value, no_timeout) };
}

/// Lets a write to a closed pipe, or past the limit on a file's size, fail with an error instead,
/// and takes `SIGQUIT`.
pub(crate) fn start() {
    for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
        swap_handler(signal, Some(post_nothing as *const () as usize));
    }
    swap_handler(libc::SIGQUIT, Some(post as *const () as usize));
}

/// Unlike ignoring a signal, this is not handed down to child processes.
extern "C" fn post_nothing(_: c_int) {}

/// Passes signals to their Java handlers until [`stop`] is called. The thread is not attached.
pub(crate) fn dispatch() {
    loop {
        let arrivals = ARRIVALS.load(SeqCst);
        for (signal, pending) in (0..).zip(&PENDING) {
            for _ in 0..pending.swap(0, SeqCst) {
                if signal == STOP {
                    return;
                }
                deliver(signal);
            }
        }
        futex(libc::FUTEX_WAIT, arrivals);
    }
}

pub(crate) fn stop() {
    post(STOP);
}

fn deliver(signal: c_int) {
    let thread = Thread::attach_bare();
    // What is thrown stays pending for `detach` to report.
    _ = thread.running(|| {
        let group = SYSTEM_GROUP.get().and_then(|group| group.get(thread));
        thread.adopt(Some("Signal Dispatcher"), group, true)?;
        match signal {
            libc::SIGQUIT => super::dump::print(thread),
            _ => SIGNAL_DISPATCH.call(thread, &[signal.into()]).map(drop),
        }
    });
    Thread::detach();
}

/// The number of a signal whose name is given without `SIG`.
pub(crate) fn find(name: &str) -> Option<c_int> {
    NAMES.iter().find(|(known, _)| known.strip_prefix("SIG") == Some(name)).map(|entry| entry.1)
}

/// Installs a handler and returns the last one, both as `Signal` numbers them.
pub(crate) fn handle(signal: c_int, handler: i64) -> i64 {
    let ours = post as *const () as usize;
    if RESERVED.contains(&signal) {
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

/// Installs a handler of the runtime's own, which is told where the thread was.
pub(crate) fn intercept(
    signal: c_int,
    handler: extern "C" fn(c_int, &libc::siginfo_t, &mut libc::ucontext_t),
) -> io::Result<()> {
    // SAFETY: zeros are an action with an empty mask, and the handler's type is as the flag says.
    let status = unsafe {
        let action = libc::sigaction {
            sa_sigaction: handler as usize,
            sa_flags: libc::SA_SIGINFO | libc::SA_RESTART,
            ..std::mem::zeroed()
        };
        libc::sigaction(signal, &raw const action, std::ptr::null_mut())
    };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn swap_handler(signal: c_int, handler: Option<libc::sighandler_t>) -> Option<libc::sighandler_t> {
    // SAFETY: zeros are an action with an empty mask. A handler is ours, or was installed before.
    unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        let new = handler.map(|sa_sigaction| libc::sigaction {
            sa_sigaction,
            sa_flags: libc::SA_RESTART,
            ..old
        });
        let new = new.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        (libc::sigaction(signal, new, &raw mut old) == 0).then_some(old.sa_sigaction)
    }
}

pub(crate) fn raise(signal: c_int) {
    // SAFETY: it touches no memory.
    unsafe { libc::raise(signal) };
}
