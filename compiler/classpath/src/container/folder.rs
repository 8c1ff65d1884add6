//! Folders of classes.

use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use super::{Listing, Resource, read_exactly};
use crate::{Error, Origin};

/// The most files and folders that are looked at under one root.
const MAX_VISITS: usize = 1_000_000;

/// A class file or a DEX file in a folder.
#[derive(Debug)]
pub(crate) struct ClassFile {
    pub(crate) path: PathBuf,
    content: OnceLock<Result<Bytes, Arc<io::Error>>>,
}

impl ClassFile {
    /// Reads it once, so that what is hashed is what is compiled, even while javac rewrites it.
    pub(super) fn read(&self) -> io::Result<Bytes> {
        // A process may have only so many mappings, and a folder any number of classes.
        let read = || {
            let file = File::open(&self.path)?;
            read_exactly(&file, file.metadata()?.len())
        };
        self.content.get_or_init(|| read().map_err(Arc::new)).clone().map_err(io::Error::other)
    }
}

/// Lists the class files under `root` and the DEX files in it. What cannot be read is a warning.
pub(crate) fn list(root: &Path, problems: &mut Vec<Error>) -> Result<Listing, Error> {
    let mut linked_folders = FxHashSet::default();
    let is_worth_visiting = |entry: &DirEntry| {
        let is_subfolder = entry.depth() > 0 && entry.file_type().is_dir();
        // No package has a dot in a part of its name. Links can join a few folders into
        // very many paths, so each target is followed once.
        !is_subfolder
            || !entry.file_name().as_bytes().contains(&b'.')
                && (!entry.path_is_symlink()
                    || entry.path().canonicalize().is_ok_and(|path| linked_folders.insert(path)))
    };
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let mut listing = Listing::new();
    for (visits, entry) in walk.filter_entry(is_worth_visiting).enumerate() {
        if visits == MAX_VISITS {
            return Err(Origin::file(root).error("the folder is over the limit of a million files"));
        }
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                let name = entry.path().strip_prefix(root).unwrap_or(root).as_os_str().as_bytes();
                if name.ends_with(b".class") || entry.depth() == 1 && name.ends_with(b".dex") {
                    let name = Bytes::copy_from_slice(name);
                    let file = ClassFile { path: entry.into_path(), content: OnceLock::new() };
                    listing.insert(name, Resource::File(file.into()));
                }
            }
            Ok(_) => {}
            Err(error) => match error.io_error() {
                Some(cause) if error.depth() == 0 => return Err(Origin::file(root).error(cause)),
                Some(cause) => {
                    problems.push(Origin::file(error.path().unwrap_or(root)).warning(cause));
                }
                // A link to a folder that is being walked.
                None => {}
            },
        }
    }
    Ok(listing)
}
