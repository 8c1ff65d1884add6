//! What DEX programs expect beyond the JDK: the `dalvik.system` loaders, and Android's classes without a UI.
//!
//! They are written in Java, under `runtime/java`, and the boot loader defines them in its unnamed
//! module. Each loader reads an [`oatmill_classpath::ClassPath`], so it finds the very classes
//! that the compiler does. The launcher says [how much of this](Android) a program gets. For one in
//! DEX, a `PathClassLoader` over all of `java.class.path` becomes the system class loader, and the
//! JDK's application loader its parent.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, RwLock};

use oatmill_classpath::{ClassPath, Source, is_loadable_part, parts_of};
use rustc_hash::FxHashMap;

use crate::classes::jdk::{KnownClass, release};
use crate::classes::{built_in, strings};
use crate::ground::config::{Android, config};
use crate::ground::platform::is_nameable;
use crate::ground::{bundle, state};
use crate::library::LIBRARY;
use crate::library::jdk::{platform_text, system_loader};
use crate::library::prelude::*;

static PATH_LOADER: KnownClass = KnownClass::new("dalvik/system/PathClassLoader");

state! {
    paths: LazyLock<RwLock<FxHashMap<Loader, &'static ClassPath>>> =
        LazyLock::new(RwLock::default),
    without_dex: LazyLock<ClassPath> = LazyLock::new(|| {
        read(&class_path().map(|path| bundle::source(path.into())).collect::<Vec<_>>())
    }),
}

/// Gives the class path to a `PathClassLoader` if the JDK's loader could not read all of it.
pub(crate) fn take_over_class_path(thread: &Thread) -> Result<()> {
    if config().android != Android::Loader {
        return Ok(());
    }
    let parent = system_loader::application_loader(thread).ok_or_else(|| {
        let message = "java.system.class.loader cannot be set when the class path holds DEX";
        Exception::UNSUPPORTED_OPERATION.throw(thread, message)
    })?;
    let parts = Vec::from_iter(class_path().map(Path::as_os_str)).join(":".as_ref());
    let args = [name_of(thread, parts.as_ref())?.into(), parent.into()];
    let loader =
        PATH_LOADER.construct(thread, "(Ljava/lang/String;Ljava/lang/ClassLoader;)V", &args)?;
    Loader::of(thread, Some(loader)).take_class_path();
    system_loader::replace(thread, parent, loader)
}

fn class_path() -> impl Iterator<Item = &'static Path> {
    let parts = config().class_path().into_iter().flat_map(parts_of);
    parts.filter(|part| bundle::find(part).is_some() || is_loadable_part(part))
}

/// The JDK's name for a file, or else Android's, which is in UTF-8 in any locale.
pub(crate) fn name_of<'t>(thread: &'t Thread, file: &Path) -> Result<Object<'t>> {
    match is_nameable(file) {
        true => platform_text::decode(thread, file),
        false => strings::new(thread, &file.to_string_lossy()),
    }
}

/// The canonical path of the file that has a name of either kind.
pub(crate) fn file_named(thread: &Thread, name: Object) -> Result<PathBuf> {
    let (own, androids) = (platform_text::encode(thread, name)?, strings::to_rust(thread, name));
    Ok(fs::canonicalize(&own).or_else(|_| fs::canonicalize(androids)).unwrap_or(own.into()))
}

/// Whether the class path has its own version of one of our classes. Then other loaders get that,
/// as they do on `java`, and as the class path's compiled code expects.
pub(crate) fn is_replaced(name: ClassName<'_>) -> bool {
    let class_path =
        || Loader::of_dex_path().and_then(path_of).unwrap_or_else(|| &LIBRARY.dalvik.without_dex);
    built_in::has(name) && class_path().find(name).is_some()
}

/// Opens what a `dalvik.system` loader finds its classes in.
pub(crate) fn open(loader: Loader, sources: &[Source]) -> &'static ClassPath {
    let path = loader.group().keep(read(sources));
    LIBRARY.dalvik.paths.write().unwrap().insert(loader, path);
    path
}

pub(crate) fn path_of(loader: Loader) -> Option<&'static ClassPath> {
    LIBRARY.dalvik.paths.read().unwrap().get(&loader).copied()
}

/// Forgets the loaders that are being unloaded.
pub(crate) fn purge() {
    LIBRARY.dalvik.paths.write().unwrap().retain(|loader, _| !loader.group().is_dying());
}

fn read(sources: &[Source]) -> ClassPath {
    ClassPath::of_loader(release(), sources)
}
