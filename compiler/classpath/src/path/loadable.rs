//! A class path as a launcher reads it, which is narrower than what the compiler takes.

use std::path::Path;

use super::scan::{FIRST_DEX, JMOD_MAGIC};
use crate::{classfile, container, dex};

/// The endings of what the compiler reads and no class loader does.
const ONLY_FOR_COMPILING: [&str; 2] = ["aar", "jmod"];

/// The parts of `java.class.path` that classes can come from. An empty one is the current folder.
pub fn loadable_parts(class_path: &str) -> impl Iterator<Item = &Path> {
    let paths = class_path.split(':').map(|it| Path::new(if it.is_empty() { "." } else { it }));
    paths.filter(|path| path.is_dir() || is_loadable(path) && is_container(path))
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

/// Whether it is a DEX file, or a folder or an archive with one. Only a directory of names is read.
pub fn holds_dex(path: &Path) -> bool {
    match container::map(path) {
        Ok(bytes) => bytes.starts_with(dex::MAGIC) || container::zip_has(&bytes, FIRST_DEX),
        Err(_) => path.join(FIRST_DEX).is_file(),
    }
}
