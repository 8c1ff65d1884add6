//! Finds the parts of a file.

use std::ops::Range;

use oatmill_model::Isa;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::{Endianness, elf};
use xxhash_rust::xxh3::xxh3_64;

use super::{FORMAT_VERSION, MAGIC, Section, Symbol};
use crate::{Problem, isa};

/// A part of the image that a loader maps. The image's base is a multiple of 64 KiB, or at least
/// of the host's page size, and is added to every address in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment<'a> {
    /// Where it starts, a multiple of 64 KiB.
    pub address: u32,
    /// Its size in memory. Zeros follow `bytes`.
    pub size: u32,
    /// Where `bytes` lies in the file.
    pub file_offset: usize,
    /// What it starts with.
    pub bytes: &'a [u8],
    /// Whether it may be written.
    pub is_writable: bool,
    /// Whether it may be run.
    pub is_executable: bool,
}

/// Where the parts of a file lie. Every range is within the file.
#[derive(Debug)]
pub(crate) struct Layout {
    pub(crate) isa: Isa,
    pub(crate) version: u32,
    pub(crate) text_address: u32,
    pub(crate) slot_addresses: Range<u32>,
    pub(crate) text: Range<usize>,
    /// Without its magic and version.
    pub(crate) index: Range<usize>,
    pub(crate) tables: Range<usize>,
    pub(crate) constants: Range<usize>,
    pub(crate) strings: Range<usize>,
    pub(crate) symbols: Range<usize>,
    endian: Endianness,
    checksum: Range<usize>,
    /// Each segment, and the number of its bytes.
    segments: Vec<(Segment<'static>, usize)>,
}

impl Layout {
    pub(crate) fn parse(file: &[u8]) -> Result<Self, Problem> {
        if !file.starts_with(&elf::ELFMAG) {
            return Err(Problem::Foreign);
        }
        if file.len() < size_of::<elf::FileHeader64<Endianness>>() {
            return Err(Problem::Truncated);
        }
        let header = elf::FileHeader64::<Endianness>::parse(file).or(Err(Problem::Foreign))?;
        let endian = header.endian().or(Err(Problem::Foreign))?;
        let sections = header.sections(endian, file).or(Err(Problem::Truncated))?;
        let range_of = |section: &elf::SectionHeader64<_>| match section.file_range(endian) {
            Some((offset, size)) => within(file, offset, size),
            None => Ok(0..0),
        };
        // Before names are looked up, since a cut file may have lost them.
        sections.iter().try_for_each(|section| range_of(section).map(drop))?;
        let find =
            |section: Section| match sections.section_by_name(endian, section.name().as_bytes()) {
                Some((_, found)) => Ok(found),
                None if section == Section::Index => Err(Problem::Foreign),
                None => Err(Problem::MissingSection(section.name())),
            };
        let range = |section| range_of(find(section)?);
        let addresses_of = |section| {
            find(section).and_then(|found| addresses(found.sh_addr(endian), found.sh_size(endian)))
        };

        let index = range(Section::Index)?;
        let after_magic = file[index.clone()].strip_prefix(MAGIC).ok_or(Problem::Foreign)?;
        let (&version, group) = after_magic.split_first_chunk().ok_or(Problem::Truncated)?;
        let version = u32::from_le_bytes(version);
        if version != FORMAT_VERSION {
            return Err(Problem::Version(version));
        }
        let is_machine = |&isa: &Isa| isa::describe(isa).machine == header.e_machine(endian);
        let segments = header.program_headers(endian, file).or(Err(Problem::Truncated))?;
        let loads = segments.iter().filter(|segment| segment.p_type(endian) == elf::PT_LOAD);
        Ok(Self {
            isa: Isa::ALL.into_iter().find(is_machine).ok_or(Problem::Damaged("machine"))?,
            version,
            text_address: addresses_of(Section::Text)?.start,
            slot_addresses: addresses_of(Section::Slots)?,
            text: range(Section::Text)?,
            index: index.end - group.len()..index.end,
            tables: range(Section::Tables)?,
            constants: range(Section::Constants)?,
            strings: range(Section::Strings)?,
            symbols: range(Section::Symbols)?,
            endian,
            checksum: range(Section::Checksum)?,
            segments: loads.map(|load| segment(file, endian, load)).collect::<Result<_, _>>()?,
        })
    }

    pub(crate) fn segments<'a>(&self, file: &'a [u8]) -> impl Iterator<Item = Segment<'a>> {
        self.segments.iter().map(|&(segment, length)| Segment {
            bytes: &file[segment.file_offset..][..length],
            ..segment
        })
    }

    /// The symbol at an index that does not count the null symbol.
    #[inline]
    pub(crate) fn symbol(&self, file: &[u8], index: u32) -> Option<Symbol> {
        let offset = (index as usize + 1) * size_of::<elf::Sym64<Endianness>>();
        let bytes = file[self.symbols.clone()].get(offset..)?;
        let (symbol, _) = object::from_bytes::<elf::Sym64<_>>(bytes).ok()?;
        Some(Symbol {
            name: symbol.st_name.get(self.endian),
            address: symbol.st_value.get(self.endian) as u32,
            size: symbol.st_size.get(self.endian) as u32,
        })
    }

    pub(crate) fn is_checksum_right(&self, file: &[u8]) -> bool {
        let (checked, checksum) = file.split_at(self.checksum.start);
        xxh3_64(checked).to_le_bytes() == checksum
    }
}

fn segment(
    file: &[u8],
    endian: Endianness,
    load: &elf::ProgramHeader64<Endianness>,
) -> Result<(Segment<'static>, usize), Problem> {
    let bytes = within(file, load.p_offset(endian), load.p_filesz(endian))?;
    let addresses = addresses(load.p_vaddr(endian), load.p_memsz(endian))?;
    let segment = Segment {
        address: addresses.start,
        size: addresses.end - addresses.start,
        file_offset: bytes.start,
        bytes: &[],
        is_writable: load.p_flags(endian).contains(elf::PF_W),
        is_executable: load.p_flags(endian).contains(elf::PF_X),
    };
    (bytes.len() <= addresses.len())
        .then_some((segment, bytes.len()))
        .ok_or(Problem::Damaged("segment"))
}

fn within(file: &[u8], offset: u64, size: u64) -> Result<Range<usize>, Problem> {
    let end = offset.checked_add(size).filter(|&end| end <= file.len() as u64);
    Ok(offset as usize..end.ok_or(Problem::Truncated)? as usize)
}

fn addresses(start: u64, size: u64) -> Result<Range<u32>, Problem> {
    let end = start.checked_add(size).and_then(|end| u32::try_from(end).ok());
    Ok(start as u32..end.ok_or(Problem::Damaged("address"))?)
}
