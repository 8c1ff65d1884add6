//! The parts of a program's class path, as a package holds them.

use std::fs;
use std::io;
use std::path::Path;

use oatmill_classpath::JarWriter;
use walkdir::WalkDir;

use super::layout;

/// The name of the part with this number. It is in ASCII, and so can be opened in any locale.
pub(super) fn name(number: usize, part: &Path) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "+-._".contains(letter);
    let own = match part.is_dir() {
        true => "classes.jar".into(),
        false => part.file_name().unwrap_or_default().to_string_lossy(),
    };
    format!("{}/{number}/{}", layout::CLASS_PATH, own.replace(|it| !is_plain(it), "_"))
}

/// Its bytes. A folder becomes a JAR, without the files at the paths in `own`.
pub(super) fn read(part: &Path, own: &[&Path]) -> io::Result<Vec<u8>> {
    if !part.is_dir() {
        return fs::read(part);
    }
    let mut jar = JarWriter::new(Vec::new());
    let entries = WalkDir::new(part).min_depth(1).follow_links(true).sort_by_file_name();
    for entry in entries.into_iter().filter_entry(|it| !own.contains(&it.path())) {
        let entry = entry?;
        let name = entry.path().strip_prefix(part).ok().and_then(Path::to_str);
        let unnameable = || io::Error::other(format!("{:?} is not named in UTF-8", entry.path()));
        let name = name.ok_or_else(unnameable)?;
        if entry.file_type().is_dir() {
            jar.add(&format!("{name}/"), &[])?;
        } else if entry.file_type().is_file() {
            jar.add(name, &fs::read(entry.path())?)?;
        }
    }
    jar.finish()
}
