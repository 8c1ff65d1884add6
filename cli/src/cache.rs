//! Where compiled code goes when no output is named.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use oatmill_compiler::{Options, Source, Target};
use xxhash_rust::xxh3::xxh3_64;

use crate::failure::Failure;

/// What tells one file of the cache from another. It leaves out the content of the inputs, so
/// that code for a changed JAR replaces the stale code.
pub(crate) struct Key<'a> {
    pub(crate) jdk: Option<&'a Path>,
    pub(crate) inputs: &'a [Source],
    pub(crate) libraries: &'a [Source],
    pub(crate) options: &'a Options,
}

impl Key<'_> {
    /// A path such as `~/.cache/oatmill/x86_64/java.base-0123456789abcdef.oat`.
    pub(crate) fn path(&self, target: &Target) -> Result<PathBuf, Failure> {
        let absolute = |sources: &[Source]| sources.iter().map(absolute).collect::<Vec<_>>();
        let sources = (self.jdk, absolute(self.inputs), absolute(self.libraries));
        let key = format!("{sources:?} {} {}", self.options.summary(), target.features());
        let name = self.inputs.first().map(short_name).unwrap_or_default();
        let file = format!("{name}-{:016x}.oat", xxh3_64(key.as_bytes()));
        Ok(folder()?.join(target.isa().name()).join(file))
    }
}

fn folder() -> Result<PathBuf, Failure> {
    let chosen = std::env::var_os("OATMILL_CACHE").filter(|folder| !folder.is_empty());
    let folder = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("oatmill")));
    folder.ok_or_else(|| Failure::job("there is no cache folder; set OATMILL_CACHE, or give -o"))
}

fn absolute(source: &Source) -> Source {
    let resolved = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
    match source {
        Source::Path(path) => Source::Path(resolved(path)),
        Source::Wildcard(folder) => Source::Wildcard(resolved(folder)),
        other => other.clone(),
    }
}

/// Something by which a person can tell the file, in characters that need no quoting.
fn short_name(source: &Source) -> String {
    const MAX_CHARS: usize = 64;
    let source = absolute(source);
    let name = match &source {
        Source::Path(path) | Source::Wildcard(path) | Source::Memory { name: path, .. } => {
            path.file_stem().unwrap_or(OsStr::new("classes")).to_string_lossy()
        }
        Source::Module(name) => name.into(),
        Source::AllModules => "jdk".into(),
    };
    let plain = |c: char| if c.is_ascii_alphanumeric() || ".-".contains(c) { c } else { '_' };
    name.chars().map(plain).take(MAX_CHARS).collect()
}
