//! The cache, as one run and its runtime use it.

use std::collections::BTreeSet;
use std::fmt;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::thread;

use oatmill_compiler::bisection::Scope;
use oatmill_compiler::{Cpu, Isa, Options, Source, Target};
use oatmill_oat::OatFile;
use oatmill_runtime::Store;

use super::jdk::Installation;
use crate::cache::{BootImages, Cache, Code, Key};
use crate::console::say;
use crate::failure::Failure;
use crate::flags::default_options;

pub(super) const BASE: &str = "java.base";

pub(super) struct RunCache {
    pub(super) jdk: Installation,
    /// The modules that the runtime is not to get code for, unless it has been given that.
    pub(super) settled: BTreeSet<String>,
    /// The modules that are compiled if the program comes to use them.
    pub(super) promised: BTreeSet<String>,
    /// The [`image_stamp`] from before any code was looked for.
    image: Option<Stamp>,
    cache: Cache,
    target: Target,
    options: Options,
    /// The same, unless this run is a trial of `bisect`.
    trial_options: Options,
}

impl RunCache {
    pub(super) fn open(jdk: Installation) -> Result<Self, Failure> {
        let isa = Isa::host().ok_or_else(|| Failure::job("this machine is no target"))?;
        Ok(Self {
            image: image_stamp(&jdk),
            jdk,
            settled: BTreeSet::new(),
            promised: BTreeSet::new(),
            cache: Cache::open(isa)?,
            target: Target::new(isa, Cpu::Native).map_err(Failure::job)?,
            options: Options::default(),
            trial_options: default_options(),
        })
    }

    /// Whether it is one of the JDK's modules, and has yet to be looked for.
    pub(super) fn is_unsettled(&self, name: &str) -> bool {
        let is_module = name == BASE || self.jdk.modules().any(|module| module == name);
        is_module && !self.settled.contains(name)
    }

    /// Whether the JDK has changed during this run, which goes on with the image that it has
    /// opened. Code that is fresh for the one image is wrong for the other.
    pub(super) fn is_jdk_replaced(&self) -> bool {
        image_stamp(&self.jdk) != self.image
    }

    pub(super) fn has(&self, sources: &[Source]) -> bool {
        // A trial has what the run that it stands for has, though it compiles that anew.
        let key = self.key(sources);
        let exists = |key: &Key<'_>| self.cache.path(key, &self.target).exists();
        exists(&key)
            || key.options.bisection.is_some() && exists(&Key { options: &self.options, ..key })
    }

    /// An entry's code, which is compiled first if it is absent or stale. Messages call it `what`.
    pub(super) fn get(&self, what: &str, sources: &[Source]) -> Option<Code> {
        let warn =
            |failure: &Failure| say(format_args!("warning: {what} is interpreted: {failure}"));
        self.cache.get(&self.key(sources), &self.target).inspect_err(warn).ok()?
    }

    /// The code in a file of the user's, if it is right for these sources.
    pub(super) fn check(&self, file: &Path, sources: &[Source]) -> Option<Code> {
        let warn = |cause: &String| say(format_args!("warning: {file:?} is not used: {cause}"));
        self.cache.check(file, &self.key(sources), &self.target).inspect_err(warn).ok()
    }

    fn key<'k>(&'k self, inputs: &'k [Source]) -> Key<'k> {
        let scope = self.trial_options.bisection.as_ref().map(|bisection| bisection.scope);
        let is_spared = scope == Some(Scope::Program) && matches!(inputs, [Source::Module(_)]);
        let options = if is_spared { &self.options } else { &self.trial_options };
        Key { jdk: Some(&self.jdk.home), inputs, libraries: &[], options }
    }

    fn boot_images(&self) -> BootImages {
        BootImages(self.cache.path(&self.key(&module(BASE)), &self.target))
    }
}

pub(super) fn module(name: &str) -> [Source; 1] {
    [Source::Module(name.to_owned())]
}

/// A file's inode and ctime.
type Stamp = (u64, i64, i64);

fn image_stamp(jdk: &Installation) -> Option<Stamp> {
    let image = jdk.home.join("lib/modules").metadata().ok()?;
    Some((image.ino(), image.ctime(), image.ctime_nsec()))
}

impl Store for RunCache {
    fn module(&self, name: &str) -> Option<OatFile> {
        let sources = module(name);
        let is_wanted =
            self.is_unsettled(name) && (self.promised.contains(name) || self.has(&sources));
        if !is_wanted || self.is_jdk_replaced() {
            return None;
        }
        // The program's thread may have too little stack left for the compiler.
        let code = thread::scope(|scope| {
            thread::Builder::new()
                .spawn_scoped(scope, || self.get(name, &sources))
                .ok()?
                .join()
                .ok()
        });
        code.flatten().filter(|_| !self.is_jdk_replaced()).map(|code| code.file)
    }

    fn open_boot_image(&self, key: &str) -> Option<File> {
        self.boot_images().open(key).ok()
    }

    fn keep_boot_image(&self, key: &str, make: &dyn Fn() -> Option<Vec<u8>>) {
        // Without one, the next run starts as this one did.
        let _ = self.boot_images().keep(key, make);
    }
}

impl fmt::Debug for RunCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cache.fmt(f)
    }
}
