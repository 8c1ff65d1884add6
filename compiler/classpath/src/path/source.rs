//! What a class path is made of, before and after it is opened.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::container::{self, Listing, Resource};
use crate::{Error, Jdk, Origin};

/// One part of a class path, as it was asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A folder, or a file whose content decides its kind.
    Path(PathBuf),
    /// `folder/*`: the containers in a folder.
    Wildcard(PathBuf),
    /// `jrt:MODULE`: one of the JDK's modules.
    Module(String),
    /// `jrt:all`: all of them.
    AllModules,
    /// The content of a file.
    Memory {
        /// What messages call it.
        name: PathBuf,
        /// A class file, a DEX file or an archive.
        bytes: Bytes,
    },
}

impl Source {
    /// Splits a class path at its colons. Empty parts are dropped.
    pub fn split(class_path: impl AsRef<OsStr>) -> Vec<Self> {
        let mut parts = class_path.as_ref().as_bytes().split(|&byte| byte == b':');
        let path = |bytes| PathBuf::from(OsStr::from_bytes(bytes));
        let mut sources = Vec::new();
        while let Some(part) = parts.next() {
            let module = if part == b"jrt" { parts.next() } else { None };
            sources.push(match (part, module) {
                (_, Some(b"all")) => Self::AllModules,
                (_, Some(name)) => Self::Module(String::from_utf8_lossy(name).into()),
                ([], _) => continue,
                (b"*", _) => Self::Wildcard(".".into()),
                ([.., b'/', b'*'], _) => Self::Wildcard(path(&part[..part.len() - 1])),
                _ => Self::Path(path(part)),
            });
        }
        sources
    }
}

/// Why something is on a class path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is the JDK's image.
    Jdk,
    /// Its classes are compiled.
    Input,
    /// Its classes are only resolved against.
    Library,
}

/// A file, folder or module that was opened.
#[derive(Debug)]
pub struct Element {
    /// Its canonical path, `jrt:MODULE`, or the name given to bytes in memory.
    pub path: PathBuf,
    /// Why it is there.
    pub role: Role,
    pub(super) content: Content,
}

/// What an element's hash covers.
#[derive(Debug)]
pub(super) enum Content {
    File(Bytes),
    Folder(Listing),
    Jdk(Arc<Jdk>),
}

impl Element {
    /// Its file's bytes, which may be mapped. A folder's files are copied.
    pub(super) fn bytes(&self) -> Option<&[u8]> {
        match &self.content {
            Content::File(bytes) => Some(bytes),
            Content::Jdk(jdk) => Some(jdk.image_bytes()),
            Content::Folder(_) => None,
        }
    }

    pub(super) fn dependencies(&self) -> Vec<PathBuf> {
        match &self.content {
            // Bytes in memory have only a name.
            Content::File(_) => Vec::from_iter(self.path.is_absolute().then(|| self.path.clone())),
            Content::Jdk(jdk) => vec![jdk.image_path()],
            Content::Folder(listing) => {
                let names = listing.keys().map(|name| Path::new(OsStr::from_bytes(name)));
                let within = names.flat_map(Path::ancestors).filter(|it| it.parent().is_some());
                within.map(|it| self.path.join(it)).chain([self.path.clone()]).collect()
            }
        }
    }

    /// Computes the XXH3 hash of its content, which for a folder is its class and DEX files.
    pub fn hash(&self) -> u128 {
        match &self.content {
            Content::File(bytes) => xxh3_128(bytes),
            Content::Jdk(jdk) => jdk.hash(),
            Content::Folder(listing) => {
                let mut hash = Xxh3::new();
                for (name, resource) in listing {
                    // A file that cannot be read defines as little as an empty one.
                    for part in [name, &resource.read().unwrap_or_default()] {
                        hash.update(&xxh3_128(part).to_le_bytes());
                    }
                }
                hash.digest128()
            }
        }
    }
}

/// The files that a folder's [hash](Element::hash) covers.
pub fn files_of_folder(folder: &Path) -> Result<impl Iterator<Item = PathBuf> + use<>, Error> {
    let listing = container::list_folder(folder, &mut Vec::new())?;
    Ok(listing.into_values().filter_map(|resource| match resource {
        Resource::File(file) => Some(file.path.clone()),
        Resource::Zip(_) => None,
    }))
}

/// The files that `folder/*` stands for, in the order of their names.
pub fn expand_wildcard(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    const ENDINGS: [&str; 5] = ["jar", "dex", "apk", "aar", "jmod"];
    let list = || folder.read_dir()?.map(|entry| Ok(entry?.path())).collect();
    let listed: std::io::Result<Vec<_>> = list();
    let mut paths = listed.map_err(|cause| Origin::file(folder).error(cause))?;
    paths.retain(|path| {
        path.extension().is_some_and(|own| ENDINGS.iter().any(|end| own.eq_ignore_ascii_case(end)))
    });
    paths.sort();
    Ok(paths)
}
