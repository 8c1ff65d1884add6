//! The cache, as one run and its runtime use it.

use std::collections::BTreeSet;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Mutex, OnceLock};
use std::{env, fmt, thread};

use oatmill_classpath::Class;
use oatmill_compiler::bisection::Scope;
use oatmill_compiler::{Cpu, Isa, Options, Source, Target};
use oatmill_model::MethodRef;
use oatmill_oat::OatFile;
use oatmill_runtime::{ClassSource, Config, Store};

use super::jdk::Installation;
use super::request::CodeOptions;
use crate::cache::packs::Packs;
use crate::cache::{BootImages, Cache, Code, Key};
use crate::console::say;
use crate::failure::Failure;
use crate::flags::default_options;
use crate::learning::{Notebook, VETO_VARIABLE};

pub(super) const BASE: &str = "java.base";

pub(super) struct RunCache {
    pub(super) jdk: Installation,
    /// The modules that the runtime is not to get code for, unless it has been given that.
    pub(super) settled: BTreeSet<String>,
    /// The modules that are compiled if the program comes to use them.
    pub(super) promised: BTreeSet<String>,
    /// The sources of the class path, if its code is from the cache.
    pub(super) class_path: Option<Vec<Source>>,
    /// The [`image_stamp`] from before any code was looked for.
    image: Option<Stamp>,
    cache: Cache,
    target: Target,
    options: Options,
    /// The same, unless this run is a trial of `bisect`.
    trial_options: Options,
    /// Whether the run waits for an entry that it lacks.
    waits: bool,
    /// Whether it may have portable code.
    takes_packs: bool,
    packs: OnceLock<Option<Packs>>,
    /// There is none if no learner is to be started.
    notebook: Mutex<Option<Notebook>>,
}

impl RunCache {
    pub(super) fn open(
        jdk: Installation,
        code: &CodeOptions,
        config: &Config,
    ) -> Result<Self, Failure> {
        let trial_options = default_options();
        // A trial's code must be the same each time.
        let is_trial = trial_options.bisection.is_some();
        let is_vetoed = env::var_os(VETO_VARIABLE).is_some_and(|value| !value.is_empty());
        let notebook = (!code.no_learn && !is_vetoed && !is_trial).then(|| Notebook::new(config));
        let isa = Isa::host().ok_or_else(|| Failure::job("this machine is no target"))?;
        Ok(Self {
            image: image_stamp(&jdk),
            jdk,
            settled: BTreeSet::new(),
            promised: BTreeSet::new(),
            class_path: None,
            cache: Cache::open(isa)?,
            target: Target::new(isa, Cpu::Native).map_err(Failure::job)?,
            options: Options::default(),
            trial_options,
            waits: code.aot || notebook.is_none(),
            takes_packs: !code.no_oat && !is_trial,
            packs: OnceLock::new(),
            notebook: notebook.into(),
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

    /// An entry's code. If that is absent or stale, it is compiled first or else left to the
    /// learner. Messages call it `what`.
    pub(super) fn get(&self, what: &str, sources: &[Source]) -> Option<Code> {
        if !self.waits {
            return self.fresh_or_noted(sources);
        }
        let warn =
            |failure: &Failure| say(format_args!("warning: {what} is interpreted: {failure}"));
        self.cache.get(&self.key(sources), &self.target).inspect_err(warn).ok()?
    }

    /// The code in a file of the user's, if it is right for these sources.
    pub(super) fn check(&self, file: &Path, sources: &[Source]) -> Option<Code> {
        let warn = |cause: &String| say(format_args!("warning: {file:?} is not used: {cause}"));
        self.cache.check(file, &self.key(sources), &self.target).inspect_err(warn).ok()
    }

    fn fresh_or_noted(&self, sources: &[Source]) -> Option<Code> {
        let code = self.cache.fresh(&self.key(sources), &self.target);
        if code.is_none() {
            self.note(|notebook| notebook.note_entry(sources));
        }
        code
    }

    fn note(&self, write: impl FnOnce(&mut Notebook)) {
        self.notebook.lock().unwrap().as_mut().map(write);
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
        if !self.is_unsettled(name) || self.is_jdk_replaced() {
            return None;
        }
        if !self.promised.contains(name) && !self.has(&sources) {
            self.note(|notebook| notebook.note_entry(&sources));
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

    fn portable(&self, digest: u128) -> Option<&OatFile> {
        let open = || self.takes_packs.then(|| self.cache.packs()).flatten();
        self.packs.get_or_init(open).as_ref()?.find(digest)
    }

    fn note_class(&self, class: &Class, source: ClassSource<'_>) {
        if self.takes_packs {
            self.note(|notebook| notebook.note_class(class, source));
        }
    }

    fn note_method(&self, method: MethodRef<'_>) {
        self.note(|notebook| notebook.note_method(method));
    }

    fn note_profile(&self, name: Option<&str>, rules: Vec<u8>) {
        let Some(sources) = name.map(|it| module(it).into()).or(self.class_path.clone()) else {
            return;
        };
        self.note(|notebook| {
            if self.cache.would_learn(&self.key(&sources), &self.target, &rules) {
                notebook.note_profile(&sources, rules);
            }
        });
    }

    fn finish(&self) {
        if let Some(notebook) = self.notebook.lock().unwrap().take() {
            notebook.hand_in(&self.cache);
        }
    }

    fn open_boot_image(&self, key: &str) -> Option<(File, u64)> {
        self.boot_images().open(key).ok().map(|file| (file, 0))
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
