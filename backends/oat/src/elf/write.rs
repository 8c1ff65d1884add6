//! Streams linked sections to a file.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use object::write::elf::{
    Encoder, FileHeader, FileHeaderLayout, ProgramHeader, SectionHeader, Sym,
};
use object::{Endianness, elf};
use xxhash_rust::xxh3::Xxh3Default;

use super::{SEGMENT_ALIGNMENT, SLOT_SIZE, Section, TEXT_ADDRESS};
use crate::{Linked, MAX_ALIGNMENT, isa, replace_file};

/// Linux caches a large write in large folios, and maps a whole folio into a process that touches
/// one byte of it.
const MAX_WRITE: usize = 32 << 10;

type Headers = [SectionHeader; Section::ALL.len()];

impl Linked {
    /// Writes the file, as [`replace_file`] does.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        replace_file(path, |file| self.write_to(file))
    }

    fn write_to(&self, file: impl Write) -> io::Result<()> {
        let endian = if self.isa.is_big_endian() { Endianness::Big } else { Endianness::Little };
        let encoder = Encoder::new(endian, true, isa::describe(self.isa).machine);
        let (symbols, section_names) = (self.symbol_table(encoder), section_names());
        let contents = Section::ALL.map(|section| match section {
            Section::Text => &self.text[..],
            Section::Slots => &[],
            Section::Index => &self.index,
            Section::Tables => &self.tables,
            Section::Constants => &self.constants,
            Section::Strings => &self.strings,
            Section::Symbols => &symbols,
            Section::OwnNames => &section_names,
            Section::Checksum => &[0; size_of::<u64>()],
        });
        let headers = self.section_headers(encoder, contents);

        let mut out = Output { file: BufWriter::new(file), hasher: Xxh3Default::new(), length: 0 };
        out.write(&self.elf_headers(encoder, &headers)?)?;
        for ((section, header), content) in Section::ALL.into_iter().zip(&headers).zip(contents) {
            out.write(&vec![0; (header.sh_offset - out.length) as usize])?;
            let checksum = out.hasher.digest().to_le_bytes();
            out.write(if section == Section::Checksum { &checksum } else { content })?;
        }
        out.file.flush()
    }

    fn symbol_table(&self, encoder: Encoder<Endianness>) -> Vec<u8> {
        let mut table = Vec::with_capacity((self.symbols.len() + 1) * encoder.sym_size() as usize);
        encoder.null_symbol(&mut table);
        for symbol in &self.symbols {
            let entry = Sym {
                section: Some(number(Section::Text)),
                st_name: symbol.name,
                st_info: elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_FUNC),
                st_value: symbol.address.into(),
                st_size: symbol.size.into(),
                st_other: elf::SymbolOther(0),
                st_shndx: elf::SHN_UNDEF,
            };
            encoder.symbol(&mut table, &entry);
        }
        table
    }

    fn section_headers(
        &self,
        encoder: Encoder<Endianness>,
        contents: [&[u8]; Section::ALL.len()],
    ) -> Headers {
        let (mut name, mut end) = (1, u64::from(TEXT_ADDRESS));
        Section::ALL.map(|section| {
            let size = contents[section as usize].len() as u64;
            let data = SectionHeader {
                sh_type: elf::SHT_PROGBITS,
                sh_addralign: 1,
                ..SectionHeader::default()
            };
            let mut header = match section {
                Section::Text => SectionHeader {
                    sh_flags: elf::SHF_ALLOC | elf::SHF_EXECINSTR,
                    sh_addr: TEXT_ADDRESS.into(),
                    sh_addralign: MAX_ALIGNMENT.into(),
                    ..data
                },
                Section::Slots => SectionHeader {
                    sh_type: elf::SHT_NOBITS,
                    sh_flags: elf::SHF_ALLOC | elf::SHF_WRITE,
                    sh_addr: self.slots_address.into(),
                    sh_size: self.slots_size.into(),
                    sh_addralign: SLOT_SIZE.into(),
                    ..data
                },
                Section::Index | Section::Tables | Section::Constants | Section::Checksum => data,
                Section::Strings | Section::OwnNames => encoder.strtab_section_header(),
                Section::Symbols => encoder.symtab_section_header(number(Section::Strings), 1),
            };
            header.sh_name = name;
            header.sh_offset = end.next_multiple_of(header.sh_addralign);
            header.sh_size += size;
            name += section.name().len() as u32 + 1;
            end = header.sh_offset + size;
            header
        })
    }

    /// The file header, the program headers and the section headers.
    fn elf_headers(&self, encoder: Encoder<Endianness>, sections: &Headers) -> io::Result<Vec<u8>> {
        let load = |p_flags, address: u32, p_filesz, p_memsz| ProgramHeader {
            p_type: elf::PT_LOAD,
            p_flags,
            p_offset: 0,
            p_vaddr: address.into(),
            p_paddr: address.into(),
            p_filesz,
            p_memsz,
            p_align: SEGMENT_ALIGNMENT.into(),
        };
        let text_end = u64::from(TEXT_ADDRESS) + self.text.len() as u64;
        let segments = [
            load(elf::PF_R | elf::PF_X, 0, text_end, text_end),
            load(elf::PF_R | elf::PF_W, self.slots_address, 0, self.slots_size.into()),
        ];
        let description = isa::describe(self.isa);
        let header = FileHeader {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_type: elf::ET_DYN,
            e_machine: description.machine,
            e_entry: 0,
            e_flags: description.elf_flags,
        };
        let layout = FileHeaderLayout {
            e_phoff: encoder.file_header_size(),
            segment_num: segments.len() as u32,
            e_shoff: encoder.file_header_size()
                + segments.len() as u64 * encoder.program_header_size(),
            section_num: sections.len() as u32 + 1,
            shstrtab_index: number(Section::OwnNames),
        };
        let mut bytes = Vec::new();
        encoder.file_header(&mut bytes, &header, &layout).map_err(io::Error::other)?;
        segments.iter().for_each(|segment| encoder.program_header(&mut bytes, segment));
        encoder.null_section_header(&mut bytes, &layout);
        sections.iter().for_each(|section| encoder.section_header(&mut bytes, section));
        Ok(bytes)
    }
}

/// A section's index in the file, where 0 is taken.
fn number(section: Section) -> u32 {
    section as u32 + 1
}

fn section_names() -> Vec<u8> {
    format!("\0{}\0", Section::ALL.map(Section::name).join("\0")).into_bytes()
}

struct Output<W: Write> {
    file: BufWriter<W>,
    hasher: Xxh3Default,
    length: u64,
}

impl<W: Write> Output<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.hasher.update(bytes);
        self.length += bytes.len() as u64;
        bytes.chunks(MAX_WRITE).try_for_each(|piece| self.file.write_all(piece))
    }
}
