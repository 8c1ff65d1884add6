//! A record that an entry was found fresh, which holds until one of the files involved is touched.
//!
//! The file is a stamp and then an [`Index`]. The stamp is a hash of that and of the watched paths'
//! metadata, so a torn or damaged index only fails to match.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use oatmill_classpath::{Dex, Fingerprints, files_of_folder};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::failure::Failure;

pub(super) const ENDING: &str = "index";

/// The coarsest clock of a file system. A file younger than this may change again unnoticed.
pub(crate) const CLOCK_TICK: Duration = Duration::from_secs(2);

type Stamp = [u8; 16];

/// Its paths are `OsString`s, since serde refuses a `PathBuf` that is not UTF-8.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Index {
    pub(super) uses: Vec<String>,
    pub(super) dex: Dex,
    pub(super) needs_android: bool,
    pub(super) classes: Fingerprints,
    pub(super) local_paths: Vec<OsString>,
    /// The code, and then files, folders of classes, and paths at which there is nothing.
    pub(super) watched: Vec<OsString>,
}

impl Index {
    /// Reads an index that still vouches for `code`, in a check that began at `start`.
    pub(super) fn read(path: &Path, code: &Path, start: SystemTime) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let (stamp, body) = bytes.split_first_chunk()?;
        let index: Self = postcard::from_bytes(body).ok()?;
        // In a cache that has been copied, it watches the original.
        let is_own = *index.watched.first()? == std::path::absolute(code).ok()?;
        (is_own && index.stamp(body, start)? == *stamp).then_some(index)
    }

    /// Likewise, and notes the entry's use.
    pub(super) fn read_if_current(path: &Path, code: &Path, start: SystemTime) -> Option<Self> {
        Self::read(path, code, start).inspect(|_| {
            // A cache that cannot be written is as good to read.
            let _ = File::open(path).and_then(|file| file.set_modified(start));
        })
    }

    /// Where the input of this name is. The entry's code does not say.
    pub(super) fn locate(path: &Path, name: &Path) -> Option<PathBuf> {
        let bytes = fs::read(path).ok()?;
        let index: Self = postcard::from_bytes(bytes.get(size_of::<Stamp>()..)?).ok()?;
        index.watched.into_iter().map(PathBuf::from).find(|watched| watched.ends_with(name))
    }

    /// Records a check that began at `start`. If that fails, the next run checks again.
    pub(super) fn write(&self, path: &Path, start: SystemTime) {
        let body = self.body();
        let stamp = self.stamp(&body, start).unwrap_or_default();
        // In place, since the file is also a lock.
        let _ = fs::write(path, [&stamp, &*body].concat());
    }

    /// Writes an index that vouches for nothing, and only says where the inputs are.
    pub(super) fn write_unchecked(path: &Path, watched: Vec<OsString>) {
        let index = Self { watched, ..Self::default() };
        let _ = fs::write(path, [&Stamp::default(), &*index.body()].concat());
    }

    fn body(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a vector takes any bytes")
    }

    /// `None` if a file has changed too lately to be vouched for.
    fn stamp(&self, body: &[u8], start: SystemTime) -> Option<Stamp> {
        let settled = (start - CLOCK_TICK).duration_since(SystemTime::UNIX_EPOCH).ok()?;
        let mut hash = Xxh3::new();
        hash.update(body);
        let mut add = |path: &Path, metadata: Option<Metadata>| {
            hash.update(path.as_os_str().as_bytes());
            let Some(file) = metadata else { return Some(()) };
            let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
            let numbers =
                [file.ino(), file.size()].into_iter().chain(times.map(i64::cast_unsigned));
            numbers.for_each(|number| hash.update(&number.to_le_bytes()));
            (Duration::new(file.ctime().cast_unsigned(), file.ctime_nsec() as u32) < settled)
                .then_some(())
        };
        for path in self.watched.iter().map(Path::new) {
            match path.metadata() {
                Ok(metadata) if metadata.is_dir() => {
                    files_of_folder(path).ok()?.try_for_each(|it| add(&it, it.metadata().ok()))?;
                }
                metadata => add(path, metadata.ok())?,
            }
        }
        Some(hash.digest128().to_le_bytes())
    }
}

/// Waits until no other process compiles the entry. The system frees the lock of one that dies.
pub(super) fn lock(path: &Path) -> Result<File, Failure> {
    let file = File::options().append(true).create(true).open(path);
    file.and_then(|file| file.lock().map(|()| file))
        .map_err(|cause| Failure::Job(format!("cannot lock {path:?}: {cause}")))
}
