//! Files in memory, which another process may rewrite or cut short while they are in use.
//!
//! To touch a page past a file's end raises `SIGBUS`. Under [`guard`] the mapping then reads as
//! zeros, which are only more bad input, and [`has_changed`] says that nothing made of it counts.

#![expect(unsafe_code, reason = "it maps files, and handles the signal that they can raise")]

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::fs::{self, File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{io, mem, ptr};

use bytes::Bytes;
use memmap2::{Mmap, MmapOptions};

/// By their addresses. Nobody touches a mapping under this lock, so a fault's handler may take it.
static MAPPED: Mutex<BTreeMap<usize, Mapped>> = Mutex::new(BTreeMap::new());
static EARLIER_ACTION: OnceLock<libc::sigaction> = OnceLock::new();

struct Mapped {
    path: PathBuf,
    file: Metadata,
    has_faulted: bool,
}

struct Mapping(Mmap);

impl AsRef<[u8]> for Mapping {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        mapped().remove(&self.0.as_ptr().addr());
    }
}

fn mapped() -> MutexGuard<'static, BTreeMap<usize, Mapped>> {
    MAPPED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Maps a file into memory.
pub(crate) fn map(path: &Path) -> io::Result<Bytes> {
    // Opening a pipe would wait for its writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("this is not a regular file"));
    }
    let file = File::open(path)?;
    let entry = Mapped { path: path.into(), file: file.metadata()?, has_faulted: false };
    let size = entry.file.len() as usize;
    // SAFETY: the mapping is only read, by code that checks each use of what it reads.
    let mapping = Mapping(unsafe { MmapOptions::new().len(size).map(&file) }?);
    mapped().insert(mapping.0.as_ptr().addr(), entry);
    Ok(Bytes::from_owner(mapping))
}

/// If these bytes are a whole mapping, lets go of its pages until they are read again.
pub(crate) fn shed_pages(bytes: &[u8]) {
    if mapped().contains_key(&bytes.as_ptr().addr()) {
        // SAFETY: the mapping has never been written to, so its pages come back as they were.
        unsafe {
            libc::madvise(bytes.as_ptr().cast_mut().cast(), bytes.len(), libc::MADV_DONTNEED)
        };
    }
}

/// Whether these bytes are a whole mapping that has come to read as zeros.
pub(crate) fn is_blank(bytes: &[u8]) -> bool {
    mapped().get(&bytes.as_ptr().addr()).is_some_and(|entry| entry.has_faulted)
}

/// Whether these bytes are a whole mapping whose file has been written to since. A file that has
/// only been replaced or removed has not.
pub(crate) fn has_changed(bytes: &[u8]) -> bool {
    mapped().get(&bytes.as_ptr().addr()).is_some_and(|Mapped { path, file, has_faulted }| {
        let stamp = |it: &Metadata| (it.len(), it.mtime(), it.mtime_nsec());
        let is_same_file = |now: &Metadata| (now.dev(), now.ino()) == (file.dev(), file.ino());
        let now = fs::metadata(path).ok().filter(is_same_file);
        *has_faulted || now.is_some_and(|now| stamp(&now) != stamp(file))
    })
}

/// From now on the process survives a fault in a mapping. Any other goes to the earlier handler.
pub(crate) fn guard() {
    // SAFETY: zeros are an action with an empty mask, and the handler's type is as the flag says.
    EARLIER_ACTION.get_or_init(|| unsafe {
        let mut earlier: libc::sigaction = mem::zeroed();
        let sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
        let own =
            libc::sigaction { sa_sigaction: on_fault as *const () as usize, sa_flags, ..earlier };
        libc::sigaction(libc::SIGBUS, &raw const own, &raw mut earlier);
        earlier
    });
}

type Handler = extern "C" fn(c_int, &libc::siginfo_t, *mut c_void);

extern "C" fn on_fault(signal: c_int, info: &libc::siginfo_t, context: *mut c_void) {
    // SAFETY: with this code, the signal has an address.
    if info.si_code == libc::BUS_ADRERR && blank(unsafe { info.si_addr() }.addr()) {
        return;
    }
    let earlier = EARLIER_ACTION.wait();
    // SAFETY: the flag tells the handler's type. Otherwise the signal comes again, to that action.
    unsafe {
        if earlier.sa_flags & libc::SA_SIGINFO != 0 {
            mem::transmute::<usize, Handler>(earlier.sa_sigaction)(signal, info, context);
        } else {
            libc::sigaction(signal, earlier, ptr::null_mut());
            libc::raise(signal);
        }
    }
}

/// Puts zeros in the place of the mapping that has this address, if there is one.
fn blank(address: usize) -> bool {
    let mut mapped = mapped();
    let Some((&start, entry)) = mapped.range_mut(..=address).next_back() else { return false };
    let size = entry.file.len() as usize;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
    let start = ptr::without_provenance_mut::<c_void>(start);
    // SAFETY: it replaces only the mapping, which its owner cannot unmap while the lock is held.
    let is_blank = address - start.addr() < size
        && unsafe { libc::mmap(start, size, libc::PROT_READ, flags, -1, 0) } == start;
    entry.has_faulted |= is_blank;
    is_blank
}
