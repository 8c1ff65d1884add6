//! What stands for a `DIR` of the C library, for a folder of a package.

use std::collections::{BTreeMap, VecDeque};
use std::os::fd::OwnedFd;
use std::sync::{Mutex, MutexGuard};

use crate::ground::config::config;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::jni::export::Pointer;

state! {
    /// C knows each by the address of its entry.
    open: Mutex<BTreeMap<u64, Listing>> = Mutex::new(BTreeMap::new()),
}

struct Listing {
    entry: Box<libc::dirent64>,
    /// Those that are yet to be read.
    names: VecDeque<&'static str>,
    _descriptor: Option<OwnedFd>,
}

fn all() -> MutexGuard<'static, BTreeMap<u64, Listing>> {
    LIBRARY.jni.bundled.listings.open.lock().unwrap()
}

pub(super) fn open(folder: &str, descriptor: Option<OwnedFd>) -> Pointer {
    let paths = config().bundle.into_iter().flat_map(|bundle| bundle.under(folder));
    let mut names = Vec::from_iter(paths.filter_map(|path| path.split('/').next()));
    names.dedup();
    // SAFETY: zeros are an entry of an unknown kind.
    let entry: Box<libc::dirent64> = Box::new(unsafe { std::mem::zeroed() });
    let handle = Pointer::to(&raw const *entry);
    all().insert(handle.0, Listing { entry, names: names.into(), _descriptor: descriptor });
    handle
}

/// The next entry or else null, if the listing is one of these.
pub(super) fn read(handle: Pointer) -> Option<Pointer> {
    let mut all = all();
    let Listing { entry, names, .. } = all.get_mut(&handle.0)?;
    let Some(name) = names.pop_front() else { return Some(Pointer(0)) };
    entry.d_name.fill(0);
    let (_, room) = entry.d_name.split_last_mut()?;
    room.iter_mut().zip(name.bytes()).for_each(|(place, byte)| *place = byte as _);
    Some(handle)
}

/// Says whether it was one of these.
pub(super) fn close(handle: Pointer) -> bool {
    all().remove(&handle.0).is_some()
}
