//! The ELF container. `docs/oat-format.md` describes it.

mod read;
mod write;

use oatmill_model::layout::SlotRecord;

pub(crate) use read::Layout;
pub use read::Segment;

/// The version of the format that this crate writes. It reads every version up to this one.
pub const FORMAT_VERSION: u32 = 2;

/// The start of `.oat.index`, before the version.
const MAGIC: &[u8] = b"oatmill\n";

/// The address and file offset of `.text`. All ELF headers fit below it.
pub(crate) const TEXT_ADDRESS: u32 = 0x400;
const _: () = assert!(TEXT_ADDRESS.is_multiple_of(crate::MAX_ALIGNMENT));

/// The largest page size of any target.
pub(crate) const SEGMENT_ALIGNMENT: u32 = 0x1_0000;

pub(crate) const SLOT_SIZE: u32 = size_of::<SlotRecord>() as u32;

/// The content of `.oat.index`, given its tables.
pub(crate) fn index_section(group: &[u8]) -> Vec<u8> {
    [MAGIC, &FORMAT_VERSION.to_le_bytes(), group].concat()
}

/// A function in the symbol table.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Symbol {
    /// An offset in `.strtab`.
    pub(crate) name: u32,
    pub(crate) address: u32,
    pub(crate) size: u32,
}

impl Symbol {
    /// The method's own name, in a symbol's name of any length.
    #[inline]
    pub(crate) fn method_name(symbol: &[u8]) -> &[u8] {
        let member = symbol.rsplit(|&byte| byte == b'.').next().unwrap_or(symbol);
        member.split(|&byte| byte == b'(').next().unwrap_or(member)
    }
}

/// The sections, in the order in which they are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Section {
    Text,
    Slots,
    Index,
    Tables,
    Constants,
    Strings,
    Symbols,
    /// The names of the sections.
    OwnNames,
    /// The XXH3 of every byte before it, least significant byte first.
    Checksum,
}

impl Section {
    const ALL: [Self; 9] = [
        Self::Text,
        Self::Slots,
        Self::Index,
        Self::Tables,
        Self::Constants,
        Self::Strings,
        Self::Symbols,
        Self::OwnNames,
        Self::Checksum,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Text => ".text",
            Self::Slots => ".oat.slots",
            Self::Index => ".oat.index",
            Self::Tables => ".oat.tables",
            Self::Constants => ".oat.constants",
            Self::Strings => ".strtab",
            Self::Symbols => ".symtab",
            Self::OwnNames => ".shstrtab",
            Self::Checksum => ".oat.checksum",
        }
    }
}
