//! What the cache holds, and the bound on its size.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

use oatmill_compiler::Isa;
use oatmill_runtime::parse_size;

use super::{boot_images, index, key, lessons, packs, profiles, root};
use crate::failure::Failure;

pub(super) const LIMIT_VARIABLE: &str = "OATMILL_CACHE_LIMIT";
const DEFAULT_LIMIT: u64 = 2 << 30;
/// How the files that a compiler writes and then renames are called.
const PARTIAL_PREFIX: &str = ".oatmill-";
/// After this long, whoever was writing such a file is taken to be dead.
const PARTIAL_LIFE: Duration = Duration::from_secs(600);

/// Removes what was used longest ago until the cache is within its limit, but spares `kept`.
/// A program that has mapped a file goes on using it.
pub(crate) fn trim(kept: &[&Path]) -> Result<(), Failure> {
    let (limit, entries) = (limit()?, entries()?);
    boot_images::remove_personal(entries.iter().flat_map(|entry| &entry.files));
    let mut size = 0;
    for entry in entries {
        size += entry.size;
        let is_spare = match entry.code() {
            Some(code) => size > limit && !kept.contains(&code),
            // The learner needs these, and they are small.
            None if entry.has(packs::CATALOG_ENDING) || entry.has(lessons::ENDING) => {
                size > limit && entry.age() > PARTIAL_LIFE
            }
            None if entry.has(super::STORE_ENDING) => size > limit,
            None => entry.age() > PARTIAL_LIFE,
        };
        if is_spare {
            entry.remove()?;
        }
    }
    Ok(())
}

pub(super) fn limit() -> Result<u64, Failure> {
    let Some(text) = env::var_os(LIMIT_VARIABLE).filter(|text| !text.is_empty()) else {
        return Ok(DEFAULT_LIMIT);
    };
    let invalid = || Failure::Usage(format!("{LIMIT_VARIABLE} is {text:?}, not a size like 500m"));
    text.to_str().and_then(parse_size).ok_or_else(invalid)
}

/// The files of one entry, or what is left of one.
pub(super) struct Stored {
    pub(super) files: Vec<PathBuf>,
    pub(super) size: u64,
    last_use: SystemTime,
}

impl Stored {
    pub(super) fn code(&self) -> Option<&Path> {
        self.files.iter().map(PathBuf::as_path).find(|file| has_ending(file, "oat"))
    }

    fn has(&self, ending: &str) -> bool {
        self.files.iter().any(|file| has_ending(file, ending))
    }

    pub(super) fn age(&self) -> Duration {
        self.last_use.elapsed().unwrap_or_default()
    }

    pub(super) fn remove(&self) -> Result<(), Failure> {
        self.files.iter().try_for_each(|file| match fs::remove_file(file) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(Failure::Job(format!("cannot remove {file:?}: {cause}")))
            }
            _ => Ok(()),
        })
    }
}

/// The latest used first. Files that oatmill did not name are left out.
pub(super) fn entries() -> Result<Vec<Stored>, Failure> {
    let root = root()?;
    let folders = Isa::ALL.iter().filter_map(|isa| root.join(isa.name()).read_dir().ok());
    let mut entries = BTreeMap::new();
    for path in folders.flatten().flatten().map(|file| file.path()) {
        let owner = boot_images::code_of(&path).unwrap_or_else(|| path.clone());
        // Another process may have removed it since.
        let Some(metadata) = path.metadata().ok().filter(|_| is_ours(&path)) else { continue };
        let last_use = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        let empty = Stored { files: Vec::new(), size: 0, last_use };
        let entry = entries.entry(owner.with_extension("")).or_insert(empty);
        entry.size += metadata.len();
        entry.last_use = entry.last_use.max(last_use);
        entry.files.push(path);
    }
    let mut entries: Vec<_> = entries.into_values().collect();
    entries.sort_by_key(|entry| Reverse(entry.last_use));
    Ok(entries)
}

/// Whether oatmill gives files such names.
pub(super) fn is_ours(file: &Path) -> bool {
    let file = &boot_images::code_of(file).unwrap_or_else(|| file.to_owned());
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let endings = [
        "oat",
        index::ENDING,
        super::STORE_ENDING,
        packs::CATALOG_ENDING,
        lessons::ENDING,
        profiles::ENDING,
    ];
    let is_known = endings.iter().any(|it| has_ending(file, it));
    name.starts_with(PARTIAL_PREFIX) || is_known && key::short_name_in(file).is_some()
}

pub(super) fn has_ending(file: &Path, ending: &str) -> bool {
    file.extension().is_some_and(|own| own == ending)
}
