//! Finds the monitors that a frame holds, by following its code to where it would leave them.
//!
//! The register that a monitor was entered through may be dead. That of its exit cannot be.

use oatmill_ir::{Arena, Block, Entity, Function, Inst, Op, Terminator, Value as Register};

use crate::execution::bytecode;
use crate::execution::interpreter::Point;
use crate::execution::prelude::*;

/// What one way through the code has done with monitors.
#[derive(Clone, Default)]
struct Way {
    /// How many it has entered and not yet left.
    entered: u32,
    /// The others that it has left.
    left: Vec<Register>,
}

/// The front end's registers, innermost first.
pub(super) fn at(method: Method, point: Point) -> Vec<u32> {
    let arena = Arena::new();
    let function = &bytecode::build(&arena, method).expect("it has been translated before");
    let mut is_seen = function.per_block(false);
    let mut pending = vec![(place_of(function, point), Way::default())];
    while let Some(((block, done), mut way)) = pending.pop() {
        let mut on_throw = way.clone();
        for instruction in function.instructions(block).skip(done) {
            on_throw.clone_from(&way);
            match instruction.op {
                Op::MonitorEnter => way.entered += 1,
                Op::MonitorExit if way.entered > 0 => way.entered -= 1,
                Op::MonitorExit => way.left.push(instruction.args[0]),
                _ => {}
            }
        }
        let end = &function[block].terminator;
        if matches!(end, Terminator::Return(_) | Terminator::Throw { .. }) {
            return way.left.into_iter().map(|register| register.index() as u32).collect();
        }
        for next in end.successors().filter(|&it| !std::mem::replace(&mut is_seen[it], true)) {
            let way = if end.handler() == Some(next) { &on_throw } else { &way };
            pending.push(((next, 0), way.clone()));
        }
    }
    Vec::new()
}

/// A block, and how many of its instructions are over.
fn place_of(function: &Function<'_>, point: Point) -> (Block, usize) {
    let (inst, is_over) = match point {
        Point::Entering(block) => return (Block::new(block as usize), 0),
        Point::Before(inst) | Point::Calling(inst) | Point::Catching(inst) => (inst, false),
        Point::After(inst) => (inst, true),
    };
    let within = |&block: &Block| {
        let index = function[block].insts.iter().position(|&it| it == Inst::new(inst as usize))?;
        Some((block, index + usize::from(is_over)))
    };
    function.order.iter().find_map(within).expect("the instruction is the front end's")
}
