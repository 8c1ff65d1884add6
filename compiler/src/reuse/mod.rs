//! Keeps methods' code from one job to the next, for as long as what it was made from stands.
//!
//! A method's code follows from the build, the options, the target and the JDK, which are the same
//! for a whole [store](store), and from [facts](Fact) about the class path, which are [noted](Notes)
//! as passes ask for them. Many methods share a fact, so the next job [values](Judge) each only once,
//! and compiles just the methods that rest on one whose value has changed.

mod fact;
mod judge;
mod notes;
mod store;

use std::fmt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use fact::{Fact, FactId, Facts, Value};
use judge::Judge;
pub(crate) use notes::Notes;
use oatmill_classpath::{ClassPath, Role};
use oatmill_oat::Blob;
use rayon::prelude::*;
use store::{Record, Store};

use crate::plan::Task;
use crate::{BUILD, Options, Report, Target};

/// Less bytecode than this compiles so soon that it is not worth a file.
const MIN_BYTECODE: u64 = 16 << 10;

/// The facts that a method's code rests on. The first is its own body.
pub(crate) type Basis = Box<[FactId]>;

/// Says where the store is, if it can be anywhere.
pub(crate) struct Locator(pub(crate) Box<dyn FnOnce() -> Option<PathBuf> + Send + Sync>);

impl fmt::Debug for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Locator").finish_non_exhaustive()
    }
}

/// One job's use of a store.
pub(crate) struct Reuse<'a> {
    store: Store,
    judge: Judge<'a>,
    facts: Mutex<Facts>,
}

/// For each task of a job, its earlier code if that stands.
pub(crate) struct Kept(Vec<Option<Record>>);

impl<'a> Reuse<'a> {
    /// There is none for a job that would gain nothing, or that is to show how methods compile.
    pub(crate) fn new(
        locator: Locator,
        class_path: &'a ClassPath,
        tasks: &[Task<'_>],
        options: &Options,
        targets: &[&Target],
    ) -> Option<Self> {
        let bytecode: u64 = tasks.iter().map(|task| u64::from(task.bytecode_size)).sum();
        // The JDK does not change class by class, and so facts about it need no noting.
        let is_jdk = class_path.inputs().any(|class| class.module().is_some());
        if bytecode < MIN_BYTECODE || is_jdk || targets.is_empty() || options.watches_methods() {
            return None;
        }
        let jdk = class_path.elements().iter().find(|element| element.role == Role::Jdk);
        let context =
            format!("{BUILD} {} {targets:?} {:?}", options.summary(), jdk.map(|it| it.hash()));
        let store = Store::new(locator.0()?, &context, targets.len());
        Some(Self { store, judge: Judge::new(class_path), facts: Mutex::default() })
    }

    /// Reads the store, and finds the code that stands. It uses the current pool's threads.
    pub(crate) fn recall(&self, tasks: &[Task<'_>]) -> Kept {
        let (stored, records) = self.store.read().unwrap_or_default();
        let values: Vec<_> =
            stored.par_iter().map(|(key, then)| self.judge.value(key, Some(*then))).collect();
        let stands = |&id: &FactId| values[id].is_some_and(|now| now.agrees(stored[id].1));
        let mut by_body: Vec<_> = stored.iter().map(|_| None).collect();
        for record in records.into_iter().filter(|record| record.basis.iter().all(stands)) {
            let body = record.basis[0];
            by_body[body] = Some(record);
        }

        let mut facts = self.facts();
        *facts = stored.into_iter().map(|(key, _)| key).zip(values).collect();
        let mut key = Vec::new();
        let claim = |task: &Task<'_>| {
            Fact::Body(task.method.reference()).encode(&mut key);
            by_body[facts.find(&key).filter(|_| task.is_reusable())?].take()
        };
        Kept(tasks.iter().map(claim).collect())
    }

    /// Replaces the store. Without one the next job is only slower, so a failure is nobody's concern.
    pub(crate) fn save(self, bases: &[Option<Basis>], blobs: &[Vec<Blob>]) {
        let mut facts = std::mem::take(&mut *self.facts()).into_rows();
        let mut is_used = vec![false; facts.len()];
        bases.iter().flatten().flatten().for_each(|&id| is_used[id] = true);
        facts.par_iter_mut().zip(is_used).for_each(|((key, value), is_used)| {
            *value = is_used.then(|| value.or_else(|| self.judge.value(key, None))).flatten();
        });
        let _ = self.store.write(&facts, bases, blobs);
    }

    fn facts(&self) -> MutexGuard<'_, Facts> {
        self.facts.lock().expect("nothing panics under the lock")
    }
}

impl Kept {
    /// The tasks that are left to compile.
    pub(crate) fn rest<'a>(&self, tasks: &[Task<'a>]) -> Vec<Task<'a>> {
        tasks
            .iter()
            .zip(&self.0)
            .filter(|(_, kept)| kept.is_none())
            .map(|(task, _)| *task)
            .collect()
    }

    /// Puts the kept code in its places among `blobs`, which came of compiling [the rest](Self::rest).
    /// `compiled` has the basis of each of those tasks that gave any. Returns one for each blob.
    pub(crate) fn merge(
        self,
        tasks: &[Task<'_>],
        compiled: Vec<Option<Basis>>,
        blobs: &mut [Vec<Blob>],
        report: &mut Report,
    ) -> Vec<Option<Basis>> {
        let mut fresh: Vec<_> =
            blobs.iter_mut().map(|all| std::mem::take(all).into_iter()).collect();
        let (mut compiled, mut bases) = (compiled.into_iter(), Vec::with_capacity(tasks.len()));
        for (task, kept) in tasks.iter().zip(self.0) {
            if let Some(record) = kept {
                report.count_compiled(task);
                report.reused_methods += u64::from(task.is_counted);
                blobs.iter_mut().zip(record.blobs).for_each(|(all, blob)| all.push(blob));
                bases.push(Some(record.basis));
            } else if let Some(basis) = compiled.next().flatten() {
                blobs.iter_mut().zip(&mut fresh).for_each(|(all, fresh)| all.extend(fresh.next()));
                bases.push(task.is_reusable().then_some(basis));
            }
        }
        bases
    }
}

impl Task<'_> {
    /// Facts go by names, and a shadowed class's name means another.
    fn is_reusable(&self) -> bool {
        !self.host.is_shadowed()
    }
}
