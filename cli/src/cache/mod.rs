//! Compiled code that is kept for later runs.
//!
//! An entry is an `.oat` file in a private folder for its instruction set, and an [index](index)
//! beside it. The file appears by a rename, so it is whole or absent. The index spares a run from
//! hashing what has not changed, is the lock under which the entry is compiled, and has the time
//! of the entry's last use. It may have a [profile](profiles), and that of `java.base` has
//! [boot images](boot_images).

mod boot_images;
mod command;
mod fresh;
mod index;
mod key;
mod lessons;
pub(crate) mod packs;
mod privacy;
mod profiles;
mod upkeep;
pub(crate) mod uses;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub(crate) use boot_images::BootImages;
pub(crate) use command::Command;
pub(crate) use fresh::Code;
use fresh::Entry;
pub(crate) use index::CLOCK_TICK;
pub(crate) use key::Key;
use oatmill_compiler::{Isa, Job, Output, SetupInput, Source, Target};
pub(crate) use upkeep::trim;

use crate::console::Console;
use crate::failure::Failure;

const ROOT_VARIABLE: &str = "OATMILL_CACHE";
const STORE_ENDING: &str = "reuse";

/// The entries for one instruction set.
#[derive(Debug)]
pub(crate) struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// Makes the folder if need be.
    pub(crate) fn open(isa: Isa) -> Result<Self, Failure> {
        let root = root()?;
        let folder = root.join(isa.name());
        match privacy::secure(&root, &folder) {
            Ok(()) => Ok(Self { folder }),
            Err(cause) => Err(Failure::Job(format!("cannot use the cache {folder:?}: {cause}"))),
        }
    }

    /// Where an entry's code is or would be.
    pub(crate) fn path(&self, key: &Key<'_>, target: &Target) -> PathBuf {
        // Code that a bisection has held back must serve no other run.
        let trial = key.options.bisection.as_ref().map(|bisection| &bisection.folder);
        trial.unwrap_or(&self.folder).join(key.file_name(target))
    }

    /// An entry's code, if it is there, fresh and whole.
    pub(crate) fn fresh(&self, key: &Key<'_>, target: &Target) -> Option<Code> {
        let path = self.path(key, target);
        Entry { code: &path, index: path.with_extension(index::ENDING), key, target }.open().ok()
    }

    /// An entry's code, which is compiled first if it is absent, stale or damaged. There is none
    /// for sources without a class, such as a module that only requires others.
    pub(crate) fn get(&self, key: &Key<'_>, target: &Target) -> Result<Option<Code>, Failure> {
        let path = self.path(key, target);
        let entry = Entry { code: &path, index: path.with_extension(index::ENDING), key, target };
        if let Ok(code) = entry.open() {
            return Ok(Some(code));
        }
        if key.open().is_ok_and(|class_path| class_path.inputs().len() == 0) {
            return Ok(None);
        }
        let _lock = index::lock(&entry.index)?;
        // Another process may have held the lock.
        if let Ok(code) = entry.open() {
            return Ok(Some(code));
        }
        self.compile(key, target, &profiles::read(&path))?;
        entry.open().map(Some).map_err(Failure::Job)
    }

    /// Replaces an entry's code. The caller holds its lock.
    fn compile(&self, key: &Key<'_>, target: &Target, rules: &[u8]) -> Result<(), Failure> {
        let path = self.path(key, target);
        let name = key::short_name_in(&path).unwrap_or_default();
        let mut console = Console::before_run(format_args!("compiling {name}, once"));
        let outputs = [Output { target: target.clone(), path: path.clone() }];
        let job = Job::new(profiles::options(key, rules), key.jdk)?.reusing(store(key, target));
        job.run(key.inputs, key.libraries, &outputs, &mut console)?;
        trim(&[&path])
    }

    /// The code in a file of the user's, or why it is not right for `key`.
    pub(crate) fn check(
        &self,
        file: &Path,
        key: &Key<'_>,
        target: &Target,
    ) -> Result<Code, String> {
        let inputs = [&[Source::Path(file.to_owned())], key.inputs].concat();
        let index = self.path(&Key { inputs: &inputs, ..*key }, target);
        Entry { code: file, index: index.with_extension(index::ENDING), key, target }.open()
    }
}

/// Notes where the inputs of a new entry are, for `cache list`.
pub(crate) fn note_inputs(entry: &Path, inputs: &[SetupInput]) {
    let paths = inputs.iter().filter(|it| it.role == "input").map(|it| it.name.clone().into());
    index::Index::write_unchecked(&entry.with_extension(index::ENDING), paths.collect());
}

/// Finds, when asked, the file that keeps each method's code for the next compile. It belongs to
/// the entry, and is there even if the `.oat` file goes elsewhere.
pub(crate) fn store(key: &Key<'_>, target: &Target) -> impl FnOnce() -> Option<PathBuf> + use<> {
    let (isa, name) = (target.isa(), key.file_name(target));
    move || {
        let code = Cache::open(isa).ok()?.folder.join(name);
        trim(&[&code]).ok()?;
        Some(code.with_extension(STORE_ENDING))
    }
}

/// The environment in which a process has this cache and its limit, wherever it is started.
pub(crate) fn variables() -> Result<[(&'static str, OsString); 2], Failure> {
    let root = std::path::absolute(root()?).map_err(Failure::job)?;
    Ok([
        (ROOT_VARIABLE, root.into()),
        (upkeep::LIMIT_VARIABLE, upkeep::limit()?.to_string().into()),
    ])
}

fn root() -> Result<PathBuf, Failure> {
    let chosen = std::env::var_os(ROOT_VARIABLE).filter(|folder| !folder.is_empty());
    let folder = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("oatmill")));
    folder.ok_or_else(|| Failure::job("there is no cache folder; set OATMILL_CACHE"))
}
