//! ZIP archives, read from their central directory.

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use bytes::Bytes;
use rawzip::{
    CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipArchiveWriter, ZipSliceArchive,
};

use super::{Listing, Resource, crc32, inflate, read_exactly};

/// How an archive starts, unless something has been put before it.
pub(crate) const MAGIC: &[u8] = b"PK";

/// One file of an archive.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    archive: Arc<ZipSliceArchive<Bytes>>,
    place: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    pub(super) checksum: u32,
}

/// Lists an archive. Of two entries with one name the later counts, as it does for `java`.
pub(crate) fn list(bytes: &Bytes) -> Result<Listing, rawzip::Error> {
    let archive = Arc::new(ZipArchive::from_slice(bytes.clone())?);
    let mut listing = Listing::new();
    for record in archive.entries() {
        let record = record?;
        let (place, method) = (record.wayfinder(), record.compression_method());
        let entry =
            Entry { archive: Arc::clone(&archive), place, method, checksum: record.crc32() };
        listing.insert(bytes.slice_ref(record.file_path().as_ref()), Resource::Zip(entry));
    }
    Ok(listing)
}

/// Whether the bytes end as an archive does.
pub(crate) fn is_zip(bytes: &[u8]) -> bool {
    ZipArchive::from_slice(bytes).is_ok()
}

/// Whether an archive has such an entry, which is much quicker to tell than to list it.
pub(crate) fn has(bytes: &[u8], is_sought: impl Fn(&[u8]) -> bool) -> bool {
    ZipArchive::from_slice(bytes).is_ok_and(|archive| {
        let mut records = archive.entries().map_while(Result::ok);
        records.any(|record| is_sought(record.file_path().as_ref()))
    })
}

/// Reads the first such entry, and looks no further.
pub(crate) fn read_first(bytes: Bytes, is_sought: impl Fn(&[u8]) -> bool) -> Option<Bytes> {
    let archive = Arc::new(ZipArchive::from_slice(bytes).ok()?);
    let mut records = archive.entries().map_while(Result::ok);
    let record = records.find(|record| is_sought(record.file_path().as_ref()))?;
    let (place, method) = (record.wayfinder(), record.compression_method());
    Entry { archive: Arc::clone(&archive), place, method, checksum: record.crc32() }.read().ok()
}

impl Entry {
    pub(super) fn size(&self) -> u64 {
        self.place.uncompressed_size_hint()
    }

    pub(super) fn read(&self) -> io::Result<Bytes> {
        let entry = self.archive.get_entry(self.place).map_err(io::Error::other)?;
        let data = entry.data();
        let bytes = match self.method {
            CompressionMethod::STORE if data.len() as u64 == self.size() => {
                self.archive.get_ref().slice_ref(data)
            }
            CompressionMethod::STORE => read_exactly(data, self.size())?,
            CompressionMethod::DEFLATE => inflate(data, false, self.size())?,
            other => return Err(io::Error::other(format!("compression {other} is not supported"))),
        };
        if crc32(&bytes) != self.checksum {
            return Err(io::Error::other("its checksum is wrong"));
        }
        Ok(bytes)
    }
}

/// Writes an archive without compression or dates, so that the same files give the same bytes.
pub struct JarWriter<W>(ZipArchiveWriter<W>);

impl<W: Write> JarWriter<W> {
    /// Starts an empty one.
    pub fn new(out: W) -> Self {
        Self(ZipArchiveWriter::new(out))
    }

    /// Adds a file, or a folder if the path ends in a slash.
    pub fn add(&mut self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let mut add = || {
            if path.ends_with('/') {
                return self.0.new_dir(path).create().map(drop);
            }
            let (mut entry, config) = self.0.new_file(path).start()?;
            let mut data = config.wrap(&mut entry);
            data.write_all(bytes)?;
            let (_, descriptor) = data.finish()?;
            entry.finish(descriptor).map(drop)
        };
        add().map_err(io::Error::other)
    }

    /// Writes the directory.
    pub fn finish(self) -> io::Result<W> {
        self.0.finish().map_err(io::Error::other)
    }
}

impl<W> fmt::Debug for JarWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JarWriter")
    }
}
