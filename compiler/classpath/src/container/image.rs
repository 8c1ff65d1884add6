//! The JDK's `lib/modules`, a "jimage": an index of resources, then their bytes.
//!
//! The index is a header, a perfect hash table of offsets to locations, the locations, and the
//! strings that they name. Its words are in the byte order of the machine that it is for.

use std::fs::File;
use std::os::unix::fs::FileExt;

use bytes::Bytes;

use super::inflate;
use crate::FormatError;
use crate::reader::{Reader, Result, ensure, malformed};

const MAGIC: u32 = 0xcafe_dada;
const HASH_MULTIPLIER: u32 = 0x0100_0193;
const MAJOR_VERSION: u32 = 1;
const COMPRESSED_MAGIC: u32 = 0xcafe_fafa;

/// A parsed index.
#[derive(Debug)]
pub(crate) struct Image {
    bytes: Bytes,
    index_size: usize,
    redirects: Bytes,
    offsets: Bytes,
    locations: Bytes,
    strings: Bytes,
}

/// The resource `/module/parent/base.extension`.
pub(crate) struct Location<'a> {
    pub(crate) module: &'a [u8],
    pub(crate) parent: &'a [u8],
    pub(crate) base: &'a [u8],
    pub(crate) extension: &'a [u8],
    pub(crate) content: Content,
}

/// Where a resource's bytes are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Content {
    offset: u32,
    size: u32,
    is_compressed: bool,
}

impl Image {
    pub(crate) fn parse(bytes: Bytes) -> Result<Self> {
        let mut reader = Reader::new(&bytes);
        let mut word = || reader.array().map(u32::from_ne_bytes);
        ensure!(word() == Ok(MAGIC), "this is not a JDK image for this machine");
        let version = word()? >> 16;
        ensure!(version == MAJOR_VERSION, "image version {version} is not supported");
        let (_flags, _resources, slots) = (word()?, word()?, word()?);
        let sizes = [4 * slots as usize, 4 * slots as usize, word()? as usize, word()? as usize];
        let [redirects, offsets, locations, strings] =
            sizes.map(|size| reader.take(size).map(|part| bytes.slice_ref(part)));
        let index_size = bytes.len() - reader.rest().len();
        Ok(Self {
            redirects: redirects?,
            offsets: offsets?,
            locations: locations?,
            strings: strings?,
            index_size,
            bytes,
        })
    }

    /// What follows the index.
    pub(crate) fn resources(&self) -> &[u8] {
        &self.bytes[self.index_size..]
    }

    pub(crate) fn locations(&self) -> impl ExactSizeIterator<Item = Result<Location<'_>>> {
        self.offsets.as_chunks().0.iter().map(|&offset| self.location(u32::from_ne_bytes(offset)))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Looks up the class file of a class in a package. The redirect at a path's hash is zero for a
    /// miss, the complement of the path's slot, or else the seed of a second hash.
    pub(crate) fn find_class(&self, module: &[u8], name: &[u8]) -> Result<Option<Content>> {
        let (redirects, offsets) = (self.redirects.as_chunks().0, self.offsets.as_chunks().0);
        let slot = |seed| {
            let add = |hash: u32, &byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte);
            let path = [b"/", module, b"/", name, b".class"];
            let hash = path.iter().fold(seed, |hash, part| part.iter().fold(hash, add));
            ((hash & 0x7fff_ffff) as usize).checked_rem(offsets.len())
        };
        let slot = match slot(HASH_MULTIPLIER).map_or(0, |slot| i32::from_ne_bytes(redirects[slot]))
        {
            0 => None,
            complement @ ..0 => Some(!complement as usize),
            seed => slot(seed.cast_unsigned()),
        };
        let Some(&offset) = slot.and_then(|slot| offsets.get(slot)) else { return Ok(None) };
        let found = self.location(u32::from_ne_bytes(offset))?;
        let is_meant = (found.module, found.extension) == (module, b"class")
            && name.strip_prefix(found.parent).and_then(|it| it.strip_prefix(b"/"))
                == Some(found.base);
        Ok(is_meant.then_some(found.content))
    }

    /// A location is a run of attributes, each a byte of kind and length, then a big-endian value.
    fn location(&self, offset: u32) -> Result<Location<'_>> {
        let mut reader = Reader::at(&self.locations, offset)?;
        let mut values = [0; 8];
        for _ in 0..values.len() {
            let first = usize::from(reader.u8()?);
            let (kind @ 1..8, length) = (first >> 3, (first & 7) + 1) else { break };
            ensure!(length <= 4, "the image is 4 GiB or more");
            let value = reader.take(length)?;
            values[kind] = value.iter().fold(0, |value, &byte| value << 8 | u32::from(byte));
        }
        let [_, module, parent, base, extension, offset, compressed_size, size] = values;
        let is_compressed = compressed_size != 0;
        let size = if is_compressed { compressed_size } else { size };
        Ok(Location {
            module: self.string(module)?,
            parent: self.string(parent)?,
            base: self.string(base)?,
            extension: self.string(extension)?,
            content: Content { offset, size, is_compressed },
        })
    }

    fn string(&self, offset: u32) -> Result<&[u8]> {
        let rest = Reader::at(&self.strings, offset)?.rest();
        let length = memchr::memchr(0, rest);
        Ok(&rest[..length.ok_or_else(|| malformed!("a string of the index has no end"))?])
    }

    /// A resource, which shares the mapping unless it is compressed.
    pub(crate) fn read(&self, content: Content) -> Result<Bytes> {
        self.expand(content, self.bytes.slice_ref(self.stored(content)?))
    }

    /// A copy of a resource, from the file that is mapped from `start`. Touching the mapping would bring in the
    /// pages around the resource too, and a program uses only one class in ten.
    pub(crate) fn copy(&self, file: &File, start: u64, content: Content) -> Result<Bytes> {
        let mut stored = vec![0; self.stored(content)?.len()];
        let offset = start + self.index_size as u64 + u64::from(content.offset);
        file.read_exact_at(&mut stored, offset).map_err(FormatError::new)?;
        self.expand(content, stored.into())
    }

    fn stored(&self, content: Content) -> Result<&[u8]> {
        Reader::at(self.resources(), content.offset)?.take(content.size as usize)
    }

    fn expand(&self, content: Content, stored: Bytes) -> Result<Bytes> {
        if !content.is_compressed {
            return Ok(stored);
        }
        let mut header = Reader::new(&stored);
        ensure!(header.array()? == COMPRESSED_MAGIC.to_ne_bytes(), "its compression is damaged");
        let (_compressed_size, size) = (header.take(8)?, u64::from_ne_bytes(header.array()?));
        let method = self.string(u32::from_ne_bytes(header.array()?))?;
        let _settings_and_is_last = header.take(5)?;
        match method {
            b"zip" => inflate(header.rest(), true, size).map_err(FormatError::new),
            _ => Err(malformed!(
                "jlink's {} compression is not supported; link the JDK with zip compression or none",
                method.escape_ascii()
            )),
        }
    }
}
