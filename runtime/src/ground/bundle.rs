//! The files that a package holds in its own executable. To the program they lie under one folder,
//! which no file system has.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::ops::{Bound, Range};
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use flate2::bufread::DeflateDecoder;
use memmap2::Mmap;
use oatmill_classpath::Source;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::config::config;

/// The bytes of a deflated file once it has been asked for, unless it is damaged.
type Expanded = OnceLock<Option<Vec<u8>>>;

/// Files that lie in a larger one.
#[derive(Debug)]
pub struct Bundle {
    whole: File,
    map: Mmap,
    /// By its path from [`Self::ROOT`], where each is.
    files: BTreeMap<String, (Stored, Expanded)>,
    omitted: OnceLock<FxHashMap<&'static [u8], &'static str>>,
}

/// How one of them is stored.
#[derive(Debug, Serialize, Deserialize)]
pub struct Stored {
    /// Where it lies.
    pub range: Range<u64>,
    /// Then it cannot be mapped.
    pub is_deflated: bool,
}

/// One of them.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// The file that it lies in.
    pub whole: &'static File,
    /// Where in that it starts.
    pub offset: u64,
    /// Its content.
    pub bytes: &'static [u8],
}

impl Bundle {
    /// The folder that they seem to be in.
    pub const ROOT: &str = "/.oatmill";
    /// The file with a line `PACKAGE MODULE` for each package of the JDK's that has been left out.
    pub const OMITTED: &str = "omitted";

    /// Maps the file that has them.
    pub fn new(whole: File, files: BTreeMap<String, Stored>) -> io::Result<&'static Self> {
        // SAFETY: the system refuses to write to a file that is being executed.
        let map = unsafe { Mmap::map(&whole) }?;
        if files
            .values()
            .map(|it| &it.range)
            .any(|it| it.start > it.end || it.end > map.len() as u64)
        {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let files =
            files.into_iter().map(|(name, stored)| (name, (stored, OnceLock::new()))).collect();
        Ok(Box::leak(Box::new(Self { whole, map, files, omitted: OnceLock::new() })))
    }

    /// The file of this path from the root.
    pub fn part(&'static self, name: &str) -> Option<Part> {
        let (Stored { range, is_deflated }, expanded) = self.files.get(name)?;
        let stored = &self.map[range.start as usize..range.end as usize];
        let expand = || {
            let mut bytes = Vec::new();
            DeflateDecoder::new(stored).read_to_end(&mut bytes).ok().map(|_| bytes)
        };
        let bytes = if *is_deflated { expanded.get_or_init(expand).as_deref()? } else { stored };
        Some(Part { whole: &self.whole, offset: range.start, bytes })
    }

    /// The paths of all files under a folder, from that folder.
    pub fn under(&'static self, folder: &str) -> impl Iterator<Item = &'static str> + use<> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let later = self.files.range::<str, _>((Bound::Included(&*start), Bound::Unbounded));
        later.map_while(move |(name, _)| name.strip_prefix(&start))
    }

    /// The path from the root of a file or a folder that it has.
    pub(crate) fn name_of(&'static self, path: &Path) -> Option<String> {
        let mut parts = Vec::new();
        for part in path.strip_prefix(Self::ROOT).ok()?.components() {
            match part {
                Component::ParentDir => _ = parts.pop()?,
                _ => parts.push(part.as_os_str().to_str()?),
            }
        }
        let name = parts.join("/");
        (self.files.contains_key(&name) || self.under(&name).next().is_some()).then_some(name)
    }

    /// The module that has a package, if that has been left out.
    pub(crate) fn omitted_module(&'static self, package: &[u8]) -> Option<&'static str> {
        let read = || {
            let text = self.part(Self::OMITTED).and_then(|it| str::from_utf8(it.bytes).ok());
            let rows = text.unwrap_or_default().lines().filter_map(|line| line.split_once(' '));
            rows.map(|(package, module)| (package.as_bytes(), module)).collect()
        };
        self.omitted.get_or_init(read).get(package).copied()
    }
}

/// The file that a path leads to, if this run is of a package which has it.
pub(crate) fn find(path: &Path) -> Option<Part> {
    config().bundle.and_then(|bundle| bundle.part(&bundle.name_of(path)?))
}

/// Whether a file is there, in the package or outside.
pub(crate) fn exists(path: &Path) -> bool {
    find(path).is_some() || path.exists()
}

/// A part of a class path, in the package or outside.
pub(crate) fn source(path: PathBuf) -> Source {
    match find(&path) {
        Some(part) => Source::Memory { name: path, bytes: part.bytes.into() },
        None => Source::Path(path),
    }
}
