//! A class path as `java` reads it.

use std::path::Path;

use oatmill_classpath::{expand_wildcard, is_loadable, loadable_parts};
use oatmill_compiler::Source;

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

pub(super) fn sources(class_path: &str) -> Vec<Source> {
    loadable_parts(class_path).map(|path| Source::Path(path.into())).collect()
}
