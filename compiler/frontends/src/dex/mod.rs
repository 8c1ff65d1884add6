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
//!
//! [Verification](mod@verify) takes the first three, and then follows the classes of references.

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
mod verify;

pub(crate) use listing::list;
pub(crate) use null::Registers;
use oatmill_classpath::Method;
use oatmill_classpath::dex::DexCode;
use oatmill_ir::{Arena, ArenaVec};
pub(crate) use verify::verify;

use crate::emit::Emitter;
use crate::rejection::{Result, require};

/// Emits a method's code.
pub(crate) fn translate<'a>(
    emit: &mut Emitter<'a>,
    method: Method<'a>,
    code: DexCode<'a>,
) -> Result<()> {
    let Analysis { graph, steps, arguments } = analyse(emit.arena(), method, code)?;
    translate::emit(emit, method, code, &graph, &steps, &arguments)
}

/// What all stages but the last find out.
pub(crate) struct Analysis<'a> {
    graph: graph::Graph<'a>,
    steps: ArenaVec<'a, step::Step<'a>>,
    arguments: typing::Arguments<'a>,
}

pub(crate) fn analyse<'a>(
    arena: &'a Arena,
    method: Method<'a>,
    code: DexCode<'a>,
) -> Result<Analysis<'a>> {
    let limits = &mut Limits::default();
    let mut analysis = type_steps(arena, method, code, limits)?;
    demand::propagate(arena, &analysis.graph, &mut analysis.steps, code.registers.into(), limits)?;
    Ok(analysis)
}

/// The first three stages.
fn type_steps<'a>(
    arena: &'a Arena,
    method: Method<'a>,
    code: DexCode<'a>,
    limits: &mut Limits,
) -> Result<Analysis<'a>> {
    let mut steps = decode::steps(arena, code, method.ty(), limits)?;
    let graph = graph::Graph::new(arena, code, &mut steps, limits)?;
    let arguments = typing::arguments(arena, method, code)?;
    typing::infer(arena, &graph, &mut steps, &arguments, limits)?;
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
    const MAX_INSTRUCTIONS: usize = 1 << 18;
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
