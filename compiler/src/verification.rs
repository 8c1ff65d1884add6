//! Verifies the input classes, before any is compiled.
//!
//! An invalid class gets no code. One whose proof needs a class that is missing gets code, with a
//! mark that makes the runtime verify it. So the runtime need not look at any other that has code.

use std::fmt::Display;
use std::sync::{Arc, Mutex};

use oatmill_classpath::link::Standing;
use oatmill_classpath::{Class, ClassEntry, ClassPath};
use oatmill_frontends::{Hierarchy, Lookup, Subject, Verdict, verify_in};
use oatmill_ir::Arena;
use oatmill_model::ClassName;
use oatmill_timings::Stage;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::fault::{Failure, blame};
use crate::plan::Task;
use crate::schedule::Collector;
use crate::{Filter, Options, Problem};

pub(crate) static VERIFY: Stage = Stage::new("Verify");

/// Why a class is not known to be valid.
pub(crate) struct Doubt<'a> {
    class: &'a Class,
    standing: Standing,
    problem: Option<Problem>,
}

/// Why each invalid class gets no code.
pub(crate) struct Rejections(FxHashMap<Box<[u8]>, Problem>);

impl Rejections {
    pub(crate) fn among(doubts: Vec<Doubt<'_>>) -> Self {
        let invalid = doubts.into_iter().filter(|it| matches!(it.standing, Standing::Invalid));
        Self(invalid.filter_map(|it| Some((it.class.name().bytes().into(), it.problem?))).collect())
    }

    pub(crate) fn of(&self, name: ClassName<'_>) -> Option<&Problem> {
        self.0.get(name.bytes())
    }
}

/// The classes that the runtime must verify before it runs their code.
#[derive(Default)]
pub(crate) struct Unproven<'a>(FxHashSet<ClassName<'a>>);

struct Known<'a>(&'a ClassPath);

impl Hierarchy for Known<'_> {
    fn find(&self, name: ClassName<'_>) -> Lookup<'_> {
        self.0.link(name).map_or(Lookup::Unknown, |class| Lookup::Found(class))
    }
}

/// Verifies classes on any thread, each in an arena that an earlier one has left.
#[derive(Default)]
pub(crate) struct Verifier {
    spare: Mutex<Vec<Arena>>,
}

impl Verifier {
    fn verify<'a>(&self, subject: Subject<'a>, path: &ClassPath) -> Verdict<'a> {
        let mut scratch = self.spare.lock().unwrap().pop().unwrap_or_default();
        let verdict = verify_in(&mut scratch, subject, &Known(path));
        self.spare.lock().unwrap().push(scratch);
        verdict
    }
}

/// Verifies one input. The JDK is trusted, unless verifying is all that the job is for.
pub(crate) fn examine<'a>(
    verifier: &Verifier,
    entry: ClassEntry<'a>,
    options: &Options,
) -> Option<Doubt<'a>> {
    if entry.module().is_some() && options.filter != Filter::Verify {
        return None;
    }
    let path = entry.class_path();
    let class = blame(VERIFY.name(), || entry.load()).ok()?.ok()?;
    // A class that planning has refused is in no count of methods, so `settle` must not see it.
    blame(VERIFY.name(), || entry.check_hierarchy()).ok()?.ok()?;
    VERIFY.add_work(class.methods().len() as u64);
    let link = || path.link(entry.name()).ok().filter(|_| !entry.is_shadowed());
    let linked = blame(VERIFY.name(), link).ok().flatten().map(Arc::as_ref);
    let subject = Subject { class, linked, is_hidden: false };
    let problem =
        |what: &dyn Display, why| Some(Problem::new(format!("{}: {what}", entry.origin()), why));
    let rejected = |what: &dyn Display, cause: &dyn Display| {
        (Standing::Invalid, problem(what, Failure::Rejected(cause.to_string())))
    };
    let examine = || class.check_format().map(|()| verifier.verify(subject, path));
    let (standing, problem) = match blame(VERIFY.name(), examine) {
        Ok(Ok(Verdict::Valid)) => return None,
        Ok(Ok(Verdict::Undecided | Verdict::Interrupted)) => (Standing::Undecided, None),
        Ok(Ok(Verdict::Invalid(method, cause))) => rejected(&method.reference(), &cause),
        Ok(Err(refusal)) => rejected(&entry.name().dotted(), &refusal),
        Err(fault) => (Standing::Undecided, problem(&entry.name().dotted(), fault)),
    };
    linked.inspect(|linked| linked.doubt(standing));
    Some(Doubt { class, standing, problem })
}

/// Reports the invalid classes, and counts all their methods as rejected in place of compiling them.
pub(crate) fn settle<'a>(
    doubts: Vec<Option<Doubt<'a>>>,
    tasks: &mut Vec<Task<'a>>,
    collector: &mut Collector<'_>,
) -> Unproven<'a> {
    let (mut unproven, mut invalid) = (FxHashSet::default(), FxHashMap::default());
    for Doubt { class, standing, problem } in doubts.into_iter().flatten() {
        problem.inspect(|problem| collector.problem(problem));
        let methods = class.methods().filter(|method| method.has_code());
        match standing {
            Standing::Invalid => _ = invalid.insert(class.name(), methods.count() as u64),
            Standing::Undecided => _ = unproven.insert(class.name()),
        }
    }
    if !invalid.is_empty() {
        let dropped = tasks.extract_if(.., |task| invalid.contains_key(&task.host.name()));
        let planned = dropped.filter(|task| task.is_counted).count() as u64;
        let (counts, rejected) = (&mut collector.report.methods, invalid.values().sum::<u64>());
        counts.rejected += rejected;
        counts.skipped -= rejected - planned;
    }
    Unproven(unproven)
}

impl Unproven<'_> {
    pub(crate) fn contains(&self, task: &Task<'_>) -> bool {
        let classes: &FxHashSet<ClassName<'_>> = &self.0;
        !classes.is_empty() && classes.contains(&task.method.class().name())
    }
}
