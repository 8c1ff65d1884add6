//! The bytes of a package: oatmill's own executable, the files, their index, and a trailer that leads
//! to that. Only the same executable reads them, so the layout may change freely.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use oatmill_classpath::{Dex, Fingerprints};
use oatmill_runtime::{Bundle, Stored};
use object::NativeEndian;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, ProgramHeader};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::failure::Failure;

/// The folders in it.
pub(crate) const JDK: &str = "jdk";
pub(crate) const NOTICES: &str = "jdk/legal";
pub(crate) const ANDROID: &str = "android";
/// It has the native libraries of APKs, since a run could not copy those out.
pub(crate) const APP_LIBRARIES: &str = "android/lib";
pub(crate) const BOOT_IMAGES: &str = "boot";
pub(super) const CLASS_PATH: &str = "app";

const OWN_FILE: &str = "/proc/self/exe";
const MAGIC: [u8; 8] = *b"oatmill\x01";
/// The largest page of any host. A file that may be mapped starts one.
const PAGE_SIZE: u64 = 64 << 10;
/// The JDK's files that most runs read. Its others are compressed.
const READ_AT_START: [&str; 7] = [
    "/libjava.so",
    "/libjimage.so",
    "/libnet.so",
    "/libnio.so",
    "/libzip.so",
    "/modules",
    "/release",
];
/// It covers an executable's program headers.
const HEAD_SIZE: u64 = 4 << 10;

/// Where the index starts, and the magic number.
type Trailer = [[u8; 8]; 2];
type Files = BTreeMap<String, Stored>;

/// The name of the code of one of the JDK's modules, or else of the class path.
pub(crate) fn code(module: Option<&str>) -> String {
    format!("code/{}.oat", module.unwrap_or("class-path"))
}

pub(crate) fn boot_image(key: &str) -> String {
    format!("{:032x}", xxh3_128(key.as_bytes()))
}

/// What a package knows besides its files.
#[derive(Serialize, Deserialize)]
pub(crate) struct Contents {
    /// Those of `oatmill run`, up to the program's arguments.
    pub(crate) words: Vec<OsString>,
    pub(crate) class_path: OsString,
    pub(crate) dex: Dex,
    pub(crate) classes: Fingerprints,
    /// A draft only boots, and leaves the image in the folder that its argument names.
    pub(crate) is_draft: bool,
}

pub(crate) struct Package {
    pub(crate) bundle: &'static Bundle,
    pub(crate) contents: Contents,
}

impl Package {
    /// The one that is running, if the executable is one.
    pub(crate) fn of_process() -> Option<Result<Self, Failure>> {
        let (file, mut trailer) = (File::open(OWN_FILE).ok()?, Trailer::default());
        let end = file.metadata().ok()?.len().checked_sub(size_of::<Trailer>() as u64)?;
        file.read_exact_at(trailer.as_flattened_mut(), end).ok()?;
        let read = || {
            let start = u64::from_le_bytes(trailer[0]);
            let mut index = vec![0; end.saturating_sub(start) as usize];
            file.read_exact_at(&mut index, start)?;
            let (files, contents) = postcard::from_bytes(&index).map_err(io::Error::other)?;
            Ok(Self { bundle: Bundle::new(file, files)?, contents })
        };
        let damaged = |cause: io::Error| Failure::Job(format!("this file is damaged: {cause}"));
        (trailer[1] == MAGIC).then(|| read().map_err(damaged))
    }
}

/// A package in the making.
pub(super) struct Writer {
    end: u64,
    files: Files,
}

impl Writer {
    /// Starts one with what the system loads of this executable, which leaves out its symbols.
    pub(super) fn new(out: &File) -> io::Result<Self> {
        let (mut own, mut bytes) = (File::open(OWN_FILE)?, Vec::new());
        (&mut own).take(HEAD_SIZE).read_to_end(&mut bytes)?;
        let header = FileHeader64::<NativeEndian>::parse(&*bytes).map_err(io::Error::other)?;
        let segments = header.program_headers(NativeEndian, &*bytes).map_err(io::Error::other)?;
        let ranges = segments.iter().map(|segment| segment.file_range(NativeEndian));
        let end = ranges.map(|(start, size)| start + size).fold(HEAD_SIZE, u64::max);
        let mut header = *header;
        own.take(end - HEAD_SIZE).read_to_end(&mut bytes)?;
        (header.e_shoff, header.e_shnum, header.e_shstrndx) = Default::default();
        out.write_all_at(&bytes, 0)?;
        out.write_all_at(object::bytes_of(&header), 0)?;
        Ok(Self { end, files: Files::new() })
    }

    pub(super) fn add(&mut self, out: &File, name: String, bytes: &[u8]) -> io::Result<()> {
        let is_mapped = name.ends_with(".oat") || name.starts_with(BOOT_IMAGES);
        let start = self.end.next_multiple_of(if is_mapped { PAGE_SIZE } else { 8 });
        let is_deflated =
            name.starts_with(JDK) && !READ_AT_START.iter().any(|it| name.ends_with(it));
        let bytes = if is_deflated { &deflate(bytes)? } else { bytes };
        // An earlier index may lie in the gap.
        out.set_len(self.end)?;
        out.write_all_at(bytes, start)?;
        self.end = start + bytes.len() as u64;
        self.files.insert(name, Stored { range: start..self.end, is_deflated });
        Ok(())
    }

    /// Makes it whole. More can be added, after which it must be finished again.
    pub(super) fn finish(&self, out: &File, contents: &Contents) -> io::Result<()> {
        let index = postcard::to_stdvec(&(&self.files, contents)).map_err(io::Error::other)?;
        let trailer: Trailer = [self.end.to_le_bytes(), MAGIC];
        out.set_len(self.end)?;
        out.write_all_at(&[&index, trailer.as_flattened()].concat(), self.end)
    }
}

fn deflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    encoder.finish()
}
