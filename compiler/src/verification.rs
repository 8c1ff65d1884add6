//! Verifies the input classes, before any is compiled.
//!
//! An invalid class gets no code. One whose proof needs a class that is missing gets code, with a
//! mark that makes the runtime verify it. So the runtime need not look at any other that has code.

use oatmill_classpath::link::Standing;
use oatmill_classpath::{Class, ClassEntry, ClassPath, Method};
use oatmill_frontends::{Hierarchy, Lookup, Subject, Verdict, verify};
use oatmill_model::ClassName;
use oatmill_oat::Blob;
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
    /// Its invalid method and what is wrong with that, unless it is only undecided.
    rejection: Option<Problem>,
}

/// The classes that the runtime must verify before it runs their code.
pub(crate) struct Unproven<'a>(FxHashSet<ClassName<'a>>);

struct Known<'a>(&'a ClassPath);

impl Hierarchy for Known<'_> {
    fn find(&self, name: ClassName<'_>) -> Lookup<'_> {
        self.0.link(name).map_or(Lookup::Unknown, |class| Lookup::Found(class))
    }
}

/// Verifies one input. The JDK is trusted, unless verifying is all that the job is for.
pub(crate) fn examine<'a>(entry: ClassEntry<'a>, options: &Options) -> Option<Doubt<'a>> {
    if entry.module().is_some() && options.filter != Filter::Verify {
        return None;
    }
    let path = entry.class_path();
    let class = blame(VERIFY.name(), || entry.load()).ok()?.ok()?;
    VERIFY.add_work(class.methods().len() as u64);
    let linked = || path.link(entry.name()).ok().filter(|_| !entry.is_shadowed());
    let judge = || {
        let linked = linked().map(|linked| &**linked);
        (linked, verify(Subject { class, linked, is_hidden: false }, &Known(path)))
    };
    // A fault of ours leaves the question to the runtime.
    let (linked, verdict) = blame(VERIFY.name(), judge)
        .unwrap_or_else(|_| (linked().map(|linked| &**linked), Verdict::Undecided));
    let (standing, rejection) = match verdict {
        Verdict::Valid => return None,
        Verdict::Undecided | Verdict::Interrupted => (Standing::Undecided, None),
        Verdict::Invalid(method, cause) => {
            let subject = format!("{}: {}", entry.origin(), method.reference());
            (Standing::Invalid, Some(Problem::new(subject, Failure::Rejected(cause.to_string()))))
        }
    };
    linked.inspect(|linked| linked.doubt(standing));
    Some(Doubt { class, rejection })
}

/// Reports the invalid classes, and counts all their methods as rejected in place of compiling them.
pub(crate) fn settle<'a>(
    doubts: Vec<Option<Doubt<'a>>>,
    tasks: &mut Vec<Task<'a>>,
    collector: &mut Collector<'_>,
) -> Unproven<'a> {
    let (mut unproven, mut invalid) = (FxHashSet::default(), FxHashMap::default());
    for Doubt { class, rejection } in doubts.into_iter().flatten() {
        match rejection {
            Some(problem) => {
                collector.problem(&problem);
                let methods = class.methods().filter(|&it| Method::has_code(it)).count();
                invalid.insert(class.name(), methods as u64);
            }
            None => _ = unproven.insert(class.name()),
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
    /// Marks their code for each target.
    pub(crate) fn mark(self, blobs: &mut [Vec<Blob>]) {
        let classes: &FxHashSet<ClassName<'_>> = &self.0;
        for blob in blobs.iter_mut().flatten().take_while(|_| !classes.is_empty()) {
            if classes.contains(&blob.method().class) {
                blob.mark_unproven();
            }
        }
    }
}
