//! What the interpreter has seen. Any thread may ask at any time, attached or not.

use std::sync::Mutex;
use std::time::Instant;

use oatmill_ir::BranchCounts;

use super::profile::{Branch, InlineCache};
use super::program::Program;
use super::study::Motive;
use crate::execution::EXECUTION;
use crate::execution::prelude::*;
use crate::ground::state;

state! {
    methods_run: Mutex<Vec<(Method, Instant)>> = Mutex::new(Vec::new()),
    /// Only of classes that are never unloaded.
    studied: Mutex<Vec<(Method, Motive)>> = Mutex::new(Vec::new()),
}

/// A copy of a warm method's profiling data.
#[derive(Debug, Default)]
pub(crate) struct Observed {
    /// Each virtual or interface call that has had a receiver, by ascending offset. One that can
    /// have only one callee is left out.
    pub(crate) calls: Vec<ObservedCall>,
    /// Each branch that has been reached, by ascending block.
    pub(crate) branches: Vec<BranchCounts>,
}

#[derive(Debug)]
pub(crate) struct ObservedCall {
    pub(crate) offset: u32,
    /// The class that the call names.
    pub(crate) declared: ClassName<'static>,
    /// The most frequent first, or `None` if the call is megamorphic.
    pub(crate) receivers: Option<Vec<Class>>,
}

/// There is nothing for a method that has not become warm.
pub(crate) fn observed(method: Method) -> Option<Observed> {
    let program: &'static Program = method.annex().get::<Program>()?;
    let profile = program.profile.get()?;
    let mut observed = Observed {
        calls: profile.calls.iter().filter_map(|it| call(program, it)).collect(),
        branches: profile.branches.iter().filter_map(|it| branch(program, it)).collect(),
    };
    // A subroutine's code is there once for each of its callers.
    observed.calls.sort_by_key(|call| call.offset);
    observed.calls.dedup_by_key(|call| call.offset);
    observed.branches.sort_by_key(|branch| branch.block);
    Some(observed)
}

fn call(program: &'static Program, cache: &InlineCache) -> Option<ObservedCall> {
    let instruction = &program.code[cache.index as usize];
    let receivers = match cache.receivers() {
        Some(records) if records.is_empty() => return None,
        records => records.map(|records| records.into_iter().map(Class::of_record).collect()),
    };
    let declared = program.site(instruction).dispatching_class()?;
    Some(ObservedCall { offset: program.origin(instruction).position, declared, receivers })
}

fn branch(program: &Program, branch: &Branch) -> Option<BranchCounts> {
    let fork = program.origins[branch.index as usize].fork();
    let [stayed, jumped] = branch.counts.get();
    let (if_true, if_false) = if fork.is_negated { (stayed, jumped) } else { (jumped, stayed) };
    (stayed + jumped != 0).then_some(BranchCounts { block: fork.block, if_true, if_false })
}

pub(super) fn note_first_call(method: Method) {
    EXECUTION.interpreter.observed.methods_run.lock().unwrap().push((method, Instant::now()));
}

pub(super) fn retain_methods(mut is_kept: impl FnMut(Method) -> bool) {
    EXECUTION.interpreter.observed.methods_run.lock().unwrap().retain(|entry| is_kept(entry.0));
}

/// Each method that the interpreter has run, with the time of its first call, in that order.
pub(crate) fn methods_run() -> Vec<(Method, Instant)> {
    EXECUTION.interpreter.observed.methods_run.lock().unwrap().clone()
}

pub(super) fn note_study(method: Method, motive: Motive) {
    if method.class().image().is_some_and(|image| !image.is_portable()) {
        EXECUTION.interpreter.observed.studied.lock().unwrap().push((method, motive));
    }
}

/// The methods of the JDK's and the class path's stored code that have proved to stay hot.
pub(crate) fn methods_studied() -> Vec<Method> {
    let is_hot = |(method, motive): &&(Method, Motive)| {
        let is_ripe = |program: &Program| !program.study.is_under_way();
        *motive == Motive::Sampled || method.annex().get::<Program>().is_some_and(is_ripe)
    };
    let all = EXECUTION.interpreter.observed.studied.lock().unwrap();
    all.iter().filter(is_hot).map(|it| it.0).collect()
}
