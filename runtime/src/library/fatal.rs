//! What the flags ask for when memory runs out, when the process crashes and when its time is up.

use std::ffi::{CString, OsString, c_int};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::{Once, OnceLock};
use std::time::{Duration, Instant};
use std::{io, process, ptr, thread};

use crate::ground::config::config;
use crate::ground::console::tell;
use crate::ground::flags::with_process_id;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::prelude::*;
use crate::library::{ending, management};
use crate::threads::{Blocked, Stopped};

const OUT_OF_MEMORY_STATUS: i32 = 3;
const CRASH_STATUS: i32 = 1;
const TIME_IS_UP_STATUS: i32 = 255;

state! {
    /// Those of `-XX:OnError`, made ready for a signal handler.
    on_error: OnceLock<Vec<CString>> = OnceLock::new(),
    out_of_memory: Once = Once::new(),
}

pub(crate) fn start() -> io::Result<()> {
    let flags = &config().flags;
    let commands = flags.on_error.get().for_process(process::id());
    if !commands.is_empty() || !flags.create_core_dump.get() {
        LIBRARY.fatal.on_error.get_or_init(|| commands.into_iter().filter_map(to_c).collect());
        // SAFETY: the handler makes only such calls as a handler may.
        unsafe { libc::signal(libc::SIGABRT, on_abort as *const () as usize) };
    }
    if let minutes @ f64::MIN_POSITIVE.. = flags.self_destruct_timer.get() {
        thread::Builder::new().name("self-destruct".into()).spawn(move || {
            thread::sleep(Duration::from_secs_f64(minutes * 60.0));
            tell("VM self-destructed\n");
            process::exit(TIME_IS_UP_STATUS)
        })?;
    }
    Ok(())
}

/// Must be called before the runtime throws an `OutOfMemoryError` for the heap or for classes. Only
/// the first counts, and another thread that gets one waits until that has been dealt with.
#[cold]
pub(crate) fn note_out_of_memory(thread: &Thread, message: &str) {
    let error = format!("java.lang.OutOfMemoryError: {message}");
    thread.blocking_with(|thread| {
        LIBRARY.fatal.out_of_memory.call_once(|| act_on_out_of_memory(thread, &error))
    });
}

fn act_on_out_of_memory(thread: Blocked<'_>, error: &str) {
    let flags = &config().flags;
    if flags.heap_dump_on_out_of_memory.get() {
        tell(&format!("{error}\n"));
        dump_heap(thread);
    }
    let commands = flags.on_out_of_memory.get().for_process(process::id());
    if !commands.is_empty() {
        tell(&format!("#\n# {error}\n"));
        let run_all = |_: &mut Stopped<'_>| {
            for command in commands.into_iter().filter_map(to_c) {
                tell(&format!("#   Executing /bin/sh -c \"{}\"...\n", command.to_string_lossy()));
                run(&command);
            }
        };
        thread.running(|thread| thread.stop_the_world(run_all));
    }
    if flags.crash_on_out_of_memory.get() {
        tell(&format!("Aborting due to {error}\n"));
        process::abort();
    }
    if flags.exit_on_out_of_memory.get() {
        tell(&format!("Terminating due to {error}\n"));
        ending::wind_up(thread);
        process::exit(OUT_OF_MEMORY_STATUS);
    }
}

fn dump_heap(thread: Blocked<'_>) {
    let (start, mut file) = (Instant::now(), PathBuf::from(config().flags.heap_dump_path.get()));
    if file.as_os_str().is_empty() || file.is_dir() {
        file.push(format!("java_pid{}.hprof", process::id()));
    }
    let file = PathBuf::from(with_process_id(file.as_os_str(), process::id()));
    tell(&format!("Dumping heap to {} ...\n", file.display()));
    tell(&match thread.running(|thread| management::dump_heap(thread, &file, false)) {
        Ok(size) => {
            let seconds = start.elapsed().as_secs_f64();
            format!("Heap dump file created [{size} bytes in {seconds:.3} secs]\n")
        }
        Err(cause) => format!("Unable to create {}: {cause}\n", file.display()),
    });
}

/// Once this returns, `abort` ends the process.
extern "C" fn on_abort(_: c_int) {
    LIBRARY.fatal.on_error.get().into_iter().flatten().for_each(run);
    if !config().flags.create_core_dump.get() {
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(CRASH_STATUS) }
    }
    // SAFETY: it restores the default action, for a signal that has come from outside.
    unsafe {
        libc::signal(libc::SIGABRT, libc::SIG_DFL);
        libc::raise(libc::SIGABRT);
    }
}

fn to_c(command: OsString) -> Option<CString> {
    CString::new(command.into_vec()).ok()
}

/// Has the shell run a command, and waits for it. A signal handler may call this.
fn run(command: &CString) {
    unsafe extern "C" {
        static environ: *const *mut libc::c_char;
    }
    let args = [c"sh".as_ptr(), c"-c".as_ptr(), command.as_ptr(), ptr::null()];
    let (shell, mut child) = (c"/bin/sh".as_ptr(), 0);
    // SAFETY: both lists are of C strings, and end with null.
    unsafe {
        let args = args.as_ptr().cast();
        if libc::posix_spawn(&raw mut child, shell, ptr::null(), ptr::null(), args, environ) == 0 {
            libc::waitpid(child, ptr::null_mut(), 0);
        }
    }
}
