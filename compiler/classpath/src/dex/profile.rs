//! ART's binary profiles, versions 010 and 015, which name methods and classes by their indices in a
//! DEX file. A `.dm` file is an archive with one in it, and so is an APK that has a baseline profile.

use std::path::Path;

use bytes::Bytes;

use super::DexFile;
use crate::FormatError;
use crate::container::{self, crc32};
use crate::reader::{Reader, Result, ensure, malformed};

const MAGIC: &[u8] = b"pro\0";
const ENTRIES: [&[u8]; 2] = [b"primary.prof", b"assets/dexopt/baseline.prof"];
/// The most bytes of a profile, with all its parts expanded. A real one has a hundredth of that.
const MAX_SIZE: u64 = 16 << 20;
/// What stands in place of a number of classes, in an inline cache.
const MISSING_TYPES: u8 = 6;
const MEGAMORPHIC: u8 = 7;
/// The bits for a method's flags.
const STARTUP: u16 = 2;
const POST_STARTUP: u16 = 4;

/// The types of the sections of version 015.
const DEX_FILES: u32 = 0;
const EXTRA_DESCRIPTORS: u32 = 1;
const CLASSES: u32 = 2;
const METHODS: u32 = 3;

/// A parsed profile.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct BinaryProfile {
    /// What it says of each DEX file.
    pub files: Vec<FileProfile>,
    /// The descriptors of classes that the DEX file which uses them has no index for.
    pub descriptors: Vec<Box<[u8]>>,
}

/// What a profile says of one DEX file. Its methods are indices in that.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct FileProfile {
    checksum: u32,
    method_count: u32,
    /// Version 010 lacks it, and has no extra descriptors.
    type_count: Option<u32>,
    /// The classes that start-up uses.
    pub classes: Vec<Type>,
    /// The methods that run at start-up.
    pub startup: Vec<u16>,
    /// Those that run after it.
    pub post_startup: Vec<u16>,
    /// Those that run often, each with its inline caches.
    pub hot: Vec<(u16, Vec<InlineCache>)>,
}

/// A class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// That with this index in the profile's file of this number.
    InFile(u16, u16),
    /// That of this one of the [descriptors](BinaryProfile::descriptors).
    Extra(u16),
}

/// The position of a call, and its receivers.
pub type InlineCache = (u16, Receivers);

/// The classes of a call's receivers.
#[derive(Debug, PartialEq, Eq)]
pub enum Receivers {
    /// These.
    Seen(Vec<Type>),
    /// Too many.
    Megamorphic,
    /// One that has no name.
    Missing,
}

impl FileProfile {
    fn ty(&self, number: u16, index: u16) -> Type {
        match self.type_count.and_then(|count| u32::from(index).checked_sub(count)) {
            Some(extra) => Type::Extra(extra as u16),
            None => Type::InFile(number, index),
        }
    }

    /// Reads a bit for each method, for each of these flags that has a bitmap.
    fn read_bitmaps(&mut self, reader: &mut Reader<'_>, flags: u16) -> Result<()> {
        let count = self.method_count as usize;
        let bits = reader.take(((flags >> 1).count_ones() as usize * count).div_ceil(8))?;
        let lists = [(STARTUP, &mut self.startup), (POST_STARTUP, &mut self.post_startup)];
        for (row, (_, list)) in lists.into_iter().filter(|it| flags & it.0 != 0).enumerate() {
            let is_set = |bit: usize| bits[bit / 8] >> (bit % 8) & 1 != 0;
            list.extend((0..=u16::MAX).take(count).filter(|&it| is_set(row * count + it as usize)));
        }
        Ok(())
    }
}

impl BinaryProfile {
    /// Whether bytes that start so are for [`Self::parse`].
    pub fn recognizes(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC) || bytes.starts_with(b"PK\x03\x04")
    }

    /// The number of its part that was made for this file. ART takes a checksum from the archive, or
    /// else from the file's header.
    pub fn part_for(&self, file: &DexFile) -> Option<usize> {
        let sums = [Reader::at(file.bytes(), 8).ok()?.le32().ok()?, crc32(file.bytes())];
        let fits =
            |it: &FileProfile| it.method_count == file.methods.count && sums.contains(&it.checksum);
        self.files.iter().position(fits)
    }

    /// The bytes of the profile in a `.dm` file or an APK, if that can be read and has one.
    pub fn in_archive(path: &Path) -> Option<Bytes> {
        container::guard();
        container::read_from_zip(container::map(path).ok()?, |name| ENTRIES.contains(&name))
    }

    /// Reads a profile, or an archive that has one.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if bytes.starts_with(MAGIC) {
            return Self::parse_bare(bytes);
        }
        let is_profile = |name: &[u8]| ENTRIES.contains(&name);
        let entry = container::read_from_zip(Bytes::copy_from_slice(bytes), is_profile);
        Self::parse_bare(
            &entry.ok_or_else(|| malformed!("the archive has no whole profile in it"))?,
        )
    }

    fn parse_bare(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        ensure!(reader.take(MAGIC.len())? == MAGIC, "this is no profile of ART's");
        match &reader.array()? {
            b"010\0" => Self::parse_010(reader),
            b"015\0" => Self::parse_015(reader, bytes),
            other => {
                let version = other[..3].escape_ascii();
                Err(malformed!("ART's profile version {version} is not supported; 010 and 015 are"))
            }
        }
    }

    fn parse_010(mut header: Reader<'_>) -> Result<Self> {
        let (count, size, stored_size) = (header.u8()?, header.le32()?, header.le32()?);
        let body = expand(header.take(stored_size as usize)?, size, &mut { MAX_SIZE })?;
        let mut reader = Reader::new(&body);
        let read_row = |_| {
            let (name_size, classes, hot_size) = (reader.le16()?, reader.le16()?, reader.le32()?);
            let (checksum, method_count) = (reader.le32()?, reader.le32()?);
            reader.take(name_size.into())?;
            Ok((FileProfile { checksum, method_count, ..Default::default() }, classes, hot_size))
        };
        let rows = (0..count).map(read_row).collect::<Result<Vec<_>>>()?;
        let mut profile = Self::default();
        for (number, (mut file, classes, hot_size)) in (0..).zip(rows) {
            // A cache has so many groups of classes, each from one file.
            file.hot = hot_methods(reader.take(hot_size as usize)?, |reader, groups| {
                let mut types = Vec::new();
                for _ in 0..groups {
                    let (number, count) = (reader.u8()?.into(), reader.u8()?);
                    let indices = reader.records(count)?.iter().copied().map(u16::from_le_bytes);
                    types.extend(indices.map(|index| Type::InFile(number, index)));
                }
                Ok(types)
            })?;
            file.classes = ascending(&mut reader, classes)?.map(|it| file.ty(number, it)).collect();
            file.read_bitmaps(&mut reader, STARTUP | POST_STARTUP)?;
            profile.files.push(file);
        }
        Ok(profile)
    }

    fn parse_015(mut header: Reader<'_>, bytes: &[u8]) -> Result<Self> {
        let (mut profile, mut room, count) = (Self::default(), MAX_SIZE, header.le32()?);
        for row in header.records::<16>(count)? {
            let mut row = Reader::new(row);
            let (ty, offset, stored_size, size) =
                (row.le32()?, row.le32()?, row.le32()?, row.le32()?);
            let stored = Reader::at(bytes, offset)?.take(stored_size as usize)?;
            profile.read_section(ty, Reader::new(&expand(stored, size, &mut room)?))?;
        }
        Ok(profile)
    }

    fn read_section(&mut self, ty: u32, mut reader: Reader<'_>) -> Result<()> {
        fn text<'a>(reader: &mut Reader<'a>) -> Result<&'a [u8]> {
            reader.le16().and_then(|size| reader.take(size.into()))
        }
        match ty {
            DEX_FILES => (0..reader.le16()?).try_for_each(|_| {
                let (checksum, type_count) = (reader.le32()?, Some(reader.le32()?));
                let (method_count, _name) = (reader.le32()?, text(&mut reader)?);
                self.files.push(FileProfile {
                    checksum,
                    method_count,
                    type_count,
                    ..Default::default()
                });
                Ok(())
            }),
            EXTRA_DESCRIPTORS => (0..reader.le16()?)
                .try_for_each(|_| text(&mut reader).map(|it| self.descriptors.push(it.into()))),
            CLASSES | METHODS => {
                while !reader.rest().is_empty() {
                    self.read_part(ty, &mut reader)?;
                }
                Ok(())
            }
            // ART too passes over what it does not know.
            _ => Ok(()),
        }
    }

    /// Reads the classes or the methods of one file.
    fn read_part(&mut self, ty: u32, reader: &mut Reader<'_>) -> Result<()> {
        let number = reader.le16()?;
        let file = self.files.get_mut(usize::from(number));
        let file = file.ok_or_else(|| malformed!("there is no DEX file {number}"))?;
        if ty == CLASSES {
            let count = reader.le16()?;
            file.classes = ascending(reader, count)?.map(|it| file.ty(number, it)).collect();
            return Ok(());
        }
        let size = reader.le32()?;
        let mut part = Reader::new(reader.take(size as usize)?);
        let flags = part.le16()?;
        file.read_bitmaps(&mut part, flags)?;
        file.hot = hot_methods(part.rest(), |reader, count| {
            Ok(ascending(reader, count.into())?.map(|it| file.ty(number, it)).collect())
        })?;
        Ok(())
    }
}

/// A part that is compressed, unless its size is given as zero.
fn expand(stored: &[u8], size: u32, room: &mut u64) -> Result<Bytes> {
    let left = room.checked_sub(u64::from(size).max(stored.len() as u64));
    *room = left.ok_or_else(|| malformed!("it expands to over {} MiB", MAX_SIZE >> 20))?;
    match size {
        0 => Ok(Bytes::copy_from_slice(stored)),
        _ => container::inflate(stored, true, size.into()).map_err(FormatError::new),
    }
}

/// Indices, each of which is stored as its distance from the one before.
fn ascending<'a>(
    reader: &mut Reader<'a>,
    count: u16,
) -> Result<impl Iterator<Item = u16> + use<'a>> {
    Ok(reader.records(count)?.iter().scan(0_u16, |index, &step| {
        *index = index.wrapping_add(u16::from_le_bytes(step));
        Some(*index)
    }))
}

/// `types` reads the classes of an inline cache, given the byte that they follow.
fn hot_methods(
    bytes: &[u8],
    types: impl Fn(&mut Reader<'_>, u8) -> Result<Vec<Type>>,
) -> Result<Vec<(u16, Vec<InlineCache>)>> {
    let (mut reader, mut methods, mut index) = (Reader::new(bytes), Vec::new(), 0_u16);
    while !reader.rest().is_empty() {
        let (step, count) = (reader.le16()?, reader.le16()?);
        ensure!(step > 0 || methods.is_empty(), "method {index} is listed twice");
        index =
            index.checked_add(step).ok_or_else(|| malformed!("a method's index is too large"))?;
        let read_cache = |_| {
            let position = reader.le16()?;
            Ok((
                position,
                match reader.u8()? {
                    MISSING_TYPES => Receivers::Missing,
                    MEGAMORPHIC => Receivers::Megamorphic,
                    count => Receivers::Seen(types(&mut reader, count)?),
                },
            ))
        };
        methods.push((index, (0..count).map(read_cache).collect::<Result<_>>()?));
    }
    Ok(methods)
}
