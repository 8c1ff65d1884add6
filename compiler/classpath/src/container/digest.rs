//! The hash of a file that is large, and is asked for again and again.

use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::sync::{Mutex, PoisonError};

use xxhash_rust::xxh3::Xxh3;

/// Aligned, since AMD's processors copy five times as slowly to a place that is a few bytes further
/// into its page than the source is, and `malloc` gives just such places to large blocks.
#[repr(align(4096))]
struct Buffer([u8; 64 << 10]);

/// A file's device, inode and ctime, of which no write leaves all alone.
type Identity = (u64, u64, i64, i64);

/// Hashes all of a file, unless it is the last that was hashed and has not been touched since.
/// Going through a mapping would add the whole file to the process's memory.
pub(crate) fn digest(file: &File) -> io::Result<u128> {
    static LAST: Mutex<Option<(Identity, u128)>> = Mutex::new(None);
    let now = file.metadata()?;
    let identity = (now.dev(), now.ino(), now.ctime(), now.ctime_nsec());
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, digest)) = last.filter(|(known, _)| *known == identity) {
        return Ok(digest);
    }
    let (mut hash, mut buffer, mut offset) = (Xxh3::new(), Box::new(Buffer([0; _])), 0);
    while let size @ 1.. = file.read_at(&mut buffer.0, offset)? {
        hash.update(&buffer.0[..size]);
        offset += size as u64;
    }
    Ok(last.insert((identity, hash.digest128())).1)
}
