//! What a run notes for its lesson.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf, absolute};
use std::{fs, mem};

use oatmill_classpath::{Class, loadable_parts};
use oatmill_compiler::Source;
use oatmill_model::MethodRef;
use oatmill_runtime::{ClassSource, Config};
use percent_encoding::percent_decode_str;

use super::{Classes, Entry, Lesson, method_hash, name_hash, process};
use crate::cache::Cache;

/// Fewer bytes of class files are interpreted sooner than their code is found.
const MIN_BYTES: usize = 16 << 10;
/// A program may generate classes for ever. Any more wait for its next run.
const MAX_CLASSES: usize = 1 << 16;
/// It is the largest module, and all tables that are built once.
const LOCALE_DATA: &str = "jdk.localedata";

/// A [`ClassSource`] that is kept.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Unnamed,
    Url(String),
    Path(PathBuf),
}

#[derive(Default)]
pub(crate) struct Notebook {
    /// Where a loader that names no source may have read a class.
    candidates: BTreeSet<PathBuf>,
    lesson: Lesson,
    names: BTreeMap<Place, BTreeSet<Box<[u8]>>>,
    count: usize,
    bytes: usize,
}

impl Notebook {
    pub(crate) fn new(config: &Config) -> Self {
        // A launcher with a loader of its own is told of its JARs somehow.
        let words = config.args.iter().chain(config.properties.values());
        let parts = words.flat_map(|word| word.as_bytes().split(|byte| b":=,".contains(byte)));
        let jars = parts.map(|part| Path::new(OsStr::from_bytes(part))).filter(|it| is_jar(it));
        let class_path = config.class_path().into_iter().flat_map(loadable_parts);
        Self {
            candidates: jars.chain(class_path).map(Into::into).collect(),
            lesson: Lesson { jdk: config.jdk_home.clone().into(), ..Lesson::default() },
            ..Self::default()
        }
    }

    /// Notes an entry of the cache that is absent or stale.
    pub(crate) fn note_entry(&mut self, sources: &[Source]) {
        self.lesson.entries.extend(Entry::of(sources).filter(|it| !it.is_module(LOCALE_DATA)));
    }

    /// Notes rules by which an entry is to be compiled again.
    pub(crate) fn note_profile(&mut self, sources: &[Source], rules: Vec<u8>) {
        self.lesson.profiles.extend(Entry::of(sources).map(|entry| (entry, rules)));
    }

    /// Notes a class that has been defined without code.
    pub(crate) fn note_class(&mut self, class: &Class, source: ClassSource<'_>) {
        let place = match source {
            ClassSource::Url("") => Place::Unnamed,
            ClassSource::Url(url) => Place::Url(url.into()),
            ClassSource::Path(path) => Place::Path(path.into()),
        };
        if self.count < MAX_CLASSES
            && self.names.entry(place).or_default().insert(class.name().bytes().into())
        {
            (self.count, self.bytes) = (self.count + 1, self.bytes + class.size());
        }
    }

    /// Notes that a method of such a class has run.
    pub(crate) fn note_method(&mut self, method: MethodRef<'_>) {
        if (1..MAX_CLASSES).contains(&self.count) {
            self.lesson.methods.insert(method_hash(method));
        }
    }

    /// Leaves the lesson and starts a learner, if there is enough to learn. If that fails, a later
    /// run only takes as long as this one.
    pub(crate) fn hand_in(self, cache: &Cache) {
        let Self { mut candidates, mut lesson, names, bytes, .. } = self;
        for (place, names) in names.iter().filter(|_| bytes >= MIN_BYTES) {
            let libraries: BTreeSet<_> = match place {
                Place::Unnamed => {
                    mem::take(&mut candidates).into_iter().chain(open_jars()).collect()
                }
                Place::Url(url) => file_of(url).into_iter().collect(),
                Place::Path(path) => [path.clone()].into(),
            };
            lesson.libraries.extend(libraries.iter().filter_map(|it| describe(it, names)));
        }
        if lesson.entries.is_empty() && lesson.profiles.is_empty() && lesson.libraries.is_empty() {
            return;
        }
        let bytes = postcard::to_stdvec(&lesson).expect("a vector takes any bytes");
        let _ = cache.leave_lesson(&bytes).and_then(|()| process::start());
    }
}

fn is_jar(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "jar")
}

fn open_jars() -> impl Iterator<Item = PathBuf> {
    let descriptors = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    descriptors.filter_map(|it| it.path().read_link().ok()).filter(|path| is_jar(path))
}

/// Only a name that is a file's is written down, since a generated class's could tell a secret.
fn describe(library: &Path, names: &BTreeSet<Box<[u8]>>) -> Option<(OsString, Classes)> {
    let metadata = library.metadata().ok()?;
    let classes = if metadata.is_dir() {
        let file_name = |name: &[u8]| OsString::from_vec([name, b".class"].concat());
        let files = names.iter().map(|name| file_name(name));
        let files = Vec::from_iter(files.filter(|file| library.join(file).is_file()));
        (!files.is_empty()).then_some(Classes::Files(files))
    } else {
        metadata
            .is_file()
            .then(|| Classes::Archived(names.iter().map(|it| name_hash(it)).collect()))
    };
    Some((absolute(library).ok()?.into(), classes?))
}

/// The file or folder that a URL leads to or into. Launchers of nested JARs have schemes of their own.
fn file_of(url: &str) -> Option<PathBuf> {
    let (schemes, rest) = url.split_once(":/")?;
    if !["file", "nested"].contains(&schemes.rsplit(':').next()?) {
        return None;
    }
    let path = [b"/", &*Vec::from_iter(percent_decode_str(rest))].concat();
    // These may part an archive from its entry, or be in a file's name.
    let ends = (0..path.len()).filter(|&end| b"!*".contains(&path[end])).chain([path.len()]);
    let mut paths =
        ends.map(|end| Path::new(OsStr::from_bytes(&path[..end])).components().collect());
    paths.rfind(|path: &PathBuf| path.exists())
}
