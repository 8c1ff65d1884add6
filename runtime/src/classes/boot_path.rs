//! What the boot loader reads besides the JDK's image: patches of its modules, and what has been
//! appended to its path.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, RwLock};

use oatmill_classpath::{Class as Parsed, ClassPath, Error, Source};

use super::CLASSES;
use super::jdk::release;
use crate::classes::prelude::*;
use crate::ground::config::{BOOT_APPEND, config};
use crate::ground::state;

state! {
    parts: LazyLock<RwLock<Vec<&'static Part>>> = LazyLock::new(|| of_options().into()),
}

/// A JAR or a folder. It is opened when it is first searched, as a patch may be for another loader.
struct Part {
    /// The one that it patches.
    module: Option<&'static str>,
    path: PathBuf,
    classes: std::sync::OnceLock<ClassPath>,
}

impl Part {
    fn new(module: Option<&'static str>, path: &Path) -> &'static Self {
        Group::PERMANENT.keep(Self { module, path: path.into(), classes: Default::default() })
    }

    fn classes(&self) -> &ClassPath {
        self.classes
            .get_or_init(|| ClassPath::of_loader(release(), &[Source::Path(self.path.clone())]))
    }
}

fn of_options() -> Vec<&'static Part> {
    let appended = config().boot_properties.get(BOOT_APPEND).map(|path| (None, &**path));
    let paths = config().patches().map(|(module, path)| (Some(module), path)).chain(appended);
    let parts = |(module, path): (_, &'static OsStr)| {
        let parts = path.as_bytes().split(|&byte| byte == b':').filter(|part| !part.is_empty());
        parts.map(move |part| Part::new(module, OsStr::from_bytes(part).as_ref()))
    };
    paths.flat_map(parts).collect()
}

pub(crate) fn append(path: &Path) {
    CLASSES.boot_path.parts.write().unwrap().push(Part::new(None, path));
}

fn search(module: Option<&str>, name: ClassName<'_>) -> Option<&'static Part> {
    let parts = CLASSES.boot_path.parts.read().unwrap();
    parts.iter().copied().find(|part| part.module == module && part.classes().find(name).is_some())
}

/// The class in the patches of a module, or else in what has been appended.
pub(super) fn find(
    module: Option<&str>,
    name: ClassName<'_>,
) -> Option<Result<Arc<Parsed>, &'static Error>> {
    Some(search(module, name)?.classes().find(name)?.share())
}

/// Where the boot loader has read one of its classes.
pub(crate) fn location(class: Class) -> Option<&'static str> {
    let appended = || search(None, class.name())?.path.to_str();
    class.module().location().or_else(appended)
}
