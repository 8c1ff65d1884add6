//! Writes a shared library that has no code: each symbol is the absolute address of one of ours.

use super::arch;
use crate::memory::PAGE_SIZE;

const HEADER_SIZE: u16 = 64;
const SEGMENT_HEADER_SIZE: u16 = 56;
const SEGMENT_COUNT: u16 = 3;
const SYMBOL_SIZE: u64 = 24;
const GLOBAL_FUNCTION: u8 = 0x12;
const SHN_ABS: u16 = 0xfff1;
/// The index of the one version, after that which stands for the library itself.
const VERSION_INDEX: u16 = 2;

const DT_NULL: u64 = 0;
const DT_HASH: u64 = 4;
const DT_STRTAB: u64 = 5;
const DT_SYMTAB: u64 = 6;
const DT_STRSZ: u64 = 10;
const DT_SYMENT: u64 = 11;
const DT_SONAME: u64 = 14;
const DT_VERSYM: u64 = 0x6fff_fff0;
const DT_VERDEF: u64 = 0x6fff_fffc;
const DT_VERDEFNUM: u64 = 0x6fff_fffd;

/// Appends integers, each at its own type's width.
macro_rules! put {
    ($out:expr; $($value:expr),*) => {{ $($out.extend($value.to_ne_bytes());)* }};
}

/// A library whose symbols all have one version.
pub(super) fn library(soname: &str, version: &str, symbols: &[(&str, usize)]) -> Vec<u8> {
    let mut names = vec![0];
    let mut add_name = |name: &str| {
        let offset = names.len() as u32;
        names.extend(name.bytes().chain([0]));
        offset
    };
    let mut file = vec![0; usize::from(HEADER_SIZE + SEGMENT_COUNT * SEGMENT_HEADER_SIZE)];
    let mut dynamic = Vec::new();
    let mut begin_table = |file: &mut Vec<u8>, tag: u64| {
        file.resize(file.len().next_multiple_of(8), 0);
        put!(dynamic; tag, file.len() as u64);
    };

    begin_table(&mut file, DT_SYMTAB);
    file.extend([0; SYMBOL_SIZE as usize]);
    for &(name, address) in symbols {
        put!(file; add_name(name), GLOBAL_FUNCTION, 0_u8, SHN_ABS, address as u64, 0_u64);
    }
    begin_table(&mut file, DT_HASH);
    file.extend(hash_table(symbols).into_iter().flat_map(u32::to_ne_bytes));
    begin_table(&mut file, DT_VERSYM);
    put!(file; 0_u16);
    file.extend(VERSION_INDEX.to_ne_bytes().repeat(symbols.len()));
    begin_table(&mut file, DT_VERDEF);
    for (index, name, is_base, next) in [(1, soname, 1_u16, 28_u32), (VERSION_INDEX, version, 0, 0)]
    {
        // An `Elf64_Verdef` of 20 bytes, and its `Elf64_Verdaux`.
        put!(file; 1_u16, is_base, index, 1_u16, hash(name), 20_u32, next, add_name(name), 0_u32);
    }
    let soname = u64::from(add_name(soname));
    begin_table(&mut file, DT_STRTAB);
    file.extend(&names);
    put!(dynamic; DT_STRSZ, names.len() as u64, DT_SYMENT, SYMBOL_SIZE, DT_SONAME, soname);
    put!(dynamic; DT_VERDEFNUM, u64::from(VERSION_INDEX), DT_NULL, 0_u64);

    let dynamic_start = file.len().next_multiple_of(8);
    file.resize(dynamic_start, 0);
    file.extend(dynamic);
    let headers = headers(dynamic_start as u64, file.len() as u64);
    file[..headers.len()].copy_from_slice(&headers);
    file
}

fn headers(dynamic_start: u64, size: u64) -> Vec<u8> {
    let mut out = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    put!(out; libc::ET_DYN, arch::ELF_MACHINE, libc::EV_CURRENT, 0_u64, u64::from(HEADER_SIZE));
    put!(out; 0_u64, 0_u32, HEADER_SIZE, SEGMENT_HEADER_SIZE, SEGMENT_COUNT, 0_u16, 0_u16, 0_u16);
    // Without the last of these, the loader would make every stack executable.
    for (kind, start, end, alignment) in [
        (libc::PT_LOAD, 0, size, u64::from(PAGE_SIZE)),
        (libc::PT_DYNAMIC, dynamic_start, size, 8),
        (libc::PT_GNU_STACK, 0, 0, 16),
    ] {
        put!(out; kind, libc::PF_R | libc::PF_W, start, start, start, end - start, end - start, alignment);
    }
    out
}

/// The counts, the buckets and the chains.
fn hash_table(symbols: &[(&str, usize)]) -> Vec<u32> {
    let count = symbols.len() + 1;
    let (mut buckets, mut chains) = (vec![0; count], vec![0]);
    for (index, (name, _)) in (1..).zip(symbols) {
        chains.push(std::mem::replace(&mut buckets[hash(name) as usize % count], index));
    }
    [vec![count as u32; 2], buckets, chains].concat()
}

fn hash(name: &str) -> u32 {
    object::elf::hash(name.as_bytes())
}
