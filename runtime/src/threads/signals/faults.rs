//! The signals that a thread brings on itself, which the runtime shares with native code.
//!
//! One that is not the runtime's goes to the handler that was there before. A library that comes
//! later either passes on to ours in the same way, or is run with the JDK's `libjsig.so`, which
//! keeps its handler for us to call.

use std::ffi::{CStr, c_int, c_void};
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Handler, install, name_of, swap_handler};
use crate::ground::console::say;
use crate::ground::state;
use crate::threads::THREADS;

const FAULTS: [c_int; 4] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE];
/// A write to a closed pipe, or past the limit on a file's size, is to fail with an error instead.
/// They are handled, since to ignore them would be handed down to child processes.
const FAILED_WRITES: [c_int; 2] = [libc::SIGPIPE, libc::SIGXFSZ];

state! {
    chain: OnceLock<Chain> = OnceLock::new(),
}

type Lookup = unsafe extern "C" fn(c_int) -> *const libc::sigaction;

/// Where signals go that are not ours.
struct Chain {
    earlier: Vec<Link>,
    /// `libjsig.so`'s, which knows of later handlers too.
    lookup: Option<Lookup>,
}

struct Link {
    signal: c_int,
    action: libc::sigaction,
    /// Whether the action was for one signal only, and has had that.
    is_spent: AtomicBool,
}

/// Gives `on_fault` the signals of faults.
pub(crate) fn take_faults(on_fault: Handler) -> io::Result<()> {
    extern "C" fn on_write(signal: c_int, info: &libc::siginfo_t, context: &mut libc::ucontext_t) {
        pass_on(signal, info, context);
    }
    // SAFETY: these are the types of `libjsig.so`'s functions, and null is `None`.
    let (lookup, [begin, end]) = unsafe {
        let find = |name: &CStr| libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        let lookup: Option<Lookup> = std::mem::transmute(find(c"JVM_get_signal_action"));
        let marks = [c"JVM_begin_signal_setting", c"JVM_end_signal_setting"].map(|name| {
            lookup.and_then(|_| {
                std::mem::transmute::<*mut c_void, Option<extern "C" fn()>>(find(name))
            })
        });
        (lookup, marks)
    };
    let link = |(signal, handler)| {
        install(signal, handler).map(|action| Link { signal, action, is_spent: false.into() })
    };
    let faults = FAULTS.map(|signal| (signal, on_fault)).into_iter();
    let handlers = faults.chain(FAILED_WRITES.map(|signal| (signal, on_write as Handler)));
    begin.inspect(|begin| begin());
    let earlier = handlers.map(link).collect::<io::Result<_>>();
    end.inspect(|end| end());
    earlier.map(|earlier| _ = THREADS.signals.faults.chain.set(Chain { earlier, lookup }))
}

impl Chain {
    fn action(&self, signal: c_int) -> Option<libc::sigaction> {
        let link = self.earlier.iter().find(|link| link.signal == signal)?;
        // SAFETY: it answers with null, or with an action that it keeps.
        let later = self.lookup.and_then(|lookup| unsafe { lookup(signal).as_ref() });
        let action = *later.unwrap_or(&link.action);
        let is_spent = action.sa_flags & libc::SA_RESETHAND != 0
            && link.is_spent.swap(true, Ordering::Relaxed);
        (!is_spent && ![libc::SIG_DFL, libc::SIG_IGN].contains(&action.sa_sigaction))
            .then_some(action)
    }
}

/// Calls the handler that native code has for a signal, as the system would, and says whether the
/// thread may go on.
fn pass_on(signal: c_int, info: &libc::siginfo_t, context: &mut libc::ucontext_t) -> bool {
    let Some(action) = THREADS.signals.faults.chain.get().and_then(|chain| chain.action(signal))
    else {
        return false;
    };
    // SAFETY: a handler takes these arguments or only the first. Our own return restores the mask.
    unsafe {
        let mut mask = action.sa_mask;
        if action.sa_flags & libc::SA_NODEFER == 0 {
            libc::sigaddset(&raw mut mask, signal);
        }
        libc::pthread_sigmask(
            libc::SIG_SETMASK,
            &raw const context.uc_sigmask,
            std::ptr::null_mut(),
        );
        libc::pthread_sigmask(libc::SIG_BLOCK, &raw const mask, std::ptr::null_mut());
        std::mem::transmute::<usize, Handler>(action.sa_sigaction)(signal, info, context);
    }
    // That is how a handler declines, Rust's own among them.
    swap_handler(signal, None) != Some(libc::SIG_DFL)
}

/// Leaves a fault at `pc` to native code, or else ends the process as `java` does.
pub(crate) fn decline_fault(
    signal: c_int,
    info: &libc::siginfo_t,
    context: &mut libc::ucontext_t,
    pc: u64,
) {
    if pass_on(signal, info, context) {
        return;
    }
    // SAFETY: zeros are an empty answer, and a name that `dladdr` gives is a C string.
    let [file, function] = unsafe {
        let mut place: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(std::ptr::without_provenance(pc as usize), &raw mut place);
        [place.dli_fname, place.dli_sname].map(|name| {
            if name.is_null() { c"?" } else { CStr::from_ptr(name) }.to_bytes().escape_ascii()
        })
    };
    say(format_args!("fatal error: {} at {pc:#x}, in {function} of {file}", name_of(signal)));
    std::process::abort();
}
