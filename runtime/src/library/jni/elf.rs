//! Writes a shared library that has no code: each symbol is the absolute address of one of ours.

use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, ProgramHeader, Sym, Verdef};
use object::{Endianness, elf};

use super::arch;
use crate::memory::PAGE_SIZE;

const SEGMENT_COUNT: u32 = 3;
/// The index of the one version, after that which stands for the library itself.
const VERSION_INDEX: elf::VersionIndex = elf::VersionIndex(2);
const VALID: &str = "every value fits a 64-bit file";

/// A library whose symbols all have one version.
pub(super) fn library(soname: &str, version: &str, symbols: &[(&str, usize)]) -> Vec<u8> {
    let encoder = Encoder::new(Endianness::default(), true, arch::ELF_MACHINE);
    let mut names = vec![0];
    let mut add_name = |name: &str| {
        let offset = names.len() as u32;
        names.extend(name.bytes().chain([0]));
        offset
    };
    let program_headers = u64::from(SEGMENT_COUNT) * encoder.program_header_size();
    let mut file = vec![0; (encoder.file_header_size() + program_headers) as usize];
    let mut dynamic = Vec::new();
    let mut begin_table = |file: &mut Vec<u8>, tag| dynamic.push((tag, align(file)));

    begin_table(&mut file, elf::DT_SYMTAB);
    encoder.null_symbol(&mut file);
    for &(name, address) in symbols {
        let symbol = Sym {
            section: None,
            st_name: add_name(name),
            st_info: elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_FUNC),
            st_other: elf::SymbolOther(0),
            st_shndx: elf::SHN_ABS,
            st_value: address as u64,
            st_size: 0,
        };
        encoder.symbol(&mut file, &symbol);
    }
    begin_table(&mut file, elf::DT_HASH);
    let count = symbols.len() as u32 + 1;
    let hash = |index: u32| Some(elf::hash(symbols[index.checked_sub(1)? as usize].0.as_bytes()));
    encoder.hash_table(&mut file, count, count, hash);
    begin_table(&mut file, elf::DT_VERSYM);
    encoder.gnu_versym(&mut file, elf::VER_NDX_LOCAL.into());
    symbols.iter().for_each(|_| encoder.gnu_versym(&mut file, VERSION_INDEX.into()));
    begin_table(&mut file, elf::DT_VERDEF);
    for (index, text, flags) in [
        (elf::VER_NDX_GLOBAL, soname, elf::VER_FLG_BASE),
        (VERSION_INDEX, version, elf::VersionFlags(0)),
    ] {
        let (name, hash) = (add_name(text), elf::hash(text.as_bytes()));
        let definition =
            Verdef { version: elf::VER_DEF_CURRENT, flags, index, aux_count: 1, name, hash };
        encoder.gnu_verdef(&mut file, index != VERSION_INDEX, &definition);
    }
    let soname = u64::from(add_name(soname));
    begin_table(&mut file, elf::DT_STRTAB);
    file.extend(&names);

    dynamic.extend([
        (elf::DT_STRSZ, names.len() as u64),
        (elf::DT_SYMENT, encoder.sym_size()),
        (elf::DT_SONAME, soname),
        (elf::DT_VERDEFNUM, VERSION_INDEX.0.into()),
        (elf::DT_NULL, 0),
    ]);
    let dynamic_start = align(&mut file);
    dynamic
        .into_iter()
        .for_each(|(tag, value)| encoder.dynamic(&mut file, tag, value).expect(VALID));
    let headers = headers(encoder, dynamic_start, file.len() as u64);
    file[..headers.len()].copy_from_slice(&headers);
    file
}

/// Pads the file for a table, and returns its size.
fn align(file: &mut Vec<u8>) -> u64 {
    file.resize(file.len().next_multiple_of(8), 0);
    file.len() as u64
}

fn headers(encoder: Encoder<Endianness>, dynamic_start: u64, size: u64) -> Vec<u8> {
    let header = FileHeader {
        os_abi: elf::ELFOSABI_NONE,
        abi_version: 0,
        e_type: elf::ET_DYN,
        e_machine: arch::ELF_MACHINE,
        e_entry: 0,
        e_flags: Default::default(),
    };
    let e_phoff = encoder.file_header_size();
    let layout = FileHeaderLayout { e_phoff, segment_num: SEGMENT_COUNT, ..Default::default() };
    let mut out = Vec::new();
    encoder.file_header(&mut out, &header, &layout).expect(VALID);
    // Without the last of these, the loader would make every stack executable.
    for (p_type, start, end, p_align) in [
        (elf::PT_LOAD, 0, size, u64::from(PAGE_SIZE)),
        (elf::PT_DYNAMIC, dynamic_start, size, 8),
        (elf::PT_GNU_STACK, 0, 0, 16),
    ] {
        let segment = ProgramHeader {
            p_type,
            p_flags: elf::PF_R | elf::PF_W,
            p_offset: start,
            p_vaddr: start,
            p_paddr: start,
            p_filesz: end - start,
            p_memsz: end - start,
            p_align,
        };
        encoder.program_header(&mut out, &segment);
    }
    out
}
