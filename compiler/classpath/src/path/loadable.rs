//! A class path as a launcher reads it, which is narrower than what the compiler takes.

use std::path::Path;

use super::scan::FIRST_DEX;
use crate::{container, dex};

/// The endings of what the compiler reads and no class loader does.
const ONLY_FOR_COMPILING: [&str; 3] = ["aar", "class", "jmod"];

/// The parts of `java.class.path` that classes can come from. An empty one is the current folder.
pub fn loadable_parts(class_path: &str) -> impl Iterator<Item = &Path> {
    let paths = class_path.split(':').map(|it| Path::new(if it.is_empty() { "." } else { it }));
    paths.filter(|path| path.is_dir() || path.is_file() && is_loadable(path))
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
