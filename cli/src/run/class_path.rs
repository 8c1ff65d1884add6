//! A class path as `java` reads it, which is narrower than what the compiler takes.

use std::path::{Path, PathBuf};

use oatmill_classpath::expand_wildcard;
use oatmill_compiler::Source;

/// The endings of what the compiler reads and no class loader does.
const ONLY_FOR_COMPILING: [&str; 3] = ["aar", "class", "jmod"];

/// Replaces each `folder/*` by the archives in that folder, if there are any.
pub(super) fn expand(class_path: &str) -> String {
    let expand_part = |part: &str| {
        let folder = part.strip_suffix('*').filter(|it| it.is_empty() || it.ends_with('/'))?;
        let files = expand_wildcard(&Path::new(".").join(folder)).ok()?;
        let names = files.iter().filter(|file| is_loadable(file)).filter_map(|it| it.file_name());
        let paths: Vec<_> = names.map(|name| format!("{folder}{}", name.display())).collect();
        (!paths.is_empty()).then(|| paths.join(":"))
    };
    let parts = class_path.split(':').map(|part| expand_part(part).unwrap_or(part.to_owned()));
    parts.collect::<Vec<_>>().join(":")
}

/// The parts that classes can come from. An empty one is the current folder.
pub(super) fn sources(class_path: &str) -> Vec<Source> {
    let paths = class_path.split(':').map(|it| PathBuf::from(if it.is_empty() { "." } else { it }));
    let is_read = |path: &PathBuf| path.is_dir() || path.is_file() && is_loadable(path);
    paths.filter(is_read).map(Source::Path).collect()
}

fn is_loadable(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    !ONLY_FOR_COMPILING.iter().any(|other| ending.eq_ignore_ascii_case(other))
}
