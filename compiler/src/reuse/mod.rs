//! Keeps methods' code from one job to the next, for as long as what it was made from stands.
//!
//! A method's code follows from the build, the options, the target and the JDK, which are the same
//! for a whole [store](store), and from [facts](Fact) about the class path, which are [noted](Notes)
//! as passes ask for them. Many methods share a fact, so the next job [evaluates](FactEvaluator) each
//! only once, and compiles just the methods that rest on one whose value has changed.

mod evaluator;
mod facts;
mod notes;
mod store;

use std::fmt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use evaluator::FactEvaluator;
use facts::{FactId, Facts, Value, write_key};
pub(crate) use notes::Notes;
use oatmill_classpath::{ClassPath, Role};
use oatmill_model::Fact;
use oatmill_oat::Blob;
use rayon::prelude::*;
pub(crate) use store::Records;
use store::{Record, Store};

use crate::plan::Task;
use crate::{BUILD, Options, Target};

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
    evaluator: FactEvaluator<'a>,
    facts: Mutex<Facts>,
    /// For each task, its earlier code if that stands.
    kept: Vec<Option<Record>>,
}

impl<'a> Reuse<'a> {
    /// Reads the store on the current pool's threads. There is none for a job that would gain
    /// nothing, or that is to show how methods compile.
    pub(crate) fn open(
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
        let store = Store::new(locator.0()?, &context);
        let evaluator = FactEvaluator::new(class_path, options.level());
        let mut reuse = Self { store, evaluator, facts: Mutex::default(), kept: Vec::new() };
        if let Some((stored, records)) = reuse.store.read() {
            reuse.kept = reuse.find_standing(stored, records, tasks);
        }
        Some(reuse)
    }

    fn find_standing(
        &self,
        mut stored: Facts,
        records: Vec<Record>,
        tasks: &[Task<'_>],
    ) -> Vec<Option<Record>> {
        let revalue = |(index, &then)| self.evaluator.value(stored.key(index), then);
        let values: Vec<_> = stored.values.par_iter().enumerate().map(revalue).collect();
        let stands = |&id: &FactId| {
            values[id].zip(stored.values[id]).is_some_and(|(now, then)| now.agrees(then))
        };
        let mut by_body: Vec<_> = values.iter().map(|_| None).collect();
        for record in records.into_iter().filter(|record| record.basis.iter().all(stands)) {
            let body = record.basis[0];
            by_body[body] = Some(record);
        }

        stored.values = values;
        let mut facts = self.facts();
        *facts = stored;
        let mut key = Vec::new();
        let claim = |task: &Task<'_>| {
            write_key(Fact::SameBody(task.method.reference()), &mut key);
            by_body[facts.find(&key).filter(|_| task.is_reusable())?].take()
        };
        tasks.iter().map(claim).collect()
    }

    /// The earlier code of the task at this index, if that stands.
    pub(crate) fn recall(&self, task: usize) -> Option<(Basis, Vec<Blob>)> {
        let record = self.kept.get(task)?.as_ref()?;
        Some((record.basis.clone(), self.store.blobs(record)?))
    }

    /// Where the job is to put its code as it comes.
    pub(crate) fn start_records(&self) -> Option<Records> {
        self.store.start_records().ok()
    }

    /// Replaces the store. Without one the next job is only slower, so a failure is nobody's concern.
    pub(crate) fn save(self, records: Records) {
        let mut facts = std::mem::take(&mut *self.facts());
        let complete = |(index, value): (usize, &Option<Value>)| {
            let is_used = records.is_used.get(index) == Some(&true);
            is_used
                .then(|| value.or_else(|| self.evaluator.value(facts.key(index), None)))
                .flatten()
        };
        facts.values = facts.values.par_iter().enumerate().map(complete).collect();
        let _ = self.store.write(&facts, records);
    }

    fn facts(&self) -> MutexGuard<'_, Facts> {
        self.facts.lock().expect("nothing panics under the lock")
    }
}

impl Task<'_> {
    /// Facts go by names, and a shadowed class's name means another.
    pub(crate) fn is_reusable(&self) -> bool {
        !self.host.is_shadowed()
    }
}
