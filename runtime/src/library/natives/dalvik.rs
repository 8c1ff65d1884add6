//! The natives of Android's classes.

use std::path::PathBuf;

use oatmill_classpath::{ClassEntry, ClassPath, Source};

use super::loader::internal_name;
use super::{Native, natives};
use crate::classes::{Definition, built_in, strings};
use crate::execution::code::{Image, portable};
use crate::ground::bundle;
use crate::ground::config::ClassSource;
use crate::library::dalvik;
use crate::library::prelude::*;

pub(super) const NATIVES: &[Native] = natives! {
    "dalvik/system/BaseDexClassLoader" {
        "open" => open,
        "locate" => locate,
        "define" => define,
    }
    "oatmill/android/BouncyCastle" {
        "locate" => locate_bouncy_castle,
    }
};

fn locate_bouncy_castle(thread: &Thread) -> Result<Option<Object<'_>>> {
    let [.., library] = &built_in::ANDROID_LIBRARIES;
    let path = Some(library.path()).filter(|path| bundle::exists(path));
    path.map(|path| dalvik::name_of(thread, &path)).transpose()
}

fn open<'t>(
    thread: &'t Thread,
    loader: Object,
    files: Object,
    buffers: Object,
) -> Result<Object<'t>> {
    // `locate` compares it with the canonical paths of elements.
    let file = |name| dalvik::file_named(thread, name).map(bundle::source);
    let buffer = |(index, array): (usize, Object)| Source::Memory {
        name: format!("buffer {index}").into(),
        bytes: array.to_vec::<u8>().into(),
    };
    let present = |array: Object| array.elements(thread).into_iter().flatten();
    let mut sources = present(files).map(file).collect::<Result<Vec<_>>>()?;
    sources.extend(present(buffers).enumerate().map(buffer));
    let loader = Loader::of(thread, Some(loader));
    let path = thread.blocking(|| dalvik::open(loader, &sources));
    let problems: Vec<_> = path.problems().iter().map(ToString::to_string).collect();
    strings::new_array(thread, &problems)
}

fn find(
    thread: &Thread,
    loader: Loader,
    name: Object,
) -> Option<(&'static ClassPath, ClassEntry<'static>)> {
    let path = dalvik::path_of(loader)?;
    Some((path, path.find(ClassName(Mutf8(&internal_name(thread, name))))?))
}

fn locate<'t>(thread: &'t Thread, loader: Object, name: Object) -> Result<Option<Object<'t>>> {
    let found = find(thread, Loader::of(thread, Some(loader)), name);
    found.map(|(path, entry)| dalvik::name_of(thread, &part_of(path, entry))).transpose()
}

/// The part of the path that has a class.
fn part_of(path: &ClassPath, entry: ClassEntry<'_>) -> PathBuf {
    let (file, parts) = (entry.origin().file, path.elements().iter().map(|element| &element.path));
    // Of a folder and what lies in it, the longer path is the greater.
    parts.filter(|part| file.starts_with(part)).max().unwrap_or(&file).clone()
}

fn define<'t>(
    thread: &'t Thread,
    loader: Object,
    name: Object,
    protection_domain: Option<Object>,
) -> Result<Object<'t>> {
    let loader = Loader::of(thread, Some(loader));
    let (path, entry) = find(thread, loader, name)
        .ok_or_else(|| Exception::CLASS_NOT_FOUND.throw(thread, strings::to_rust(thread, name)))?;
    let class = entry.share().map_err(|error| Exception::CLASS_FORMAT.throw(thread, error))?;
    let image = loader.defines_class_path().then(|| Image::of_class_path(loader)).flatten();
    let image = image.filter(|image| image.holds(class.name()));
    let file = if class.is_dex() { entry.origin().file } else { part_of(path, entry) };
    let image = image.or_else(|| portable::admit(&class, ClassSource::Path(&file)));
    let image = image.map(|it| it as _);
    let how = Definition { protection_domain, image, ..Definition::default() };
    loader.define(thread, class, how)?.mirror(thread)
}
