//! Compiles what lessons ask for. Each file appears by a rename, so it may be killed at any time.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, mem, thread};

use oatmill_classpath::{Class, files_of_folder, search_archive};
use oatmill_compiler::portable::Pack;
use oatmill_compiler::{Cpu, Isa, Options, Source, Target};

use super::{Classes, Lesson, method_hash, name_hash};
use crate::cache::{self, CLOCK_TICK, Cache, Key, packs};
use crate::console::say;
use crate::failure::Failure;

const BASE: &str = "java.base";
/// The bytes of class files in one pack. A second loader of one of its classes maps it all again.
const PACK_BYTES: usize = 8 << 20;

pub(super) struct Learner<'c> {
    cache: &'c Cache,
    native: Target,
    baseline: Target,
    options: Options,
    /// Those that have run, in the lesson at hand.
    methods: BTreeSet<u32>,
    /// What it has written, and when it last did.
    entries: Vec<(PathBuf, Vec<Source>)>,
    packs: Vec<PathBuf>,
    last_write: Option<Instant>,
}

/// Classes that can share a pack, by their names.
#[derive(Default)]
struct Batch {
    classes: HashMap<Vec<u8>, Class>,
    bytes: usize,
    /// Other versions of those, as a multi-release JAR has.
    namesakes: Vec<Class>,
}

impl Batch {
    fn add(&mut self, class: Class) {
        if self.classes.contains_key(class.name().bytes()) {
            self.namesakes.push(class);
        } else {
            self.bytes += class.size();
            self.classes.insert(class.name().bytes().into(), class);
        }
    }
}

impl<'c> Learner<'c> {
    pub(super) fn new(cache: &'c Cache) -> Result<Self, Failure> {
        let isa = Isa::host().expect("the cache is this machine's");
        let [native, baseline] = [Cpu::Native, Cpu::Baseline].map(|cpu| Target::new(isa, cpu));
        let mut options = Options::default();
        options.threads = NonZeroUsize::MIN;
        Ok(Self {
            cache,
            native: native.map_err(Failure::job)?,
            baseline: baseline.map_err(Failure::job)?,
            options,
            methods: BTreeSet::new(),
            entries: Vec::new(),
            packs: Vec::new(),
            last_write: None,
        })
    }

    /// Goes on until there is no lesson.
    pub(super) fn work(mut self) -> Result<(), Failure> {
        let failed = |cause| Failure::Job(format!("cannot take a lesson from the cache: {cause}"));
        while let Some(bytes) = self.cache.take_lesson().map_err(failed)? {
            // Another version of oatmill may have left it.
            let Ok(lesson) = postcard::from_bytes(&bytes) else { continue };
            if let Err(failure) = self.learn(lesson) {
                say(format_args!("warning: {failure}"));
            }
        }
        self.vouch();
        Ok(())
    }

    /// What gains most comes first.
    fn learn(&mut self, lesson: Lesson) -> Result<(), Failure> {
        let Lesson { jdk, entries, libraries, methods, profiles } = lesson;
        self.methods = methods;
        let (base, others): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|it| it.is_module(BASE));
        base.into_iter().try_for_each(|entry| self.compile(jdk.as_ref(), entry.sources()))?;
        if !libraries.is_empty() {
            self.pack_all(&libraries)?;
        }
        others.into_iter().try_for_each(|entry| self.compile(jdk.as_ref(), entry.sources()))?;
        for (entry, rules) in profiles {
            let sources = entry.sources();
            if self.cache.learn(&self.key(jdk.as_ref(), &sources), &self.native, &rules)? {
                self.note_entry(jdk.as_ref(), sources);
            }
        }
        Ok(())
    }

    pub(super) fn pack_all(&mut self, libraries: &[(OsString, Classes)]) -> Result<(), Failure> {
        let mut known = self.renew_catalog()?;
        let packed =
            libraries.iter().try_for_each(|it| self.pack(it.0.as_ref(), &it.1, &mut known));
        cache::trim(&Vec::from_iter(self.packs.iter().map(PathBuf::as_path)))?;
        self.renew_catalog().and(packed)
    }

    fn compile(&mut self, jdk: &Path, sources: Vec<Source>) -> Result<(), Failure> {
        let key = self.key(jdk, &sources);
        if self.cache.fresh(&key, &self.native).is_none() {
            self.cache.get(&key, &self.native)?;
            self.note_entry(jdk, sources);
        }
        Ok(())
    }

    fn note_entry(&mut self, jdk: &Path, sources: Vec<Source>) {
        self.entries.push((jdk.into(), sources));
        self.last_write = Some(Instant::now());
    }

    fn key<'k>(&'k self, jdk: &'k Path, inputs: &'k [Source]) -> Key<'k> {
        Key { jdk: Some(jdk), inputs, libraries: &[], options: &self.options }
    }

    /// Returns the digests of all the classes in it.
    fn renew_catalog(&self) -> Result<HashSet<u128>, Failure> {
        let failed = |cause| Failure::Job(format!("cannot write the cache's catalog: {cause}"));
        let files = self.cache.renew_catalog().map_err(failed)?;
        Ok(files.iter().flat_map(|file| file.classes().filter_map(|it| it.digest())).collect())
    }

    /// Compiles those of a library's classes that are not `known`, as its file has them now.
    fn pack(
        &mut self,
        library: &Path,
        classes: &Classes,
        known: &mut HashSet<u128>,
    ) -> Result<(), Failure> {
        let (mut batch, mut outcome) = (Batch::default(), Ok(()));
        let mut take = |class: Class| {
            if outcome.is_ok() && known.insert(class.digest()) {
                batch.add(class);
                if batch.bytes > PACK_BYTES {
                    outcome = self.write(library, &mut batch);
                }
            }
        };
        // A file that has gone or cannot be read has nothing to teach.
        let read = |file: PathBuf| Class::parse(fs::read(file).ok()?).ok();
        match classes {
            Classes::Files(files) => {
                files.iter().map(|file| library.join(file)).filter_map(read).for_each(take);
            }
            Classes::Archived(hashes) => {
                let hashes: HashSet<_> = hashes.iter().collect();
                _ = search_archive(library, &|name| hashes.contains(&name_hash(name)), &mut take);
            }
            Classes::All if library.is_dir() => {
                files_of_folder(library).into_iter().flatten().filter_map(read).for_each(take);
            }
            Classes::All => _ = search_archive(library, &|_| true, &mut take),
        }
        while outcome.is_ok() && !batch.classes.is_empty() {
            outcome = self.write(library, &mut batch);
        }
        outcome
    }

    /// Leaves the batch with its namesakes.
    fn write(&mut self, library: &Path, batch: &mut Batch) -> Result<(), Failure> {
        let Batch { classes, namesakes, .. } = mem::take(batch);
        namesakes.into_iter().for_each(|class| batch.add(class));
        let mut classes = Vec::from_iter(classes.values());
        classes.sort_unstable_by_key(|class| class.name());
        let mut pack = Pack::new(&self.baseline);
        pack.add(classes, |method| self.methods.contains(&method_hash(method)));
        let Some(digest) = pack.digest() else { return Ok(()) };
        let path = self.cache.pack_path(library, digest);
        pack.write(&path, library.file_name().unwrap_or_default().into())?;
        self.packs.push(path);
        self.last_write = Some(Instant::now());
        Ok(())
    }

    /// Checks what it has written, once that is old enough for an index, so that no run need.
    fn vouch(&self) {
        let Some(last_write) = self.last_write else { return };
        thread::sleep(CLOCK_TICK.saturating_sub(last_write.elapsed()));
        self.packs.iter().for_each(|path| drop(packs::open(path)));
        for (jdk, sources) in &self.entries {
            self.cache.fresh(&self.key(jdk, sources), &self.native);
        }
    }
}
