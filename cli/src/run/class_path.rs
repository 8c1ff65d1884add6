//! A class path as `java` reads it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use oatmill_classpath::{Dex, dex_in, expand_wildcard, is_loadable, loadable_parts};

/// Replaces each `folder/*` by the archives in that folder, if there are any.
pub(super) fn expand(class_path: &OsStr) -> OsString {
    let expand_part = |part: &[u8]| {
        let folder = part.strip_suffix(b"*").filter(|it| it.is_empty() || it.ends_with(b"/"))?;
        let folder = OsStr::from_bytes(folder);
        let files = expand_wildcard(&Path::new(".").join(folder)).ok()?;
        let names = files.iter().filter(|file| is_loadable(file)).filter_map(|it| it.file_name());
        let paths = Vec::from_iter(names.map(|name| OsString::from_iter([folder, name])));
        (!paths.is_empty()).then_some(paths)
    };
    let parts = class_path.as_bytes().split(|&byte| byte == b':');
    let parts = parts.flat_map(|it| expand_part(it).unwrap_or(vec![OsStr::from_bytes(it).into()]));
    Vec::from_iter(parts).join(":".as_ref())
}

pub(super) fn dex(class_path: &OsStr) -> Dex {
    loadable_parts(class_path).map(dex_in).max().unwrap_or_default()
}
