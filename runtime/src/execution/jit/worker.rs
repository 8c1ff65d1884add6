//! One request's way from bytecode to the code cache.

use std::sync::atomic::Ordering;
use std::time::Instant;

use oatmill_compiler::jit::{Compiler, LoopEntry, enter_at_loop, make_counted};
use oatmill_compiler::{Blame, Options, Pattern, Problem, Target};
use oatmill_ir::{Arena, BranchCounts, Entity, Function, StateItem, Terminator};
use oatmill_oat::Blob;
use oatmill_timings::Stage;

use super::grounds::Grounds;
use super::names::Names;
use super::queue::Subject;
use super::window::{Survey, Window};
use super::{Grade, LoopCode, loops, report};
use crate::classes::{Body, Fact, Method};
use crate::execution::EXECUTION;
use crate::execution::code::{CodeCache, Premises, Refusal};
use crate::execution::interpreter::Observed;
use crate::execution::{bytecode, interpreter, symbols};
use crate::ground::config::config;

/// So many requests that wait are a backlog.
const BACKLOG: usize = 4;
/// From so many bytes of bytecode on, a speculative compilation is too long to sit out in the
/// interpreter.
const LONG_METHOD: u32 = 2000;

static SURVEY: Stage = Stage::new("Survey");
static LINK: Stage = Stage::new("Link");

/// What the JIT's thread keeps from method to method.
pub(super) struct Worker<'o> {
    optimizing: Compiler<'o>,
    baseline: Compiler<'o>,
    /// It optimises the methods that the pattern selects.
    explaining: Option<(Pattern, Compiler<'o>)>,
    arena: Arena,
    cache: CodeCache,
    has_been_full: bool,
}

struct Compiled {
    blob: Blob,
    premises: Premises,
    facts: Vec<Fact>,
    entry: Option<LoopEntry>,
}

/// How a compilation has ended.
enum Outcome {
    InService,
    NoRoom,
    /// It has been reported.
    Failed,
}

impl<'o> Worker<'o> {
    pub(super) fn new(
        [optimizing, baseline, explaining]: &'o [Options; 3],
        target: &'o Target,
        cache: CodeCache,
    ) -> Self {
        let pattern = config().jit_explained.as_ref().map(Pattern::new);
        Self {
            optimizing: Compiler::new(optimizing, target),
            baseline: Compiler::new(baseline, target),
            explaining: pattern.map(|it| (it, Compiler::new(explaining, target))),
            arena: Arena::new(),
            cache,
            has_been_full: false,
        }
    }

    /// What cannot be compiled stays with the interpreter.
    pub(super) fn serve(&mut self, subject: Subject) {
        let method = subject.method;
        if EXECUTION.jit.queue.has_refused() {
            return EXECUTION.jit.queue.refuse(subject);
        }
        if method.class().poses_as_base() || !self.optimizing.admits(method.reference()) {
            return;
        }
        let grade = grade_for(subject);
        let needs_stopgap = grade == Grade::Speculative
            && is_interpreted(subject)
            && method.bytecode_size().is_some_and(|size| size >= LONG_METHOD);
        if needs_stopgap {
            self.provide(subject, Grade::Baseline);
        }
        match self.provide(subject, grade) {
            // Its counter is to ask again.
            Outcome::InService if grade == Grade::Baseline => {
                method.jit_requests().store(0, Ordering::Release);
            }
            Outcome::NoRoom => EXECUTION.jit.queue.refuse(subject),
            Outcome::InService | Outcome::Failed => {}
        }
    }

    /// Compiles code of this grade, and puts it to use.
    fn provide(&mut self, subject: Subject, grade: Grade) -> Outcome {
        let (start, Subject { method, header }) = (Instant::now(), subject);
        self.arena.reset();
        let compiler = match &mut self.explaining {
            _ if grade == Grade::Baseline => &mut self.baseline,
            Some((pattern, compiler)) if pattern.matches(method.reference()) => compiler,
            _ => &mut self.optimizing,
        };
        let outcome = compile(compiler, &self.arena, subject, grade);
        compiler.take_output().lines().for_each(report::explain);
        let Compiled { blob, premises, facts, entry } = match outcome {
            Ok(compiled) => compiled,
            Err(problem) => {
                match problem.blame() {
                    Blame::Compiler => report::warn(problem),
                    _ => report::log(problem),
                }
                return Outcome::Failed;
            }
        };

        let _timing = LINK.enter();
        let bytecode_size = blob.bytecode_size();
        let installed = match self.cache.install(subject, blob, premises, &facts) {
            Ok(installed) => installed,
            Err(refusal @ Refusal::Full) => {
                if !std::mem::replace(&mut self.has_been_full, true) {
                    report::warn(format_args!(
                        "{refusal}, so nothing more is compiled until code is freed"
                    ));
                }
                return Outcome::NoRoom;
            }
            Err(refusal) => {
                report::warn(refusal);
                return Outcome::Failed;
            }
        };
        LINK.add_work(installed.code().len() as u64);
        symbols::note_method(method, header.is_some(), installed.code());
        report::compiled(subject, grade, bytecode_size, installed.code(), start.elapsed());
        match header.zip(entry) {
            Some((header, entry)) => loops::publish(method, header, LoopCode { entry, installed }),
            None => installed.enter_service(),
        }
        Outcome::InService
    }
}

/// Behind a backlog, a method would be interpreted for longer than it would take to run in baseline
/// code. Most such methods never get hot enough to be worth more.
fn grade_for(subject: Subject) -> Grade {
    let options = super::options().expect("requests are being served");
    let is_behind = options.starts_with_baseline || EXECUTION.jit.queue.len() >= BACKLOG;
    match interpreter::is_studied(subject.method) {
        false if is_interpreted(subject) && is_behind => Grade::Baseline,
        false if !options.speculates_at_once => Grade::Optimized,
        _ => Grade::Speculative,
    }
}

/// Whether it is a whole method that has no code.
fn is_interpreted(Subject { method, header }: Subject) -> bool {
    header.is_none() && matches!(method.body(), Body::Bytecode)
}

fn compile(
    compiler: &mut Compiler<'_>,
    arena: &Arena,
    Subject { method, header }: Subject,
    grade: Grade,
) -> Result<Compiled, Problem> {
    let size = method.bytecode_size().unwrap_or(0);
    let Observed { calls, mut branches } = interpreter::observed(method).unwrap_or_default();
    let mut entry = None;
    let function = compiler.build(arena, method.reference(), || {
        bytecode::build(arena, method).map(|mut function| {
            if grade == Grade::Baseline {
                make_counted(&mut function);
            }
            count_traps(method, &function, &mut branches);
            entry = header.map(|header| enter_at_loop(&mut function, header, &mut branches));
            function
        })
    })?;
    let timing = SURVEY.enter();
    let names = Names::new(arena);
    names.claim_all(method.class(), &function).expect("nothing was claimed before");
    let grounds = Grounds::new(&names, grade, method);
    let survey = Survey::new(&function, &grounds, (method, entry.as_ref()), calls);
    drop(timing);
    let blob = compiler.compile(function, &Window::new(&survey, &branches), size)?;
    let (facts, loans) = grounds.finish();
    let premises = Premises { grade, class_table: names.class_table(), loans };
    Ok(Compiled { blob, premises, facts, entry })
}

/// After a trap the interpreter goes on behind the branch, and so has not counted that way.
fn count_traps(method: Method, function: &Function<'_>, branches: &mut [BranchCounts]) {
    for BranchCounts { block, if_true: yes, if_false: no } in branches {
        let Terminator::Branch { if_true, if_false, .. } = function[*block].terminator else {
            continue;
        };
        for (count, edge) in [(yes, if_true), (no, if_false)] {
            let way = StateItem::Enters(edge.target.index() as u32);
            *count += u32::from(*count == 0 && interpreter::has_failed(method, way));
        }
    }
}
