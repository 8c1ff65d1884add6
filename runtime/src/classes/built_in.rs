//! Android's classes, which the boot loader has for DEX programs.
//!
//! Most are ours. Their JAR is committed, so that installing needs no javac, and a test keeps it true
//! to their sources. Those that Android itself takes from a library come from the system's copy of it.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

use oatmill_classpath::{Class as Parsed, ClassEntry, ClassPath, Source};

use super::CLASSES;
use super::jdk::{KnownClass, KnownMethod, RELEASES};
use crate::classes::prelude::*;
use crate::ground::config::{Android, config};
use crate::ground::{bundle, state};

const OWN: &[u8] = include_bytes!("../../java/android.jar");

/// A library that Android has in it.
#[derive(Debug)]
pub struct AndroidLibrary {
    /// The name of its file.
    pub jar: &'static str,
    /// Debian's package of it.
    package: &'static str,
    /// How the names start of the classes that the boot loader takes from it.
    classes: &'static [&'static str],
}

/// A loader of its own reads the last.
pub const ANDROID_LIBRARIES: [AndroidLibrary; 3] = [
    AndroidLibrary {
        jar: "com.android.json.jar",
        package: "libandroid-json-java",
        classes: &["org/json/JSON"],
    },
    AndroidLibrary {
        jar: "kxml2.jar",
        package: "libkxml2-java",
        classes: &["org/kxml2/io/", "org/xmlpull/v1/Xml", "org/xmlpull/v1/sax2/"],
    },
    AndroidLibrary { jar: "bcprov.jar", package: "libbcprov-java", classes: &[] },
];

static PROVIDERS: KnownClass = KnownClass::new("oatmill/android/Providers");
static INSTALL_PROVIDERS: KnownMethod = PROVIDERS.method("install", "()V");

state! {
    own: LazyLock<ClassPath> = LazyLock::new(|| open(own_source())),
    libraries: [OnceLock<ClassPath>; ANDROID_LIBRARIES.len()] = [const { OnceLock::new() }; _],
}

/// The JAR of those that are ours.
pub fn own_source() -> Source {
    Source::Memory { name: "android.jar".into(), bytes: OWN.into() }
}

fn open(source: Source) -> ClassPath {
    ClassPath::of_loader(RELEASES[0], &[source])
}

fn library_of(name: ClassName<'_>) -> Option<usize> {
    let has = |start: &&str| name.bytes().starts_with(start.as_bytes());
    ANDROID_LIBRARIES.iter().position(|library| library.classes.iter().any(has))
}

/// Whether a DEX program gets a class of this name from us, once any library for it is installed.
pub fn is_supplied(name: ClassName<'_>) -> bool {
    CLASSES.built_in.own.find(name).is_some() || library_of(name).is_some()
}

/// The same for this program.
pub(crate) fn has(name: ClassName<'_>) -> bool {
    config().android != Android::Absent && is_supplied(name)
}

impl AndroidLibrary {
    pub(crate) fn path(&self) -> PathBuf {
        config().android_libraries.join(self.jar)
    }
}

fn entry(name: ClassName<'_>) -> Option<ClassEntry<'static>> {
    let from_library = || {
        let index = library_of(name)?;
        let read = || open(bundle::source(ANDROID_LIBRARIES[index].path()));
        CLASSES.built_in.libraries[index].get_or_init(read).find(name)
    };
    CLASSES.built_in.own.find(name).or_else(from_library)
}

/// The class of this name, if it is one of them and the program is to have those.
pub(super) fn find(
    name: ClassName<'_>,
) -> Option<Result<Arc<Parsed>, &'static oatmill_classpath::Error>> {
    has(name).then(|| entry(name)).flatten().map(ClassEntry::share)
}

/// What to do about a class that is missing because its library is.
pub(super) fn advice(name: ClassName<'_>) -> Option<String> {
    let library = &ANDROID_LIBRARIES[library_of(name).filter(|_| has(name))?];
    let (path, package) = (library.path(), library.package);
    (!bundle::exists(&path)).then(|| format!("it is in {}: install {package}", path.display()))
}

/// Does what Android's version of one of the JDK's classes would have done in its initialiser.
pub(super) fn complete(thread: &Thread, class: Class) -> Result<()> {
    if config().android != Android::Absent && class.name().0 == "java/security/Security" {
        INSTALL_PROVIDERS.call(thread, &[])?;
    }
    Ok(())
}
