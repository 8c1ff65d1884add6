//! The names of the cache's files.

use std::ffi::OsStr;
use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};

use oatmill_classpath::{ClassPath, Error, Jdk, expand_wildcard};
use oatmill_compiler::{BUILD, Options, Source, Target};
use xxhash_rust::xxh3::xxh3_64;

/// What tells one file of the cache from another. It leaves out the content of the inputs, so
/// that code for a changed JAR replaces the stale code. It has the compiler's build, so that two
/// versions of oatmill can share a cache. It has neither the JDK's place nor this processor's
/// features, so that a copy of the cache serves another machine wherever its code can.
pub(crate) struct Key<'a> {
    pub(crate) jdk: Option<&'a Path>,
    pub(crate) inputs: &'a [Source],
    pub(crate) libraries: &'a [Source],
    pub(crate) options: &'a Options,
}

impl Key<'_> {
    /// The class path, as a compile would now find it.
    pub(super) fn open(&self) -> Result<ClassPath, Error> {
        ClassPath::open(Jdk::find(self.jdk)?, self.inputs, self.libraries)
    }

    /// Such as `java.base-0123456789abcdef.oat`.
    pub(super) fn file_name(&self, target: &Target) -> String {
        let (inputs, libraries) = (resolved(self.inputs), resolved(self.libraries));
        let sources = (self.jdk.map(describe_jdk), &inputs, libraries);
        let key = format!("{BUILD} {sources:?} {} {:?}", self.options.summary(), target.cpu());
        let name = inputs.first().map(short_name).unwrap_or_default();
        format!("{name}-{:016x}.oat", xxh3_64(key.as_bytes()))
    }
}

/// What nearly always tells one JDK from another: the hash of its `release` file, and its image's size.
fn describe_jdk(home: &Path) -> impl Debug {
    let [image, release] = jdk_files(home);
    (fs::read(release).ok().map(|it| xxh3_64(&it)), image.metadata().ok().map(|it| it.len()))
}

/// Those that a compile reads.
pub(super) fn jdk_files(home: &Path) -> [PathBuf; 2] {
    ["lib/modules", "release"].map(|name| home.join(name))
}

/// The short name in the name of an entry's file, or `None` if it is no entry's.
pub(super) fn short_name_in(file: &Path) -> Option<&str> {
    let (name, hash) = file.file_stem()?.to_str()?.rsplit_once('-')?;
    (hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(name)
}

/// The same however the sources were spelled.
fn resolved(sources: &[Source]) -> Vec<Source> {
    let canonical = |path: &PathBuf| Source::Path(path.canonicalize().unwrap_or(path.clone()));
    let resolve = |source: &Source| match source {
        Source::Path(path) => vec![canonical(path)],
        Source::Wildcard(folder) => {
            expand_wildcard(folder).unwrap_or_default().iter().map(canonical).collect()
        }
        other => vec![other.clone()],
    };
    sources.iter().flat_map(resolve).collect()
}

fn short_name(source: &Source) -> String {
    match source {
        Source::Path(path) | Source::Wildcard(path) | Source::Memory { name: path, .. } => {
            short_name_of(path)
        }
        Source::Module(name) => plain(name),
        Source::AllModules => "jdk".into(),
    }
}

/// Something by which a person can tell the file, in characters that need no quoting.
pub(super) fn short_name_of(path: &Path) -> String {
    plain(&path.file_stem().unwrap_or(OsStr::new("classes")).to_string_lossy())
}

fn plain(name: &str) -> String {
    const MAX_CHARS: usize = 64;
    let plain = |c: char| if c.is_ascii_alphanumeric() || ".-".contains(c) { c } else { '_' };
    name.chars().map(plain).take(MAX_CHARS).collect()
}
