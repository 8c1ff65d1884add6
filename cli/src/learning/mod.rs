//! Runs teach the cache (`docs/learning.md`).
//!
//! A run keeps a [`Notebook`] of what it has had no code for, and leaves that in the cache as a
//! [`Lesson`]. The [learner], a process of its own, compiles it. The next run finds the code.

mod learner;
mod notebook;
mod process;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::absolute;

pub(crate) use notebook::Notebook;
use oatmill_compiler::Source;
use oatmill_model::MethodRef;
pub(crate) use process::{add, wait, work_in_background};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Unless it is empty, no run starts a learner.
pub(crate) const VETO_VARIABLE: &str = "OATMILL_NO_LEARN";

/// What one run has had no code for. It holds no class, but says in which files to look.
#[derive(Default, Serialize, Deserialize)]
struct Lesson {
    jdk: OsString,
    /// Those that are absent or stale.
    entries: Vec<Entry>,
    libraries: Vec<(OsString, Classes)>,
    /// The [hashes](method_hash) of their methods that have run.
    methods: BTreeSet<u32>,
    /// What has stayed hot in an entry, as the rules of a profile.
    profiles: Vec<(Entry, Vec<u8>)>,
}

/// An entry of the cache.
#[derive(Serialize, Deserialize)]
enum Entry {
    Module(String),
    ClassPath(Vec<OsString>),
}

impl Entry {
    fn of(sources: &[Source]) -> Option<Self> {
        let part = |source: &Source| match source {
            Source::Path(path) => absolute(path).ok().map(Into::into),
            _ => unreachable!("a run's entry is of a module or of paths"),
        };
        match sources {
            [Source::Module(name)] => Some(Self::Module(name.clone())),
            _ => sources.iter().map(part).collect::<Option<_>>().map(Self::ClassPath),
        }
    }

    fn is_module(&self, name: &str) -> bool {
        matches!(self, Self::Module(own) if own == name)
    }

    fn sources(self) -> Vec<Source> {
        match self {
            Self::Module(name) => vec![Source::Module(name)],
            Self::ClassPath(parts) => parts.into_iter().map(|it| Source::Path(it.into())).collect(),
        }
    }
}

/// The classes of one library that are to be compiled.
#[derive(Serialize, Deserialize)]
enum Classes {
    /// A folder's files, by their paths in it.
    Files(Vec<OsString>),
    /// The [hashes](name_hash) of their names. An archive may not have them all.
    Archived(Vec<u32>),
    /// All that it has.
    All,
}

fn name_hash(name: &[u8]) -> u32 {
    xxh3_64(name) as u32
}

/// It is short, since a wrong guess costs only some room and a generated name is to stay secret.
fn method_hash(MethodRef { class, name, ty }: MethodRef<'_>) -> u32 {
    const BITS: u32 = 22;
    let parts = [class.0, name, ty.text()].map(|part| name_hash(part.0));
    parts.into_iter().fold(0, u32::wrapping_add) % (1 << BITS)
}
