//! GDB's JIT interface: a list of symbol files in memory, and a function for it to break at.

use std::arch::naked_asm;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32};

const VERSION: u32 = 1;
const REGISTER: u32 = 1;
/// The first byte of `brk` or `int3`.
const BREAKPOINT: u8 = if cfg!(target_arch = "aarch64") { 0 } else { 0xcc };

#[repr(C)]
struct Descriptor {
    version: u32,
    action: AtomicU32,
    relevant: AtomicPtr<Entry>,
    first: AtomicPtr<Entry>,
}

#[repr(C)]
struct Entry {
    next: *mut Self,
    previous: AtomicPtr<Self>,
    file: *const u8,
    size: usize,
}

#[unsafe(export_name = "__jit_debug_descriptor")]
static DESCRIPTOR: Descriptor = Descriptor {
    version: VERSION,
    action: AtomicU32::new(0),
    relevant: AtomicPtr::new(ptr::null_mut()),
    first: AtomicPtr::new(ptr::null_mut()),
};

/// The argument keeps the optimiser from taking the list for unread.
#[unsafe(export_name = "__jit_debug_register_code")]
#[unsafe(naked)]
extern "C" fn announce(_: &Descriptor) {
    naked_asm!("ret")
}

/// Whether a debugger has set its breakpoint.
pub(super) fn is_watching() -> bool {
    // SAFETY: the program's code can be read.
    unsafe { (announce as *const u8).read_volatile() == BREAKPOINT }
}

pub(super) fn register(file: &'static [u8]) {
    static WRITING: Mutex<()> = Mutex::new(());
    let _writing = WRITING.lock().unwrap();
    let next = DESCRIPTOR.first.load(Relaxed);
    let entry =
        Entry { next, previous: AtomicPtr::default(), file: file.as_ptr(), size: file.len() };
    let entry = Box::into_raw(Box::new(entry));
    // SAFETY: no entry is ever freed.
    if let Some(next) = unsafe { next.as_ref() } {
        next.previous.store(entry, Relaxed);
    }
    DESCRIPTOR.first.store(entry, Release);
    DESCRIPTOR.relevant.store(entry, Relaxed);
    DESCRIPTOR.action.store(REGISTER, Relaxed);
    announce(&DESCRIPTOR);
}
