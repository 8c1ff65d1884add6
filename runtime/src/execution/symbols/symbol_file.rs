//! ELF files that tell a debugger the names of code in memory.
//!
//! They are relocatable objects, whose symbols count from the address of `.text`. So the symbols of
//! an `.oat` file serve as they are, wherever that is mapped.

use std::ops::Range;
use std::os::fd::AsFd;

use memmap2::MmapOptions;
use oatmill_oat::OatFile;
use object::read::elf::{FileHeader as _, SectionHeader as _};
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, SectionHeader, Sym};
use object::{Endianness, elf};

use super::Symbol;
use super::unwinding::{MACHINE, find_prologue, frames};

/// Section 0 has no name, and the code is section 1, as in an `.oat` file.
const SECTIONS: [&str; 6] = ["", ".text", ".debug_frame", ".strtab", ".symtab", ".shstrtab"];
const TEXT: u32 = 1;
const STRINGS: u32 = 3;
/// The room for the headers and the sections' names.
const FRONT_SIZE: usize = 512;

/// A file for symbols that ascend, and whose code is in place.
pub(super) fn of(symbols: &[Symbol]) -> Vec<u8> {
    let [start, end] =
        [symbols.first().map(|it| it.code.start), symbols.last().map(|it| it.code.end)]
            .map(Option::unwrap_or_default);
    let (mut strings, mut table) = (vec![0], Vec::new());
    encoder().null_symbol(&mut table);
    for Symbol { name, code } in symbols {
        let symbol = Sym {
            section: Some(TEXT),
            st_name: strings.len() as u32,
            st_info: elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_FUNC),
            st_value: (code.start - start).into(),
            st_size: code.len() as u64,
            st_other: elf::SymbolOther(0),
            st_shndx: elf::SHN_UNDEF,
        };
        encoder().symbol(&mut table, &symbol);
        strings.extend(name.bytes().chain([0]));
    }
    let frames = frames(symbols.iter().map(|it| (it.code.clone(), find_prologue(&it.code))));
    let table_start = FRONT_SIZE + frames.len();
    let strings_start = table_start + table.len();
    let tables = [strings_start..strings_start + strings.len(), table_start..strings_start];
    [front(start..end, &frames, tables), table, strings].concat()
}

/// A private view of a file whose address 0 is at the start of `code`, with other headers over its
/// own. It costs one page.
pub(super) fn of_mapped(file: &OatFile, code: Range<u32>) -> Option<&'static [u8]> {
    let mut options = MmapOptions::new();
    options.offset(file.start()).len(file.size() as usize).no_reserve_swap();
    // SAFETY: oatmill never changes an `.oat` file, and what is written to this view stays in it.
    let view = unsafe { options.map_copy(&file.as_fd()) }.ok()?;
    let view = &mut **Box::leak(Box::new(view));
    // A write brings in one page, where a read would bring its neighbours too.
    view[0] = elf::ELFMAG[0];
    let endian = Endianness::Little;
    let header = elf::FileHeader64::<Endianness>::parse(&*view).ok()?;
    let sections = header.section_headers(endian, &*view).ok()?;
    let table = sections.iter().find(|section| section.sh_type(endian) == elf::SHT_SYMTAB)?;
    let [strings, table] = [sections.get(table.sh_link(endian) as usize)?, table].map(|section| {
        section.file_range(endian).map(|(start, size)| start as usize..(start + size) as usize)
    });
    // One rule does for all methods, except in the few instructions that make their frames.
    let front = front(code.clone(), &frames([(code, Some(0))]), [strings?, table?]);
    view.get_mut(..front.len())?.copy_from_slice(&front);
    Some(view)
}

fn encoder() -> Encoder<Endianness> {
    Encoder::new(Endianness::Little, true, MACHINE)
}

/// The start of a file, up to the end of `frames`. The tables are `.strtab` and `.symtab`.
fn front(code: Range<u32>, frames: &[u8], [strings, table]: [Range<usize>; 2]) -> Vec<u8> {
    let (encoder, names) = (encoder(), SECTIONS.join("\0") + "\0");
    let place = |header, range: Range<usize>| SectionHeader {
        sh_offset: range.start as u64,
        sh_size: range.len() as u64,
        ..header
    };
    let text = SectionHeader {
        sh_type: elf::SHT_NOBITS,
        sh_flags: elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        sh_addr: code.start.into(),
        ..SectionHeader::default()
    };
    let data = SectionHeader { sh_type: elf::SHT_PROGBITS, ..SectionHeader::default() };
    let sections = [
        SectionHeader::default(),
        place(text, 0..code.len()),
        place(data, FRONT_SIZE..FRONT_SIZE + frames.len()),
        place(encoder.strtab_section_header(), strings),
        place(encoder.symtab_section_header(STRINGS, 1), table),
        place(encoder.strtab_section_header(), FRONT_SIZE - names.len()..FRONT_SIZE),
    ];
    let header = FileHeader {
        os_abi: elf::ELFOSABI_NONE,
        abi_version: 0,
        e_type: elf::ET_REL,
        e_machine: MACHINE,
        e_entry: 0,
        e_flags: Default::default(),
    };
    let layout = FileHeaderLayout {
        e_phoff: 0,
        segment_num: 0,
        e_shoff: encoder.file_header_size(),
        section_num: SECTIONS.len() as u32,
        shstrtab_index: SECTIONS.len() as u32 - 1,
    };
    let (mut bytes, mut sh_name) = (Vec::new(), 0);
    encoder.file_header(&mut bytes, &header, &layout).expect("the counts are small");
    for (section, name) in sections.into_iter().zip(SECTIONS) {
        encoder.section_header(&mut bytes, &SectionHeader { sh_name, ..section });
        sh_name += name.len() as u32 + 1;
    }
    bytes.resize(FRONT_SIZE - names.len(), 0);
    [&bytes, names.as_bytes(), frames].concat()
}
