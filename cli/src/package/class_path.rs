//! The parts of a program's class path, as a package holds them.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use oatmill_classpath::JarWriter;
use oatmill_runtime::Android;
use walkdir::WalkDir;

use super::layout;

/// Each file that the JDK reads out of a package keeps a descriptor open, so a folder with more entries
/// becomes a JAR. For one with fewer, the JDK's code for JARs would take longer to start than the program.
const MOST_IN_FOLDER: usize = 16;

pub(super) struct Part {
    /// Its path in the package. That is in ASCII, and so can be opened in any locale.
    pub(super) name: String,
    /// The paths that its files get, and those that they have.
    pub(super) files: Vec<(String, PathBuf)>,
}

impl Part {
    /// The one with this number, but for what lies at the paths in `own`. A JAR may be made in `scratch`.
    pub(super) fn new(
        number: usize,
        path: &Path,
        android: Android,
        own: &[&Path],
        scratch: &Path,
    ) -> io::Result<Self> {
        let folder = format!("{}/{number}", layout::CLASS_PATH);
        let of_file = |file: PathBuf| {
            let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "+-._".contains(letter);
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let name = format!("{folder}/{}", name.replace(|it| !is_plain(it), "_"));
            Self { name: name.clone(), files: vec![(name, file)] }
        };
        if !path.is_dir() {
            return Ok(of_file(path.into()));
        }
        let entries = entries(path, own)?;
        // Android's loaders read a package only as archives.
        let is_small = entries.len() <= MOST_IN_FOLDER && android != Android::Loader;
        if is_small && entries.iter().all(|(name, _)| name.is_ascii()) {
            let files = entries.into_iter().filter(|(name, _)| !name.ends_with('/'));
            let files = files.map(|(name, file)| (format!("{folder}/{name}"), file)).collect();
            return Ok(Self { name: folder, files });
        }
        let archive = scratch.join(format!("classes-{number}.jar"));
        let mut jar = JarWriter::new(BufWriter::new(File::create(&archive)?));
        for (name, file) in entries {
            jar.add(&name, &if name.ends_with('/') { Vec::new() } else { fs::read(file)? })?;
        }
        jar.finish()?.flush().map(|()| of_file(archive))
    }
}

/// The files and folders under one, by the names that they would have in an archive.
fn entries(folder: &Path, own: &[&Path]) -> io::Result<Vec<(String, PathBuf)>> {
    let mut entries = Vec::new();
    let all = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
    for entry in all.into_iter().filter_entry(|it| !own.contains(&it.path())) {
        let entry = entry?;
        let name = entry.path().strip_prefix(folder).ok().and_then(Path::to_str);
        let unnameable = || io::Error::other(format!("{:?} is not named in UTF-8", entry.path()));
        let (name, kind) = (name.ok_or_else(unnameable)?, entry.file_type());
        if kind.is_dir() || kind.is_file() {
            entries.push((
                format!("{name}{}", if kind.is_dir() { "/" } else { "" }),
                entry.into_path(),
            ));
        }
    }
    Ok(entries)
}
