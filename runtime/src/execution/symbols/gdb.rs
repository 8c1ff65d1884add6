//! GDB's JIT interface: a list of symbol files in memory, and a function for it to break at.

use std::arch::naked_asm;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32};
use std::sync::{Arc, Mutex};

use crate::execution::EXECUTION;
use crate::ground::state;
use crate::memory::Address;

const VERSION: u32 = 1;
const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;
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
    next: AtomicPtr<Self>,
    previous: AtomicPtr<Self>,
    file: usize,
    size: usize,
    /// The debugger reads only the fields above.
    _bytes: Cow<'static, [u8]>,
}

state! {
    /// Owns the list's entries, by the addresses of their code. Its lock is also the list's.
    entries: Mutex<BTreeMap<Address, Arc<Entry>>> = Mutex::new(BTreeMap::new()),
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

pub(super) fn register(code: Address, file: Cow<'static, [u8]>) {
    let mut entries = EXECUTION.symbols.gdb.entries.lock().unwrap();
    let next = DESCRIPTOR.first.load(Relaxed);
    let entry = Arc::new(Entry {
        next: next.into(),
        previous: AtomicPtr::default(),
        file: file.as_ptr().expose_provenance(),
        size: file.len(),
        _bytes: file,
    });
    let pointer = Arc::as_ptr(&entry).cast_mut();
    entries.insert(code, entry);
    // SAFETY: an entry is unlinked before it is dropped.
    if let Some(next) = unsafe { next.as_ref() } {
        next.previous.store(pointer, Relaxed);
    }
    DESCRIPTOR.first.store(pointer, Release);
    tell(REGISTER, pointer);
}

pub(super) fn unregister(code: Address) {
    let mut entries = EXECUTION.symbols.gdb.entries.lock().unwrap();
    let Some(entry) = entries.remove(&code) else { return };
    let (previous, next) = (entry.previous.load(Relaxed), entry.next.load(Relaxed));
    // SAFETY: as in `register`.
    let [before, after] = [previous, next].map(|it| unsafe { it.as_ref() });
    before.map_or(&DESCRIPTOR.first, |it| &it.next).store(next, Release);
    after.inspect(|it| it.previous.store(previous, Relaxed));
    tell(UNREGISTER, Arc::as_ptr(&entry).cast_mut());
}

fn tell(action: u32, entry: *mut Entry) {
    DESCRIPTOR.relevant.store(entry, Relaxed);
    DESCRIPTOR.action.store(action, Relaxed);
    announce(&DESCRIPTOR);
}
