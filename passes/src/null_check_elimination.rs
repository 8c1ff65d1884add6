//! Finds the references that cannot be null, and removes the work of asking.
//!
//! In SSA a proof is never undone, so one walk down the dominator tree finds all that checks and
//! tests prove, and a join adds what each way into it has proved. Phis are settled afterwards, and
//! optimistically, so that a reference stays proven around a loop.

use oatmill_ir::analysis::{Cfg, Definitions, Dominators};
use oatmill_ir::{
    ArenaVec, Block, Function, Inst, Instruction, Op, Program, Table, Terminator, Value,
};
use oatmill_model::Kind;
use oatmill_timings::Counter;

use crate::remark;
use crate::remarks::{done, end_of, missed, the};
use crate::shared::proofs::{self, ObjectTest};
use crate::shared::{self, Lists, phis};

static CHECKS_REMOVED: Counter = done("checks_removed");
static TESTS_SIMPLIFIED: Counter = done("tests_simplified");
static CHECKS_KEPT: Counter = missed("checks_kept");

/// How many of the latest proofs along each edge a join compares. This keeps the pass linear.
const JOIN_WINDOW: usize = 32;

/// Removes null checks, folds null tests and marks type tests, where a reference is never null.
pub(crate) fn run<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    let asks = |op: &Op<'_>| proofs::given_object(*op).is_some();
    if function.order.len() == 1 && !shared::holds(function, asks) {
        return;
    }
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    let mut prover = Prover::new(function, &cfg, &dominators);
    dominators.preorder().iter().for_each(|&block| prover.visit(block));
    prover.settle_phis();

    let Prover { references, questions, definitions, .. } = prover;
    for Question { asker, reference, is_proven } in questions {
        let is_object = is_proven || references[reference].is_object_phi;
        let reason = "the reference is never null here";
        match asker {
            Asker::Inst(inst, Op::Nop) if is_object => {
                let Instruction { op, position, .. } = function[inst];
                remark!(CHECKS_REMOVED, position, "{} goes: {reason}", the(op));
                function.remove(inst);
            }
            Asker::Inst(inst, Op::Nop) => {
                let Instruction { op, position, .. } = function[inst];
                let origin = || origin(function, &definitions, reference);
                remark!(CHECKS_KEPT, position, "{} stays: {} may be null", the(op), origin());
            }
            _ if !is_object => {}
            Asker::Inst(inst, simpler) => {
                let at = function[inst].position;
                remark!(TESTS_SIMPLIFIED, at, "{} need not test for null: {reason}", the(simpler));
                function[inst].op = simpler;
            }
            Asker::Branch(block, side) => {
                remark!(TESTS_SIMPLIFIED, end_of(function, block), "the null test goes: {reason}");
                shared::fold_branch(function, block, side);
            }
        }
    }
    function.sweep();
    phis::simplify(function);
}

/// Where a reference comes from, for a remark.
fn origin<'a>(function: &Function<'a>, definitions: &Definitions<'a>, reference: Value) -> String {
    match definitions.of(function, reference) {
        Some(definition) => format!("the result of {}", the(definition.op)),
        None if function[Block::ENTRY].params.contains(&reference) => "the parameter".into(),
        None => "on one of the ways here, the variable".into(),
    }
}

/// A place that asks whether a reference is null.
struct Question<'a> {
    asker: Asker<'a>,
    reference: Value,
    /// Whether the way here proves that it is not.
    is_proven: bool,
}

/// What asks, and what it comes to for an object.
enum Asker<'a> {
    Inst(Inst, Op<'a>),
    Branch(Block, bool),
}

#[derive(Clone, Copy, Default)]
struct Reference {
    /// It is an object for the rest of this block, and in all that the block dominates.
    proven_in: Option<Block>,
    /// It is a phi, and no input is known that may be null.
    is_object_phi: bool,
    /// The last join to count it, and along how many of its edges it was proved.
    votes: Option<(Block, usize)>,
}

/// The proofs along a path, latest first. Paths that start alike share their tails.
type Trail<'a> = Option<&'a Proof<'a>>;

struct Proof<'a> {
    reference: Value,
    earlier: Trail<'a>,
}

struct Prover<'f, 'a> {
    function: &'f Function<'a>,
    cfg: &'f Cfg<'a>,
    dominators: &'f Dominators<'a>,
    definitions: Definitions<'a>,
    references: Table<'a, Value, Reference>,
    /// The trail of each edge into a block, as far as they have been visited.
    arrivals: Lists<'a, Block, Trail<'a>>,
    /// The trail that all of a block's outgoing edges share.
    trails: Table<'a, Block, Trail<'a>>,
    /// The phis that receive a reference along an edge where it is not proven.
    receivers: Lists<'a, Value, Value>,
    unproven_inputs: ArenaVec<'a, Value>,
    questions: ArenaVec<'a, Question<'a>>,
}

impl<'f, 'a> Prover<'f, 'a> {
    fn new(function: &'f Function<'a>, cfg: &'f Cfg<'a>, dominators: &'f Dominators<'a>) -> Self {
        let arena = function.arena;
        let mut references = function.per_value(Reference::default());
        if !function.is_static {
            references[function[Block::ENTRY].params[0]].proven_in = Some(Block::ENTRY);
        }
        let trails = function.per_block(None);
        Self {
            function,
            cfg,
            dominators,
            definitions: Definitions::new(function),
            references,
            arrivals: Lists::new(arena, trails.len()),
            trails,
            receivers: Lists::new(arena, function.value_count()),
            unproven_inputs: ArenaVec::new_in(arena),
            questions: ArenaVec::new_in(arena),
        }
    }

    fn visit(&mut self, block: Block) {
        let function = self.function;
        if let Some(idom) = self.dominators.idom(block) {
            self.enter(block, idom);
        }
        // The reference that one edge proves, and that edge's index.
        let mut edge_proof = None;
        for &inst in &function[block].insts {
            let instruction = &function[inst];
            if let Some(simpler) = proofs::given_object(instruction.op) {
                self.ask(block, instruction.args[0], Asker::Inst(inst, simpler));
            }
            if let Some(object) =
                instruction.result.filter(|_| proofs::yields_object(instruction.op))
            {
                self.references[object].proven_in = Some(Block::ENTRY);
            } else if matches!(instruction.op, Op::NullCheck) {
                match function[block].terminator {
                    Terminator::Try { inst: tried, .. } if tried == inst => {
                        edge_proof = Some((instruction.args[0], 0));
                    }
                    _ => self.prove(block, instruction.args[0]),
                }
            }
        }
        if let Some(test) = ObjectTest::of(function, &self.definitions, &function[block].terminator)
        {
            if test.class.is_none() {
                self.ask(block, test.reference, Asker::Branch(block, test.side));
            }
            edge_proof = Some((test.reference, usize::from(!test.side)));
        }
        self.leave(block, edge_proof);
    }

    /// Proves what every way from `idom` to `block` proves.
    fn enter(&mut self, block: Block, idom: Block) {
        for &phi in &self.function[block].params {
            self.references[phi].is_object_phi = true;
        }
        let shared = self.trails[idom];
        self.trails[block] = shared;
        // A back edge comes from where all of this already holds. An edge that enters an
        // irreducible loop from the side may not have been visited, and then nothing is unanimous.
        let sources = self.cfg.predecessors(block).iter();
        let voters = sources.filter(|&&source| !self.dominators.dominates(block, source)).count();
        while let Some(trail) = self.arrivals.pop(block) {
            let proofs = std::iter::successors(trail, |proof| proof.earlier);
            let recent =
                proofs.take_while(|&proof| !shared.is_some_and(|s| std::ptr::eq(s, proof)));
            for &Proof { reference, .. } in recent.take(JOIN_WINDOW) {
                let votes = match self.references[reference].votes {
                    Some((join, votes)) if join == block => votes + 1,
                    _ => 1,
                };
                self.references[reference].votes = Some((block, votes));
                if votes == voters {
                    self.prove(block, reference);
                }
            }
        }
    }

    fn leave(&mut self, block: Block, edge_proof: Option<(Value, usize)>) {
        let function = self.function;
        // No reference may stand twice in a trail, where it would vote twice.
        let edge_proof = edge_proof.filter(|&(reference, _)| !self.is_proven(block, reference));
        for (index, edge) in function[block].terminator.edges().enumerate() {
            let proven = edge_proof.filter(|proof| proof.1 == index).map(|proof| proof.0);
            let trail = self.trails[block];
            let trail = proven.map_or(trail, |reference| self.extended(trail, reference));
            self.arrivals.push(edge.target, trail);
            for (&phi, &input) in function[edge.target].params.iter().zip(edge.args) {
                if function.kind(phi) == Kind::Ref
                    && proven != Some(input)
                    && !self.is_proven(block, input)
                {
                    self.receivers.push(input, phi);
                    self.unproven_inputs.push(input);
                }
            }
        }
    }

    /// Spreads doubt from the inputs that may be null. The phis that it does not reach are objects.
    fn settle_phis(&mut self) {
        let doubtful = &mut self.unproven_inputs;
        doubtful.retain(|&input| !self.references[input].is_object_phi);
        while let Some(input) = doubtful.pop() {
            while let Some(phi) = self.receivers.pop(input) {
                self.references[phi].is_object_phi = false;
                doubtful.push(phi);
            }
        }
    }

    fn ask(&mut self, block: Block, reference: Value, asker: Asker<'a>) {
        let is_proven = self.is_proven(block, reference);
        self.questions.push(Question { asker, reference, is_proven });
    }

    fn is_proven(&self, block: Block, reference: Value) -> bool {
        let proven_in = self.references[reference].proven_in;
        proven_in.is_some_and(|earlier| self.dominators.dominates(earlier, block))
    }

    fn prove(&mut self, block: Block, reference: Value) {
        if !self.is_proven(block, reference) {
            self.references[reference].proven_in = Some(block);
            self.trails[block] = self.extended(self.trails[block], reference);
        }
    }

    fn extended(&self, earlier: Trail<'a>, reference: Value) -> Trail<'a> {
        Some(self.function.arena.alloc(Proof { reference, earlier }))
    }
}
