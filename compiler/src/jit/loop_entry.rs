//! On-stack replacement: a variant of a method that starts at the header of one of its loops, and
//! takes the live registers as parameters.

use oatmill_ir::analysis::{Cfg, Loops};
use oatmill_ir::{
    ArenaVec, Block, Edge, Function, Instruction, Op, Position, Table, Terminator, Value,
};
use oatmill_model::{FieldType, Kind, MethodType, Mutf8};

use super::live::live_at;

/// No method has it, so the variant is never taken for an overload.
const NAME: Mutf8<'_> = Mutf8::plain("<loop>");
/// A larger loop is an interpreter's or a server's. It has nothing to count, and its frame is waiting.
const MAX_COPIED_BLOCKS: usize = 200;

/// What became of a function.
#[derive(Debug)]
pub struct LoopEntry {
    /// The registers that are now its parameters.
    pub values: Vec<Value>,
    /// Each block that was added, ascending, with the one that it is a copy of.
    pub copies: Vec<(Block, Block)>,
}

/// Makes a function that a front end has built start at `header`, which is not its entry.
pub fn enter_at_loop(function: &mut Function<'_>, header: Block) -> LoopEntry {
    let cfg = Cfg::new(function);
    let constants = sole_constants(function);
    let (made, values): (Vec<_>, Vec<_>) =
        live_at(function, &cfg, header).into_iter().partition(|&it| constants[it].is_some());
    let mut copies = Vec::new();
    let start = peel_outer_loops(function, &cfg, header, &mut copies);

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
    LoopEntry { values, copies }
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

/// To jump into the middle of a nest would merge its loops into one, and the passes would find no
/// counted loop. So the turn that is under way of each outer loop gets a copy of its body, which
/// ends at the loop's real header. Returns the block to start at.
fn peel_outer_loops<'a>(
    function: &mut Function<'a>,
    cfg: &Cfg<'a>,
    header: Block,
    copies: &mut Vec<(Block, Block)>,
) -> Block {
    let (arena, blocks) = (function.arena, cfg.reverse_postorder());
    let loops = Loops::find(function, cfg);
    let around = |block| std::iter::successors(loops.enclosing(block), |&it| loops.enclosing(it));
    let mut stand_ins = function.per_block(Block::ENTRY);
    blocks.iter().for_each(|&block| stand_ins[block] = block);

    for outer in ArenaVec::from_iter_in(around(header), arena).into_iter().rev() {
        let body = blocks.iter().copied().filter(|&block| around(block).any(|it| it == outer));
        let body = ArenaVec::from_iter_in(body, arena);
        if copies.len() + body.len() > MAX_COPIED_BLOCKS {
            break;
        }
        for &block in &body {
            stand_ins[block] = function.add_block();
            copies.push((stand_ins[block], block));
        }
        body.iter().for_each(|&block| copy(function, block, &stand_ins));
    }
    stand_ins[header]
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
    function.method.ty = MethodType::parse(Mutf8(text)).expect("the pieces are well formed");
    function.method.name = NAME;
    function.is_static = true;
}
