//! Puts trace points into a method's IR, before it is interpreted or optimised.
//!
//! A trace point is a call of a leaf helper, which no pass removes or moves. So the events are the
//! same wherever the method is inlined, and when its loop moves into compiled code. The stack is
//! checked before the first, so a call that overflows it was never entered.

use oatmill_ir::{ArenaVec, Block, Constant, Function, Op, Position, Terminator};
use oatmill_model::Helper;
use oatmill_trace_file::Action;

use crate::execution::prelude::*;

/// Adds the trace points, if tracing is exact. Any thread may call this, attached or not.
pub(crate) fn instrument(function: &mut Function<'_>, method: Method) {
    if super::is_exact() && super::is_traced(method) {
        add_points(function, method.record().bits());
    }
}

fn add_points(function: &mut Function<'_>, method: u32) {
    let point = |function: &mut Function<'_>, block, action: Action| {
        let (word, at) = (function.add_value(Kind::Int), Position::default());
        let constant = Constant::Int(action.pack(method).cast_signed());
        function.append(block, Op::Const(constant), &[], Some(word), at);
        function.append(block, Op::Leaf(Helper::Trace), &[word], None, at);
    };
    let before = function[Block::ENTRY].insts.len();
    point(function, Block::ENTRY, Action::Enter);
    function[Block::ENTRY].insts.rotate_left(before);

    let blocks = std::mem::replace(&mut function.order, ArenaVec::new_in(function.arena));
    let landing = function.add_block();
    function.order.pop();
    for block in blocks {
        let terminator = function[block].terminator;
        // The exception that stands in for null is made before the method is left.
        if let Terminator::Throw { exception, position } = terminator {
            function.append(block, Op::NullCheck, &[exception], None, position);
        }
        let last = cover(function, block, landing);
        match terminator {
            Terminator::Return(_) => point(function, last, Action::Exit),
            Terminator::Throw { .. } => point(function, last, Action::Unwind),
            _ => {}
        }
    }

    let (exception, position) = (function.add_value(Kind::Ref), Position::default());
    function.order.push(landing);
    function.append(landing, Op::Catch, &[], Some(exception), position);
    point(function, landing, Action::Unwind);
    function[landing].terminator = Terminator::Throw { exception, position };
    function.sweep();
}

/// Splits a block after each instruction whose exception would leave the method, and has that go
/// to `landing`. It puts the parts in the function's order, and returns the last.
fn cover(function: &mut Function<'_>, mut block: Block, landing: Block) -> Block {
    let (end, none) = (function[block].terminator, ArenaVec::new_in(function.arena));
    function.order.push(block);
    for inst in std::mem::replace(&mut function[block].insts, none) {
        function[block].insts.push(inst);
        let is_covered = matches!(end, Terminator::Try { inst: tried, .. } if tried == inst);
        if function[inst].op.can_throw() && !is_covered {
            let next = function.add_block();
            function[block].terminator =
                Terminator::Try { inst, normal: next.into(), handler: landing.into() };
            block = next;
        }
    }
    function[block].terminator = end;
    block
}
