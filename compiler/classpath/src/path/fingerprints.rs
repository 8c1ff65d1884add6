//! The classes that code was compiled against, for a runtime to compare with those that it defines.
//!
//! A loader reads a class long after the launcher has checked the class path, and by the JDK's own
//! rules. If a file has changed meanwhile, or the loader passes over one, the class is another.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::table::Definition;
use super::{ClassEntry, ClassPath};
use crate::container::crc32;
use crate::{Class, Constants};

/// A hash of a class's name, then a checksum of its file.
type Row = [u8; 12];

/// A sorted row for each input class that is not the JDK's.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Fingerprints(#[serde(with = "serde_bytes")] Vec<u8>);

impl Fingerprints {
    /// Takes them without expanding an archive, whose directory has the checksums.
    pub fn of(path: &ClassPath) -> Self {
        let inputs = path.inputs().filter(|input| !input.is_shadowed());
        let row_of = |input: ClassEntry<'_>| {
            let checksum = match &path.table[input.id].definition {
                Definition::Jdk { .. } => return None,
                Definition::Stored(stored) => stored.resource.checksum().ok()?,
                Definition::Dex { file, .. } => crc32(file.1.identity()),
                Definition::Parsed(parsed) => checksum(&parsed.1),
            };
            Some(row(input.name().bytes(), checksum))
        };
        let mut rows: Vec<_> = inputs.filter_map(row_of).collect();
        rows.sort_unstable();
        Self(rows.into_flattened())
    }

    /// Whether they have another class under this one's name.
    pub fn contradict(&self, class: &Class) -> bool {
        let name = class.name().bytes();
        let key = key(name);
        let rows: &[Row] = self.0.as_chunks().0;
        let found = rows.binary_search_by(|row| row[..key.len()].cmp(&key));
        found.is_ok_and(|index| rows[index] != row(name, checksum(class)))
    }
}

fn key(name: &[u8]) -> [u8; 8] {
    xxh3_64(name).to_le_bytes()
}

fn row(name: &[u8], checksum: u32) -> Row {
    let mut row = Row::default();
    let (start, end) = row.split_at_mut(size_of::<u64>());
    start.copy_from_slice(&key(name));
    end.copy_from_slice(&checksum.to_le_bytes());
    row
}

fn checksum(class: &Class) -> u32 {
    crc32(match class.constants() {
        Constants::Jvm(pool) => pool.bytes(),
        Constants::Dex(file) => file.identity(),
    })
}
