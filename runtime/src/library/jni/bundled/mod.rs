//! Lets the JDK's libraries run out of a package, and see its files.
//!
//! A file that C code asks for gets a [copy](copies) in memory, which `/proc` gives a path. A library is
//! loaded from such a copy. Its imports of the C library's functions for files are then pointed at
//! [hooks], which put that path in place of the one that was asked for.

mod copies;
mod hooks;
mod listings;

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::{CStr, CString, OsStr, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Mutex;

use object::read::elf::{ElfFile64, ProgramHeader};
use object::{NativeEndian, Object as _, ObjectSymbol, ObjectSymbolTable, RelocationTarget, elf};

use super::export::Pointer;
use super::libjvm::open_file;
use crate::ground::platform::page_size;
use crate::ground::{bundle, state};
use crate::library::LIBRARY;

state! {
    mod copies, hooks, listings;

    /// By the path of its copy, the path that each library seems to have.
    paths: Mutex<BTreeMap<CString, &'static CStr>> = Mutex::new(BTreeMap::new()),
}

fn as_path(text: &CStr) -> &Path {
    OsStr::from_bytes(text.to_bytes()).as_ref()
}

/// Loads a library, if the path is one in the package.
pub(super) fn open(path: &CStr, flags: c_int) -> Option<Result<Pointer, String>> {
    let bytes = bundle::find(as_path(path))?.bytes;
    Some(load(path, bytes, flags).map_err(|error| error.to_string()))
}

fn load(path: &CStr, bytes: &[u8], flags: c_int) -> Result<Pointer, Box<dyn Error>> {
    let file = ElfFile64::<NativeEndian>::parse(bytes)?;
    // The dynamic linker finds those that it needs by their names, once they are loaded.
    for needed in file.import_libraries()? {
        let beside = as_path(path).with_file_name(OsStr::from_bytes(needed?.name()));
        open(&CString::new(beside.as_os_str().as_bytes())?, libc::RTLD_LAZY).transpose()?;
    }
    let copy = copies::of(path).ok_or("it is no file")?;
    let copy = copy?.filled()?;
    // The lock also keeps another thread from using the library before it has its hooks.
    let mut paths = LIBRARY.jni.bundled.paths.lock().unwrap();
    let handle = open_file(copy, flags | libc::RTLD_NODELETE)?;
    if !paths.contains_key(copy) {
        redirect_imports(&file, handle, as_path(path))?;
        paths.insert(copy.into(), Box::leak(path.into()));
    }
    Ok(handle)
}

/// The path in the package of a library that the dynamic linker knows by this one.
fn original_path(copy: &CStr) -> Option<&'static CStr> {
    LIBRARY.jni.bundled.paths.lock().unwrap().get(copy).copied()
}

fn redirect_imports(
    file: &ElfFile64<'_, NativeEndian>,
    handle: Pointer,
    library: &Path,
) -> Result<(), Box<dyn Error>> {
    let mut link_map = std::ptr::null::<u64>();
    // SAFETY: the handle is a library's, and its link map starts with the base of its addresses.
    let base = unsafe {
        libc::dlinfo(handle.raw(), libc::RTLD_DI_LINKMAP, (&raw mut link_map).cast());
        *link_map
    };
    let mut segments = file.elf_program_headers().iter();
    let sealed = segments.find(|it| it.p_type(NativeEndian) == elf::PT_GNU_RELRO).map(|it| {
        let (start, page) = (base + it.p_vaddr(NativeEndian), page_size() as u64);
        [start, start + it.p_memsz(NativeEndian)].map(|address| address / page * page)
    });
    let protect = |protection| {
        let [start, end] = sealed.unwrap_or_default();
        // SAFETY: these are the pages that the dynamic linker has made read-only.
        match unsafe { libc::mprotect(Pointer(start).raw(), (end - start) as usize, protection) } {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        }
    };
    protect(libc::PROT_READ | libc::PROT_WRITE)?;
    let symbols = file.dynamic_symbol_table().ok_or("it has no symbols")?;
    for (address, relocation) in file.dynamic_relocations().into_iter().flatten() {
        if let RelocationTarget::Symbol(index) = relocation.target()
            && let Some(hook) =
                hooks::for_import(library, symbols.symbol_by_index(index)?.name_bytes()?)
        {
            Pointer(base + address).write(&[hook]);
        }
    }
    Ok(protect(libc::PROT_READ)?)
}
