//! Finds classes and other files in an archive, wherever a loader of its own may have found them.

use std::io;
use std::path::Path;

use bytes::Bytes;

use crate::dex::{self, DexFile};
use crate::{Class, container};

/// An EAR holds a WAR, which holds JARs.
const MAX_NESTING: u32 = 2;
const ARCHIVE_ENDINGS: [&[u8]; 4] = [b".jar", b".war", b".zip", b".dex"];

/// Visits each class that has a wanted name, in a DEX file or under any folder of an archive or of one in it.
/// It passes over whatever is damaged.
pub fn search_archive(
    path: &Path,
    is_wanted: &dyn Fn(&[u8]) -> bool,
    visit: &mut dyn FnMut(Class),
) -> io::Result<()> {
    container::guard();
    container::map(path).map(|bytes| search(&bytes, MAX_NESTING, is_wanted, visit))
}

/// The files that lie directly in a folder of an archive, by their names. Any other file has none.
pub fn files_in_archive(path: &Path, folder: &str) -> io::Result<Vec<(String, Bytes)>> {
    let listing = container::list_zip(&container::map(path)?).unwrap_or_default();
    let files = listing.iter().filter_map(|(path, resource)| {
        let name = str::from_utf8(path).ok()?.strip_prefix(folder)?.strip_prefix('/')?;
        (!name.is_empty() && !name.contains('/')).then(|| Ok((name.into(), resource.read()?)))
    });
    files.collect()
}

fn search(
    archive: &Bytes,
    nesting: u32,
    is_wanted: &dyn Fn(&[u8]) -> bool,
    visit: &mut dyn FnMut(Class),
) {
    if archive.starts_with(dex::MAGIC) {
        for file in DexFile::parse(archive.clone()).unwrap_or_default() {
            let is_wanted =
                |&index: &u32| file.defined_name(index).is_ok_and(|it| is_wanted(it.bytes()));
            (0..file.class_count())
                .filter(is_wanted)
                .flat_map(|it| file.class(it))
                .for_each(&mut *visit);
        }
        return;
    }
    for (path, resource) in container::list_zip(archive).unwrap_or_default() {
        if let Some(stem) = path.strip_suffix(b".class") {
            let starts = memchr::memchr_iter(b'/', stem).map(|slash| slash + 1).chain([0]);
            if { starts }.any(|start| is_wanted(&stem[start..]))
                && let Ok(Ok(class)) = resource.read().map(Class::parse)
                && is_wanted(class.name().bytes())
            {
                visit(class);
            }
        } else if nesting > 0
            && ARCHIVE_ENDINGS.iter().any(|ending| path.ends_with(ending))
            && let Ok(inner) = resource.read()
        {
            search(&inner, nesting - 1, is_wanted, visit);
        }
    }
}
