//! Tells from a class's digest which file of portable code has it.
//!
//! It is only a hint, since each file has its classes' digests too. So it needs no checksum.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use memmap2::Mmap;
use serde::{Deserialize, Serialize};

use crate::{OatFile, replace_file};

/// A row is the high bits of a digest, and so many for the number of a file.
const FILE_BITS: u32 = 20;
type Row = [u8; size_of::<u64>()];

#[derive(Serialize, Deserialize)]
struct Content<'a> {
    /// In ascending order.
    #[serde(with = "serde_bytes")]
    rows: &'a [u8],
    names: Vec<&'a str>,
}

/// The classes of some files of portable code that lie in one folder.
#[derive(Debug)]
pub struct Catalog {
    map: Mmap,
    rows: std::ops::Range<usize>,
    names: Vec<String>,
}

impl Catalog {
    /// Replaces the catalog at `path` by one of these files.
    pub fn write(path: &Path, files: &[OatFile]) -> io::Result<()> {
        let named =
            files.iter().filter_map(|file| Some((file.path().file_name()?.to_str()?, file)));
        let (mut names, mut rows) = (Vec::new(), Vec::new());
        for ((name, file), number) in named.zip(0..1 << FILE_BITS) {
            let digests = file.classes().filter_map(|class| class.digest());
            rows.extend(digests.map(|digest| (key(digest) << FILE_BITS | number).to_be_bytes()));
            names.push(name);
        }
        rows.sort_unstable();
        let content = Content { rows: rows.as_flattened(), names };
        let bytes = postcard::to_stdvec(&content).map_err(io::Error::other)?;
        replace_file(path, |mut file| file.write_all(&bytes))
    }

    /// Maps one.
    pub fn open(path: &Path) -> io::Result<Self> {
        #[expect(unsafe_code, reason = "a run reads few of its rows")]
        // SAFETY: oatmill never changes a catalog; it replaces it by a rename.
        let map = unsafe { Mmap::map(&File::open(path)?) }?;
        let Content { rows, names } = postcard::from_bytes(&map).map_err(io::Error::other)?;
        let start = rows.as_ptr().addr() - map.as_ptr().addr();
        let (rows, names) =
            (start..start + rows.len(), names.into_iter().map(Into::into).collect());
        Ok(Self { map, rows, names })
    }

    /// The names of the files.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The place among those of the one that is likely to have this class.
    pub fn find(&self, digest: u128) -> Option<usize> {
        let rows: &[Row] = self.map[self.rows.clone()].as_chunks().0;
        let place =
            rows.binary_search_by_key(&key(digest), |&row| u64::from_be_bytes(row) >> FILE_BITS);
        let number = u64::from_be_bytes(rows[place.ok()?]) % (1 << FILE_BITS);
        Some(number as usize).filter(|&number| number < self.names.len())
    }
}

fn key(digest: u128) -> u64 {
    digest as u64 >> FILE_BITS
}
