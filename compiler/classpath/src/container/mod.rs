//! The files that hold classes: archives, folders and the JDK's image.

mod folder;
pub(crate) mod image;
mod manifest;
mod zip;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bytes::Bytes;
pub(crate) use folder::list as list_folder;
pub(crate) use manifest::Manifest;
use memmap2::Mmap;
pub(crate) use zip::{has as zip_has, list as list_zip};

use crate::Origin;

/// The most bytes that one entry of a container may have.
const MAX_ENTRY_SIZE: u64 = 1 << 30;

/// A container's files, by their paths within it.
pub(crate) type Listing = BTreeMap<Bytes, Resource>;

/// A file in a container, not yet read.
#[derive(Clone, Debug)]
pub(crate) enum Resource {
    File(PathBuf),
    Zip(zip::Entry),
}

impl Resource {
    /// How many bytes decompression will make of it.
    pub(crate) fn expanded_size(&self) -> u64 {
        match self {
            Self::File(_) => 0,
            Self::Zip(entry) => entry.size(),
        }
    }

    /// What messages call it, given its container and its path there.
    pub(crate) fn origin(&self, container: &Origin, path: &[u8]) -> Origin {
        match self {
            Self::File(file) => Origin::file(file),
            Self::Zip(_) => container.join(path),
        }
    }

    pub(crate) fn read(&self) -> io::Result<Bytes> {
        match self {
            // A process may have only so many mappings, and a folder any number of classes.
            Self::File(path) => {
                let file = File::open(path)?;
                read_exactly(&file, file.metadata()?.len())
            }
            Self::Zip(entry) => entry.read(),
        }
    }
}

/// Maps a file into memory.
#[expect(unsafe_code)]
pub(crate) fn map(path: &Path) -> io::Result<Bytes> {
    // Opening a pipe would wait for its writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("this is not a regular file"));
    }
    // SAFETY: the mapping is only read. Like a JVM, oatmill requires that the files of a class
    // path are not rewritten in place while they are in use.
    unsafe { Mmap::map(&File::open(path)?) }.map(Bytes::from_owner)
}

/// Reads all of something that claims to have `size` bytes, and stops soon if it has more.
fn read_exactly(reader: impl Read, size: u64) -> io::Result<Bytes> {
    if size > MAX_ENTRY_SIZE {
        return Err(io::Error::other(format!("{size} bytes are over the limit of 1 GiB")));
    }
    let mut bytes = Vec::with_capacity(size as usize);
    if reader.take(size + 1).read_to_end(&mut bytes)? as u64 != size {
        return Err(io::Error::other(format!("its size is not the stated {size} bytes")));
    }
    Ok(bytes.into())
}
