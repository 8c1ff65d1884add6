//! The queue of lessons that runs have left, and the lock of the one process that works it off.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use oatmill_oat::replace_file;
use xxhash_rust::xxh3::xxh3_64;

use super::{Cache, upkeep};

pub(super) const ENDING: &str = "lesson";

impl Cache {
    /// Runs that leave the same lesson leave one file.
    pub(crate) fn leave_lesson(&self, bytes: &[u8]) -> io::Result<()> {
        let path = self.folder.join(format!("run-{:016x}.{ENDING}", xxh3_64(bytes)));
        replace_file(&path, |mut file| file.write_all(bytes))
    }

    pub(crate) fn has_lesson(&self) -> bool {
        self.lessons().next().is_some()
    }

    /// Removes the oldest and returns it, so one that kills its learner does so only once.
    pub(crate) fn take_lesson(&self) -> io::Result<Option<Vec<u8>>> {
        let age = |path: &PathBuf| {
            path.metadata().and_then(|it| it.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
        };
        let Some(path) = self.lessons().min_by_key(age) else { return Ok(None) };
        let bytes = fs::read(&path).unwrap_or_default();
        match fs::remove_file(path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
            _ => Ok(Some(bytes)),
        }
    }

    /// What a learner locks. The system frees the lock of one that dies.
    pub(crate) fn learner_lock(&self) -> io::Result<File> {
        File::open(&self.folder)
    }

    fn lessons(&self) -> impl Iterator<Item = PathBuf> {
        let paths = self.folder.read_dir().into_iter().flatten().flatten().map(|file| file.path());
        paths.filter(|path| upkeep::has_ending(path, ENDING) && upkeep::is_ours(path))
    }
}
