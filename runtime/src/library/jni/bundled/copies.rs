//! Files in memory that stand for those of a package. Each lasts as long as the process.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::FileExt;
use std::sync::Mutex;

use rustix::fs::{MemfdFlags, Mode, SealFlags, fchmod, fcntl_add_seals, fstat, memfd_create};

use crate::ground::config::config;
use crate::ground::state;
use crate::library::LIBRARY;

state! {
    by_name: Mutex<BTreeMap<String, &'static Copy>> = Mutex::new(BTreeMap::new()),
}

/// It has the size of its original from the start, and the bytes once something is to read them.
pub(super) struct Copy {
    /// The original's path from the package's root.
    pub(super) name: String,
    pub(super) is_folder: bool,
    file: File,
    path: CString,
    unwritten: Mutex<Option<&'static [u8]>>,
}

/// That of a file or a folder, if the package has one at this path.
pub(super) fn of(path: &CStr) -> Option<io::Result<&'static Copy>> {
    let bundle = config().bundle?;
    let name = bundle.name_of(super::as_path(path))?;
    let mut all = LIBRARY.jni.bundled.copies.by_name.lock().unwrap();
    if let Some(&known) = all.get(&name) {
        return Some(Ok(known));
    }
    let copy = Copy::new(&name, bundle.part(&name).map(|part| part.bytes));
    Some(copy.map(|copy| *all.entry(name).or_insert(Box::leak(copy.into()))))
}

/// That of a folder, if this is a descriptor of one.
pub(super) fn folder_behind(descriptor: impl AsFd) -> Option<&'static Copy> {
    let identity = |file: &dyn AsFd| fstat(file).ok().map(|it| (it.st_dev, it.st_ino));
    let all = LIBRARY.jni.bundled.copies.by_name.lock().unwrap();
    all.values().copied().find(|it| it.is_folder && identity(&it.file) == identity(&descriptor))
}

impl Copy {
    fn new(name: &str, bytes: Option<&'static [u8]>) -> io::Result<Self> {
        let label = name.rsplit('/').next().unwrap_or_default();
        let file =
            File::from(memfd_create(label, MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
        file.set_len(bytes.map_or(0, <[u8]>::len) as u64)?;
        fchmod(&file, Mode::from_raw_mode(0o555))?;
        let path = CString::new(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
        let (is_folder, unwritten) = (bytes.is_none(), Some(bytes.unwrap_or_default()).into());
        Ok(Self { name: name.into(), is_folder, file, path, unwritten })
    }

    /// A path that gives the right answers about its kind and size.
    pub(super) fn for_asking(&self) -> &CStr {
        if self.is_folder { c"/" } else { &self.path }
    }

    /// A path at which it can be read.
    pub(super) fn filled(&self) -> io::Result<&CStr> {
        let mut unwritten = self.unwritten.lock().unwrap();
        if let Some(bytes) = *unwritten {
            self.file.write_all_at(bytes, 0)?;
            fcntl_add_seals(&self.file, SealFlags::GROW | SealFlags::SHRINK | SealFlags::WRITE)?;
            *unwritten = None;
        }
        Ok(&self.path)
    }
}
