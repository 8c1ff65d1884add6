//! A class path as a launcher reads it, which is narrower than what the compiler takes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::scan::{FIRST_DEX, JMOD_MAGIC, is_class_file, is_named_apk};
use crate::{classfile, container, dex};

/// The endings of what the compiler reads and no class loader does.
const ONLY_FOR_COMPILING: [&str; 2] = ["aar", "jmod"];

/// The parts of `java.class.path`. An empty one is the current folder.
pub fn parts_of(class_path: &OsStr) -> impl Iterator<Item = &Path> {
    let parts = class_path.as_bytes().split(|&byte| byte == b':');
    parts.map(|it| Path::new(OsStr::from_bytes(if it.is_empty() { b"." } else { it })))
}

/// Those that classes can come from.
pub fn loadable_parts(class_path: &OsStr) -> impl Iterator<Item = &Path> {
    parts_of(class_path).filter(|part| is_loadable_part(part))
}

/// Whether classes can come from this one.
pub fn is_loadable_part(path: &Path) -> bool {
    path.is_dir() || is_loadable(path) && is_container(path)
}

/// `java` passes over any other file in silence, such as a class file or a file of settings.
fn is_container(file: &Path) -> bool {
    container::map(file).is_ok_and(|bytes| {
        let starts_with_any = |magics: [&[u8]; 2]| magics.iter().any(|it| bytes.starts_with(it));
        starts_with_any([container::ZIP_MAGIC, dex::MAGIC])
            || !starts_with_any([classfile::MAGIC, JMOD_MAGIC]) && container::is_zip(&bytes)
    })
}

/// Whether a class loader reads a file of this name.
pub fn is_loadable(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    !ONLY_FOR_COMPILING.iter().any(|other| ending.eq_ignore_ascii_case(other))
}

/// What DEX is to a part of a class path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Dex {
    /// It has none.
    #[default]
    Absent,
    /// It has a `classes.dex` beside class files, and is no APK. To `java` that is a resource.
    Resource,
    /// It has no other code.
    Code,
}

/// Only a directory of names is read.
pub fn dex_in(path: &Path) -> Dex {
    let has_class_files = match container::map(path) {
        Ok(bytes) if bytes.starts_with(dex::MAGIC) => false,
        Ok(bytes) if container::zip_has(&bytes, |name| name == FIRST_DEX.as_bytes()) => {
            !is_named_apk(path) && container::zip_has(&bytes, is_class_file)
        }
        Err(_) if path.join(FIRST_DEX).is_file() => container::list_folder(path, &mut Vec::new())
            .is_ok_and(|listing| listing.keys().any(|name| is_class_file(name))),
        _ => return Dex::Absent,
    };
    if has_class_files { Dex::Resource } else { Dex::Code }
}
