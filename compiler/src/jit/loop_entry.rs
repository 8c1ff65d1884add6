//! On-stack replacement: a variant of a method that starts at the header of one of its loops, and
//! takes the live registers as parameters.

use oatmill_ir::analysis::{Cfg, Liveness, Loops, Traces};
use oatmill_ir::{
    ArenaVec, Block, BranchCounts, Edge, Entity, Function, Inst, Instruction, Op, Position, Table,
    Terminator, Value,
};
use oatmill_model::{FieldType, Kind, MethodType, Mutf8};

use super::loop_exit;

/// No method has it, so the variant is never taken for an overload.
const NAME: Mutf8<'_> = Mutf8::plain("<loop>");
/// A larger loop is an interpreter's or a server's. It has nothing to count, and its frame is waiting.
const MAX_COPIED_BLOCKS: usize = 200;

/// What became of a function.
#[derive(Debug)]
pub struct LoopEntry {
    /// The registers that are now its parameters.
    pub values: Vec<Value>,
    /// The headers of the loops that it leaves to the interpreter.
    pub unreached: Vec<Block>,
    /// The suspend check that starts the outermost loop.
    pub outermost_check: Inst,
    /// Each block that it has copied, after its copy.
    block_copies: Vec<(Block, Block)>,
    /// Each instruction that it has copied, after its copy. Those ascend.
    copies: Vec<(Inst, Inst)>,
}

impl LoopEntry {
    /// The front end's instruction that this one is, or is a copy of.
    pub fn original(&self, inst: Inst) -> Inst {
        let place = self.copies.binary_search_by_key(&inst.index(), |(copy, _)| copy.index());
        place.map_or(inst, |place| self.copies[place].1)
    }

    /// The same for a block.
    pub fn original_block(&self, block: Block) -> Block {
        self.block_copies.iter().find(|it| it.0 == block).map_or(block, |it| it.1)
    }
}

/// Makes a function that a front end has built start at `header`, which is not its entry. Its
/// branches' counts are brought up to date.
pub fn enter_at_loop(
    function: &mut Function<'_>,
    header: Block,
    branches: &mut Vec<BranchCounts>,
) -> LoopEntry {
    let (cfg, constants) = (Cfg::new(function), sole_constants(function));
    let loops = Loops::find(function, &cfg);
    let is_seen = loop_exit::seen_from(function, header, branches);
    let unreached = loop_exit::unseen_headers(function, header, &is_seen);
    function[Block::ENTRY].terminator = Terminator::Goto(header.into());
    let liveness = Liveness::new(function, &Traces::with_heads(function, [header]), |_| true);
    let live = liveness.members(liveness.live_in(header));
    let (made, values): (Vec<_>, Vec<_>) = live.partition(|&it| constants[it].is_some());

    branches.retain(|counts| counts.block != Block::ENTRY);
    let outer = around(&loops, header).take_while(|&outer| is_seen[outer]);
    let outer = Vec::from_iter(outer);
    let check = |&block: &Block| {
        function[block].insts.first().copied().filter(|&it| function[it].op == Op::SuspendCheck)
    };
    let outermost_check =
        outer.iter().rev().chain([&header]).find_map(check).expect("the header has one");
    let (block_copies, copies) = Default::default();
    let mut entry = LoopEntry { values, unreached, outermost_check, block_copies, copies };
    let start = peel(function, (&cfg, &loops), outer, branches, &mut entry)[header];

    let first = &mut function[Block::ENTRY];
    first.insts.clear();
    first.params.clear();
    first.params.extend_from_slice_copy(&entry.values);
    first.terminator = Terminator::Goto(start.into());
    for value in made {
        let op = constants[value].expect("it was chosen for having one");
        function.append(Block::ENTRY, op, &[], Some(value), Position(0));
    }
    function.sweep();
    rename(function, &entry.values);
    entry
}

/// The constant that each register is given, if that is all it is ever given.
fn sole_constants<'a>(function: &Function<'a>) -> Table<'a, Value, Option<Op<'a>>> {
    let mut constants = function.per_value(None);
    let mut is_assigned = function.per_value(false);
    function[Block::ENTRY].params.iter().for_each(|&param| is_assigned[param] = true);
    for inst in function.order.iter().flat_map(|&block| function.instructions(block)) {
        if let Some(result) = inst.result {
            let is_first = !std::mem::replace(&mut is_assigned[result], true);
            constants[result] = Some(inst.op).filter(|op| is_first && matches!(op, Op::Const(_)));
        }
    }
    constants
}

/// The loops that hold a block and do not start at it, innermost first.
fn around(loops: &Loops<'_>, block: Block) -> impl Iterator<Item = Block> {
    std::iter::successors(loops.enclosing(block), |&inner| loops.enclosing(inner))
}

/// To jump into the middle of a nest would merge its loops into one, and the passes would find no
/// counted loop. So the turn that is under way of each outer loop gets a copy of its body, which
/// ends at the loop's real header. Returns the block that stands in for each at the start.
fn peel<'a>(
    function: &mut Function<'a>,
    (cfg, loops): (&Cfg<'a>, &Loops<'a>),
    outer_loops: Vec<Block>,
    branches: &mut Vec<BranchCounts>,
    entry: &mut LoopEntry,
) -> Table<'a, Block, Block> {
    let blocks = cfg.reverse_postorder().iter().copied();
    let mut stand_ins = function.per_block(Block::ENTRY);
    blocks.clone().for_each(|block| stand_ins[block] = block);
    let mut copied = 0;
    for outer in outer_loops.into_iter().rev() {
        let body = blocks.clone().filter(|&block| around(loops, block).any(|it| it == outer));
        let body = ArenaVec::from_iter_in(body, function.arena);
        copied += body.len();
        if copied > MAX_COPIED_BLOCKS {
            break;
        }
        for &original in &body {
            let block = function.add_block();
            stand_ins[original] = block;
            entry.block_copies.push((block, original));
            let place = branches.binary_search_by_key(&original, |counts| counts.block);
            branches.extend(place.map(|place| BranchCounts { block, ..branches[place] }));
        }
        body.iter().for_each(|&block| copy(function, block, &stand_ins, &mut entry.copies));
    }
    stand_ins
}

/// Fills a block's stand-in. Registers need no renaming.
fn copy(
    function: &mut Function<'_>,
    block: Block,
    stand_ins: &Table<'_, Block, Block>,
    copies: &mut Vec<(Inst, Inst)>,
) {
    let (copy, mut end) = (stand_ins[block], function[block].terminator);
    for place in 0..function[block].insts.len() {
        let original = function[block].insts[place];
        let Instruction { op, args, result, position } = function[original];
        copies.push((function.append(copy, op, args, result, position), original));
    }
    if let Terminator::Try { inst, .. } = &mut end {
        *inst = *function[copy].insts.last().expect("the instruction is its block's last");
    }
    end.map_edges(function.arena, |edge| Edge { target: stand_ins[edge.target], ..edge });
    function[copy].terminator = end;
}

fn rename<'a>(function: &mut Function<'a>, params: &[Value]) {
    let descriptor = |&value: &Value| -> &[u8] {
        match function.kind(value) {
            Kind::Int => b"I",
            Kind::Long => b"J",
            Kind::Float => b"F",
            Kind::Double => b"D",
            Kind::Ref => b"Ljava/lang/Object;",
        }
    };
    let result = function.method.ty.result().map_or(Mutf8(b"V"), FieldType::text);
    let params: Vec<_> = params.iter().map(descriptor).collect();
    let text = function.arena.alloc_slice_copy(&[b"(", &*params.concat(), b")", result.0].concat());
    function.variant_of = Some(function.method);
    function.method.ty = MethodType::parse(Mutf8(text)).expect("the pieces are well formed");
    function.method.name = NAME;
    function.is_static = true;
}
