//! The files that hold classes: archives, folders and the JDK's image.

mod digest;
mod folder;
pub(crate) mod image;
mod manifest;
mod mapping;
mod zip;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::Arc;

use bytes::Bytes;
pub(crate) use digest::digest;
pub(crate) use folder::list as list_folder;
pub(crate) use libdeflater::crc32;
use libdeflater::{DecompressionError, Decompressor};
pub use manifest::Manifest;
pub(crate) use manifest::Reference;
pub(crate) use mapping::{guard, has_changed, is_blank, map, shed_pages};
pub use zip::JarWriter;
pub(crate) use zip::{
    MAGIC as ZIP_MAGIC, has as zip_has, is_zip, list as list_zip, read_first as read_from_zip,
};

use crate::Origin;

/// The most bytes that one entry of a container may have.
const MAX_ENTRY_SIZE: u64 = 1 << 30;
/// Deflate spends at least two bits on a run of 258 bytes.
const MAX_DEFLATE_RATIO: u64 = 1032;

/// A container's files, by their paths within it.
pub(crate) type Listing = BTreeMap<Bytes, Resource>;

/// A file in a container, not yet read.
#[derive(Clone, Debug)]
pub(crate) enum Resource {
    File(Arc<folder::ClassFile>),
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
            Self::File(file) => Origin::file(&file.path),
            Self::Zip(_) => container.join(path),
        }
    }

    pub(crate) fn read(&self) -> io::Result<Bytes> {
        match self {
            Self::File(file) => file.read(),
            Self::Zip(entry) => entry.read(),
        }
    }

    /// The [`crc32`] of its content.
    pub(crate) fn checksum(&self) -> io::Result<u32> {
        match self {
            Self::File(file) => file.read().map(|bytes| crc32(&bytes)),
            Self::Zip(entry) => Ok(entry.checksum),
        }
    }
}

/// Expands `stored` bytes that claim to make `size`, with no room set aside for what they cannot.
pub(crate) fn inflate(stored: &[u8], has_zlib_header: bool, size: u64) -> io::Result<Bytes> {
    thread_local! {
        /// It takes longer to make than most classes do to expand.
        static INFLATER: RefCell<Decompressor> = RefCell::new(Decompressor::new());
    }
    if size > MAX_DEFLATE_RATIO * stored.len() as u64 {
        return Err(wrong_size(size));
    }
    let mut bytes = vec![0; within_limit(size)?];
    let expand = match has_zlib_header {
        true => Decompressor::zlib_decompress,
        false => Decompressor::deflate_decompress,
    };
    match INFLATER.with_borrow_mut(|inflater| expand(inflater, stored, &mut bytes)) {
        Ok(length) if length == bytes.len() => Ok(bytes.into()),
        Err(DecompressionError::BadData) => Err(io::Error::other("corrupt deflate stream")),
        _ => Err(wrong_size(size)),
    }
}

/// Reads all of something that claims to have `size` bytes, and stops soon if it has more.
fn read_exactly(reader: impl Read, size: u64) -> io::Result<Bytes> {
    let mut bytes = Vec::with_capacity(within_limit(size)?);
    if reader.take(size + 1).read_to_end(&mut bytes)? as u64 != size {
        return Err(wrong_size(size));
    }
    Ok(bytes.into())
}

fn within_limit(size: u64) -> io::Result<usize> {
    match size <= MAX_ENTRY_SIZE {
        true => Ok(size as usize),
        false => Err(io::Error::other(format!("{size} bytes are over the limit of 1 GiB"))),
    }
}

fn wrong_size(stated: u64) -> io::Error {
    io::Error::other(format!("its size is not the stated {stated} bytes"))
}
