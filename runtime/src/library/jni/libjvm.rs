//! The `libjvm.so` that the JDK's libraries link against, made in memory.
//!
//! It defines what their C code really calls. Their other imports are only behind natives that
//! [`crate::library::natives`] replaces, or that we lack; each of those gets a stub that throws its
//! name.

use std::error::Error;
use std::ffi::{CStr, CString, c_char, c_int};
use std::fs::File;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;

use object::read::elf::ElfFile64;
use object::{NativeEndian, Object as _, ObjectSymbol};

use super::arch::VaList;
use super::export::{Pointer, attached, bare};
use super::{bundled, elf, invocation, is_supported};
use crate::ground::{bundle, state};
use crate::library::LIBRARY;
use crate::library::jdk::jni::{LIBJVM_VERSION, REPLACED_LIBRARIES};
use crate::library::jdk::management::{GET_VERSION_INDEX, INTERFACE_LENGTH};
use crate::library::management::memory::time_since_full_collection;
use crate::library::prelude::*;

state! {
    libjava: OnceLock<Pointer> = OnceLock::new(),
    interface: OnceLock<[usize; INTERFACE_LENGTH]> = OnceLock::new(),
}

unsafe extern "C" {
    fn vsnprintf(
        buffer: *mut c_char,
        size: usize,
        format: *const c_char,
        args: *mut VaList,
    ) -> c_int;
    fn vfprintf(file: *mut libc::FILE, format: *const c_char, args: *mut VaList) -> c_int;
}

pub(super) fn load(jdk_home: &Path) -> Result<(), Box<dyn Error + Send + Sync>> {
    let libjava = jdk_home.join("lib/libjava.so");
    let mapped;
    let parsed = ElfFile64::<NativeEndian>::parse(match bundle::find(&libjava) {
        Some(part) => part.bytes,
        None => {
            let file =
                File::open(&libjava).map_err(|error| format!("{}: {error}", libjava.display()))?;
            // SAFETY: an installed JDK does not change under a running program.
            mapped = unsafe { memmap2::Mmap::map(&file) }?;
            &*mapped
        }
    })?;
    let imports = parsed.dynamic_symbols().filter(ObjectSymbol::is_undefined);
    let imports =
        imports.filter_map(|symbol| symbol.name().ok()).filter(|name| name.starts_with("JVM_"));

    let mut symbols = definitions();
    let defined = symbols.len();
    for name in imports {
        if symbols[..defined].iter().all(|symbol| symbol.0 != name) {
            symbols.push((name, missing(name)));
        }
    }
    // SAFETY: the name is a C string, and a new descriptor has no other owner.
    let mut memory = match unsafe { libc::memfd_create(c"libjvm.so".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => return Err(io::Error::last_os_error().into()),
        // SAFETY: as above.
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    let library = elf::library("libjvm.so", LIBJVM_VERSION, &symbols);
    memory.write_all(&library).map_err(|cause| {
        format!(
            "cannot write the {} bytes of libjvm.so to a file in memory: {cause}",
            library.len()
        )
    })?;
    // A debugger opens this path too, and to it `self` would mean itself.
    let process = std::fs::read_link("/proc/self")?;
    let path = format!("/proc/{}/fd/{}", process.display(), memory.as_raw_fd());
    open(&CString::new(path)?, libc::RTLD_GLOBAL)?;
    // The loader knows it by that path, which must never name another file.
    std::mem::forget(memory);
    let handle = open(&CString::new(libjava.as_os_str().as_bytes())?, libc::RTLD_LOCAL)?;
    LIBRARY.jni.libjvm.libjava.get_or_init(|| handle);
    Ok(())
}

pub(super) fn find_in_libjava(symbol: &CStr) -> Pointer {
    find(*LIBRARY.jni.libjvm.libjava.get().expect("JNI has started"), symbol)
}

fn open(path: &CStr, scope: c_int) -> Result<Pointer, String> {
    let flags = libc::RTLD_LAZY | scope;
    bundled::open(path, flags).unwrap_or_else(|| open_file(path, flags))
}

pub(super) fn open_file(path: &CStr, flags: c_int) -> Result<Pointer, String> {
    // SAFETY: running a library's initialisers is what the program asks for.
    let handle = Pointer::to(unsafe { libc::dlopen(path.as_ptr(), flags) });
    let error = || {
        // SAFETY: the message is this thread's own, and is copied at once.
        Pointer::to(unsafe { libc::dlerror() }).text().unwrap_or_default().to_string_lossy().into()
    };
    if handle.is_null() { Err(error()) } else { Ok(handle) }
}

fn find(library: Pointer, symbol: &CStr) -> Pointer {
    // SAFETY: the handle is from `dlopen`.
    Pointer::to(unsafe { libc::dlsym(library.raw(), symbol.as_ptr()) })
}

fn missing(name: &str) -> usize {
    let message = format!("oatmill does not implement {name}");
    attached(move |thread: &Thread| {
        Err::<(), _>(Exception::UNSATISFIED_LINK.throw(thread, &message))
    })
}

/// The table that the management libraries insist on when they are loaded. Built-ins replace the
/// natives of the platform's beans. The others ask for HotSpot's own counters, and are refused.
fn management_interface(args: &mut VaList) -> u64 {
    let version = args.next(false);
    let interface = LIBRARY.jni.libjvm.interface.get_or_init(|| {
        let missing = attached(|thread: &Thread| {
            let native =
                thread.walk(|frame| ControlFlow::Break(frame.method)).expect("a native is running");
            let (class, name) = (native.class().java_name(), native.reference().name);
            let message = format_args!("oatmill does not measure what {class}.{name} asks for");
            Err::<(), _>(Exception::UNSUPPORTED_OPERATION.throw(thread, message))
        });
        let mut functions = [missing; INTERFACE_LENGTH];
        functions[GET_VERSION_INDEX] = bare(move |_| version);
        functions
    });
    Pointer::to(interface).0
}

pub(super) fn definitions() -> Vec<(&'static str, usize)> {
    let mutex = |operation: unsafe extern "C" fn(*mut libc::pthread_mutex_t) -> c_int| {
        // SAFETY: the argument is from `JVM_RawMonitorCreate`.
        bare(move |args| unsafe { operation(args.pointer().raw()) } as u64)
    };
    vec![
        ("JNI_GetCreatedJavaVMs", bare(invocation::created_vms)),
        (
            "JVM_FindLibraryEntry",
            bare(|args| find(args.pointer(), args.pointer().text().unwrap_or_default()).0),
        ),
        ("JVM_GetManagement", bare(management_interface)),
        ("JVM_IsStaticallyLinked", bare(|_| false.into())),
        ("JVM_IsSupportedJNIVersion", bare(|args| is_supported(args.next(false) as i32).into())),
        ("JVM_LoadLibrary", bare(load_library)),
        ("JVM_MaxObjectInspectionAge", bare(|_| time_since_full_collection().as_millis() as u64)),
        (
            "JVM_NanoTime",
            bare(|_| crate::ground::platform::read_clock(libc::CLOCK_MONOTONIC) as u64),
        ),
        ("JVM_NativePath", bare(|args| args.pointer().0)),
        ("JVM_RawMonitorCreate", bare(|_| new_mutex().0)),
        ("JVM_RawMonitorDestroy", bare(free_mutex)),
        ("JVM_RawMonitorEnter", mutex(libc::pthread_mutex_lock)),
        ("JVM_RawMonitorExit", mutex(libc::pthread_mutex_unlock)),
        // SAFETY: the handle is from `JVM_LoadLibrary`.
        ("JVM_UnloadLibrary", bare(|args| unsafe { libc::dlclose(args.pointer().raw()) } as u64)),
        ("jio_fprintf", bare(|args| print(args, |rest| rest))),
        ("jio_snprintf", bare(|args| format(args, |rest| rest))),
        ("jio_vfprintf", bare(|args| print(args, |rest| rest.pointer().raw()))),
        ("jio_vsnprintf", bare(|args| format(args, |rest| rest.pointer().raw()))),
    ]
}

fn load_library(args: &mut VaList) -> u64 {
    let (path, should_throw) =
        (args.pointer().text().unwrap_or_default(), args.next(false) as u8 != 0);
    let throw = |error| {
        let message = format!("{}: {error}", path.to_string_lossy());
        super::transition::from_c(|thread| {
            _ = thread.scope(|thread| Exception::UNSATISFIED_LINK.throw(thread, message))
        });
    };
    let home = &crate::ground::config::config().jdk_home;
    let is_this = |name| path.to_bytes() == home.join(name).as_os_str().as_bytes();
    let path = if REPLACED_LIBRARIES.into_iter().any(is_this) { c"libjvm.so" } else { path };
    open(path, libc::RTLD_LOCAL)
        .map_err(|error| should_throw.then(|| throw(error)))
        .map_or(0, |handle| handle.0)
}

fn new_mutex() -> Pointer {
    Pointer::to(Box::into_raw(Box::new(libc::PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP)))
}

fn free_mutex(args: &mut VaList) -> u64 {
    // SAFETY: the argument is from `new_mutex`.
    drop(unsafe { Box::from_raw(args.pointer().raw::<libc::pthread_mutex_t>()) });
    0
}

/// Finds the values to format, given the arguments after the format.
type Values = fn(&mut VaList) -> *mut VaList;

fn print(args: &mut VaList, values: Values) -> u64 {
    // SAFETY: C passes what `fprintf` takes.
    unsafe { vfprintf(args.pointer().raw(), args.pointer().raw(), values(args)) as u64 }
}

/// Unlike `snprintf`, it answers -1 if the text does not fit.
fn format(args: &mut VaList, values: Values) -> u64 {
    let (buffer, size) = (args.pointer(), args.next(false));
    // SAFETY: C passes what `snprintf` takes.
    let length =
        unsafe { vsnprintf(buffer.raw(), size as usize, args.pointer().raw(), values(args)) };
    if (length as u64) < size { length as u64 } else { u64::MAX }
}
