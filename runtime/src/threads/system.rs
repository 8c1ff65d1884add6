//! Starts threads of the system.
//!
//! One of `std::thread`'s maps a second stack for signals once it runs, and aborts if it cannot.
//! Here all that can fail does so in the parent, where it can be an exception.

use std::ffi::{c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::arch;
use super::stacks::Allotment;
use crate::ground::limits;

type Start = Box<dyn FnOnce() + Send>;

/// Starts a thread with room for a Java stack of this size, or the usual one.
pub(crate) fn spawn(
    name: &str,
    stack_size: Option<u64>,
    work: impl FnOnce() + Send + 'static,
) -> io::Result<()> {
    let stack = Allotment::new(stack_size);
    spawn_helper(name, stack.size, move || {
        // The others would wait for ever for a thread that has panicked.
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| std::process::abort());
        drop(stack);
    })
}

/// Starts a thread that runs no Java code, and without which the program can go on.
pub(crate) fn spawn_helper(
    name: &str,
    stack_size: usize,
    work: impl FnOnce() + Send + 'static,
) -> io::Result<()> {
    if !limits::can_spare(stack_size) {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    let name = name.to_owned();
    let start: Start = Box::new(move || {
        set_name(&name);
        arch::with_standard_floats(work);
    });
    let start = Box::into_raw(Box::new(start));
    // SAFETY: the new thread owns `start`, and if there is none then this one still does.
    unsafe { create(stack_size, start).inspect_err(|_| drop(Box::from_raw(start))) }
}

/// # Safety
///
/// `start` is a box that the new thread may take.
unsafe fn create(stack_size: usize, start: *mut Start) -> io::Result<()> {
    extern "C" fn run(start: *mut c_void) -> *mut c_void {
        // SAFETY: see above.
        let start = unsafe { Box::from_raw(start.cast::<Start>()) };
        _ = catch_unwind(AssertUnwindSafe(start));
        std::ptr::null_mut()
    }
    let check =
        |error: c_int| if error == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(error)) };
    let (mut attributes, mut id) = (MaybeUninit::uninit(), 0);
    let attributes = attributes.as_mut_ptr();
    // SAFETY: the attributes are used only between their making and their end.
    unsafe {
        check(libc::pthread_attr_init(attributes))?;
        libc::pthread_attr_setdetachstate(attributes, libc::PTHREAD_CREATE_DETACHED);
        let outcome = check(libc::pthread_attr_setstacksize(attributes, stack_size))
            .and_then(|()| check(libc::pthread_create(&raw mut id, attributes, run, start.cast())));
        libc::pthread_attr_destroy(attributes);
        outcome
    }
}

/// Tells the system the calling thread's name, of which it takes 15 bytes.
pub(crate) fn set_name(name: &str) {
    let mut bytes = [0; 16];
    bytes[..15].iter_mut().zip(name.bytes()).for_each(|(place, byte)| *place = byte);
    // SAFETY: the name ends in a zero.
    unsafe { libc::prctl(libc::PR_SET_NAME, bytes.as_ptr()) };
}
