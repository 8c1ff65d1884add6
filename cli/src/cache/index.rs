//! A record that an entry was found fresh, which holds until one of the files involved is touched.
//!
//! The file is a stamp, two bytes that tell of Android, the size of the classes' fingerprints and those,
//! then the names of modules and two lists of paths with an empty one between, with a NUL after each.
//! The stamp is a hash of the rest and of the watched paths' metadata, so a torn or damaged index
//! only fails to match.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use oatmill_classpath::{Dex, Fingerprints, files_of_folder};
use xxhash_rust::xxh3::Xxh3;

pub(super) const ENDING: &str = "index";

/// The coarsest clock of a file system. A file younger than this may change again unnoticed.
const CLOCK_TICK: Duration = Duration::from_secs(2);

type Stamp = [u8; 16];

pub(super) struct Index {
    pub(super) uses: Vec<String>,
    pub(super) dex: Dex,
    pub(super) needs_android: bool,
    pub(super) classes: Fingerprints,
    pub(super) local_paths: Vec<PathBuf>,
    /// Files, folders of classes, and paths at which there is nothing.
    pub(super) watched: Vec<PathBuf>,
}

impl Index {
    /// Reads an index that still holds for a check that began at `start`, and notes its use.
    pub(super) fn read_if_current(path: &Path, start: SystemTime) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let (stamp, body) = bytes.split_first_chunk()?;
        let index = Self::parse(body)?;
        (index.stamp(body, start)? == *stamp).then(|| {
            // A cache that cannot be written is as good to read.
            let _ = File::open(path).and_then(|file| file.set_modified(start));
            index
        })
    }

    /// Where the input of this name is. The entry's code does not say.
    pub(super) fn locate(path: &Path, name: &Path) -> Option<PathBuf> {
        let bytes = fs::read(path).ok()?;
        let index = Self::parse(bytes.get(size_of::<Stamp>()..)?)?;
        index.watched.into_iter().find(|watched| watched.ends_with(name))
    }

    fn parse(body: &[u8]) -> Option<Self> {
        let (&[dex, needs_android], rest) = body.split_first_chunk()?;
        let dex = *[Dex::Absent, Dex::Resource, Dex::Code].get(usize::from(dex))?;
        let (size, rest) = rest.split_first_chunk()?;
        let (classes, names) = rest.split_at_checked(usize::from_le_bytes(*size))?;
        let classes = Fingerprints::from_bytes(classes);
        let mut parts = names.strip_suffix(b"\0")?.split(|&byte| byte == 0);
        let uses = str::from_utf8(parts.next()?).ok()?.split_whitespace().map(Into::into).collect();
        let [local_paths, watched] = [(); 2].map(|()| {
            let list = parts.by_ref().take_while(|part| !part.is_empty());
            list.map(|path| OsStr::from_bytes(path).into()).collect()
        });
        Some(Self { uses, dex, needs_android: needs_android != 0, classes, local_paths, watched })
    }

    /// Records a check that began at `start`. If that fails, the next run checks again.
    pub(super) fn write(&self, path: &Path, start: SystemTime) {
        let body = self.body();
        let stamp = self.stamp(&body, start).unwrap_or_default();
        // In place, since the file is also a lock.
        let _ = fs::write(path, [&stamp, &*body].concat());
    }

    /// Writes an index that vouches for nothing, and only says where the inputs are.
    pub(super) fn write_unchecked(path: &Path, watched: Vec<PathBuf>) {
        let (uses, local_paths, dex) = Default::default();
        let classes = Fingerprints::from_bytes(&[]);
        let index = Self { uses, dex, needs_android: false, classes, local_paths, watched };
        let _ = fs::write(path, [&Stamp::default(), &*index.body()].concat());
    }

    fn body(&self) -> Vec<u8> {
        let uses = self.uses.join(" ");
        let between = PathBuf::new();
        let paths = self.local_paths.iter().chain([&between]).chain(&self.watched);
        let paths = paths.map(|path| path.as_os_str().as_bytes());
        let parts = [uses.as_bytes()].into_iter().chain(paths);
        let names = parts.flat_map(|part| part.iter().copied().chain([0]));
        let classes = self.classes.as_bytes();
        let android = [self.dex as u8, self.needs_android.into()];
        let mut body = [&android, &classes.len().to_le_bytes()[..], classes].concat();
        body.extend(names);
        body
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
        for path in &self.watched {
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
pub(super) fn lock(path: &Path) -> io::Result<File> {
    let file = File::options().append(true).create(true).open(path)?;
    file.lock().map(|()| file)
}
