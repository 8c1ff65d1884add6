//! `jsr` and `ret`. A subroutine is inlined: its runs are translated once for each chain of calls.
//!
//! A subroutine may also be left by a jump or an exception, and the code that follows must not be
//! copied for it. So each run belongs to the outermost routine that reaches it, and an edge to the
//! run ends the calls inside that routine.

use oatmill_ir::{Arena, ArenaVec, Position, filled};

use super::decode::Bytecode;
use super::outline::{Outline, RunId};
use crate::rejection::{Result, reject, require};

/// How deep subroutines may nest.
const MAX_DEPTH: usize = 64;
/// How many calls of subroutines a method may have once they are inlined.
const MAX_CALLS: usize = 4096;

/// A chain of calls that have not returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Context(u16);

impl Context {
    /// Outside every subroutine.
    pub(super) const MAIN: Self = Self(0);

    pub(super) fn number(self) -> u32 {
        self.0.into()
    }
}

/// The last call of a chain.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) caller: Context,
    pub(super) returns_to: Position,
    subroutine: RunId,
}

pub(super) struct Subroutines<'a> {
    /// The first run of the routine that each run belongs to. Empty if there is no subroutine.
    owners: ArenaVec<'a, Option<RunId>>,
    /// For each context but the main one.
    calls: ArenaVec<'a, Call>,
}

impl<'a> Subroutines<'a> {
    pub(super) fn new(arena: &'a Arena, outline: &Outline<'a>) -> Self {
        let owners = match outline.has_subroutines {
            true => find_owners(arena, outline),
            false => ArenaVec::new_in(arena),
        };
        Self { owners, calls: ArenaVec::new_in(arena) }
    }

    /// The context inside a call.
    pub(super) fn call(
        &mut self,
        caller: Context,
        subroutine: RunId,
        returns_to: Position,
    ) -> Result<Context> {
        for (depth, (_, call)) in (1..).zip(self.chain(caller)) {
            require!(call.subroutine != subroutine, "a subroutine calls itself");
            require!(depth < MAX_DEPTH, "subroutines nest more than {MAX_DEPTH} deep");
        }
        require!(self.calls.len() < MAX_CALLS, "subroutines are called over {MAX_CALLS} times");
        self.calls.push(Call { caller, returns_to, subroutine });
        Ok(Context(self.calls.len() as u16))
    }

    /// What is left of a context after an edge to `run`.
    pub(super) fn context_at(&self, run: RunId, from: Context) -> Context {
        if from == Context::MAIN {
            return from;
        }
        match self.owners[run.index()] {
            Some(RunId::FIRST) => Context::MAIN,
            owner => {
                let found = self.chain(from).find(|(_, call)| Some(call.subroutine) == owner);
                found.map_or(from, |(context, _)| context)
            }
        }
    }

    /// The call that `ret` ends. Its slot may hold the address of an outer one, which ends the inner
    /// ones too.
    pub(super) fn returning(
        &self,
        context: Context,
        slot: u16,
        mut is_in_slot: impl FnMut(Context) -> bool,
    ) -> Result<Call> {
        match self.chain(context).find(|&(context, _)| is_in_slot(context)) {
            Some((_, call)) => Ok(call),
            None => {
                reject!("local {slot} does not hold the return address of an unfinished subroutine")
            }
        }
    }

    /// Each call of a context, the innermost first, with the context that it began.
    fn chain(&self, mut context: Context) -> impl Iterator<Item = (Context, Call)> {
        std::iter::from_fn(move || {
            let call = self.calls[usize::from(context.0.checked_sub(1)?)];
            Some((std::mem::replace(&mut context, call.caller), call))
        })
    }
}

/// Floods each routine in turn, callers first, stepping over its calls.
fn find_owners<'a>(arena: &'a Arena, outline: &Outline<'a>) -> ArenaVec<'a, Option<RunId>> {
    let mut owners = filled(arena, outline.run_count(), None);
    let mut routines = ArenaVec::from_iter_in([RunId::FIRST], arena);
    let mut pending = ArenaVec::new_in(arena);
    let mut flooded = 0;
    while let Some(&routine) = routines.get(flooded) {
        flooded += 1;
        pending.push(routine);
        while let Some(id) = pending.pop() {
            if owners[id.index()].is_some() {
                continue;
            }
            owners[id.index()] = Some(routine);
            let (run, last) = (&outline[id], outline[id].last().bytecode);
            let targets = last.targets().filter_map(|target| outline.run_at(target));
            match last {
                Bytecode::Jsr(_) => routines.extend(targets),
                _ => pending.extend(targets),
            }
            let handlers = run.handlers.iter().map(|handler| handler.position);
            let others = handlers.chain(last.falls_through().then_some(run.end));
            pending.extend(others.filter_map(|position| outline.run_at(position)));
        }
    }
    owners
}
