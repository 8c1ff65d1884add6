//! On-stack replacement: a variant of a method that starts at the header of one of its loops, and
//! takes the live registers as parameters.

use oatmill_ir::analysis::{Cfg, Loops};
use oatmill_ir::{
    ArenaVec, Block, BranchCounts, Edge, Function, Instruction, Op, Position, Table, Terminator,
    Value,
};
use oatmill_model::{FieldType, Kind, MethodType, Mutf8};

use super::live::live_at;
use super::loop_exit::{self, LoopExit};

/// No method has it, so the variant is never taken for an overload.
const NAME: Mutf8<'_> = Mutf8::plain("<loop>");
/// A larger loop is an interpreter's or a server's. It has nothing to count, and its frame is waiting.
const MAX_COPIED_BLOCKS: usize = 200;

/// What became of a function.
#[derive(Debug)]
pub struct LoopEntry {
    /// The registers that are now its parameters.
    pub values: Vec<Value>,
    /// Where it may hand the frame back.
    pub exits: Vec<LoopExit>,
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
    let mut headers = loop_exit::unseen_headers(function, header, &is_seen);
    headers.insert(0, header);
    let mut live = headers.iter().zip(live_at(function, &cfg, &headers));
    let (_, own) = live.next().expect("the header comes first");
    let (made, values): (Vec<_>, Vec<_>) = own.iter().partition(|&&it| constants[it].is_some());
    let exits: Vec<_> = live.map(|(&header, values)| LoopExit { header, values }).collect();
    exits.iter().enumerate().for_each(|(index, exit)| loop_exit::cut(function, exit, index));

    branches.retain(|counts| counts.block != Block::ENTRY);
    let outer = around(&loops, header).take_while(|&outer| is_seen[outer]);
    let start = peel(function, (&cfg, &loops), outer.collect(), branches)[header];

    let entry = &mut function[Block::ENTRY];
    entry.insts.clear();
    entry.params.clear();
    entry.params.extend_from_slice_copy(&values);
    entry.terminator = Terminator::Goto(start.into());
    for value in made {
        let op = constants[value].expect("it was chosen for having one");
        function.append(Block::ENTRY, op, &[], Some(value), Position(0));
    }
    function.sweep();
    rename(function, &values);
    LoopEntry { values, exits }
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
            let place = branches.binary_search_by_key(&original, |counts| counts.block);
            branches.extend(place.map(|place| BranchCounts { block, ..branches[place] }));
        }
        body.iter().for_each(|&block| copy(function, block, &stand_ins));
    }
    stand_ins
}

/// Fills a block's stand-in. Registers need no renaming.
fn copy(function: &mut Function<'_>, block: Block, stand_ins: &Table<'_, Block, Block>) {
    let (copy, mut end) = (stand_ins[block], function[block].terminator);
    for place in 0..function[block].insts.len() {
        let Instruction { op, args, result, position } = function[function[block].insts[place]];
        function.append(copy, op, args, result, position);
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
