//! The DEX front end.
//!
//! A DEX register has no type of its own, and neither has a constant: one zero may be used as an
//! `int`, a `float` and null. An IR register has one kind. So each DEX register stands for up to
//! five, and a method takes these stages:
//!
//! 1. [`decode`] turns instructions into [steps](step::Step) that say what they read and write.
//! 2. [`graph`] finds the blocks and the ways between them.
//! 3. [`typing`] works forward to what each register can be used as, and checks every use.
//! 4. [`demand`] works backward to the kinds in which each constant and move is wanted.
//! 5. [`translate`] drives the emitter.

mod decode;
mod demand;
mod flow;
mod graph;
mod listing;
mod null;
mod step;
mod translate;
mod types;
mod typing;

pub(crate) use listing::list;
pub(crate) use null::Registers;
use oatmill_classpath::dex::DexCode;
use oatmill_ir::{ArenaVec, Function};

use crate::emit::Emitter;
use crate::rejection::{Result, require};

/// Emits a method's code.
pub(crate) fn translate<'a>(emit: &mut Emitter<'a>, code: DexCode<'a>) -> Result<()> {
    let Analysis { graph, steps, arguments } = analyse(emit.function(), code)?;
    translate::emit(emit, code, &graph, &steps, &arguments)
}

/// What all stages but the last find out.
pub(crate) struct Analysis<'a> {
    graph: graph::Graph<'a>,
    steps: ArenaVec<'a, step::Step<'a>>,
    arguments: typing::Arguments<'a>,
}

pub(crate) fn analyse<'a>(function: &Function<'a>, code: DexCode<'a>) -> Result<Analysis<'a>> {
    let arena = function.arena;
    let mut limits = Limits::default();
    let mut steps = decode::steps(arena, code, function.method.ty, &mut limits)?;
    let graph = graph::Graph::new(arena, code, &mut steps, &mut limits)?;
    let arguments = typing::arguments(function, code)?;
    typing::infer(arena, &graph, &mut steps, &arguments, &mut limits)?;
    demand::propagate(arena, &graph, &mut steps, code.registers.into(), &mut limits)?;
    Ok(Analysis { graph, steps, arguments })
}

/// What is left of the most that one method may take. DEX bounds neither a method's length nor how
/// often it uses one switch table or list of handlers, so a small file could ask for any amount.
struct Limits {
    edges: usize,
    /// Counts registers that are merged, and instructions that are visited.
    work: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { edges: Self::MAX_EDGES, work: 1 << 29 }
    }
}

impl Limits {
    const MAX_EDGES: usize = 1 << 20;
    /// The most registers times blocks.
    const MAX_CELLS: usize = 1 << 25;

    fn spend_edges(&mut self, count: usize) -> Result<()> {
        require!(count <= self.edges, "the method has over {} cases and handlers", Self::MAX_EDGES);
        self.edges -= count;
        Ok(())
    }

    fn spend_work(&mut self, amount: usize) -> Result<()> {
        require!(amount <= self.work, "the method's registers take too long to type");
        self.work -= amount;
        Ok(())
    }
}
