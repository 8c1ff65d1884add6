//! Finds the monitors that a frame holds, by following its code to where it would leave them.
//!
//! The register that a monitor was entered through may be dead. That of its exit cannot be.

use oatmill_ir::{Arena, Block, Entity, Function, Inst, Instruction, Op, Value as Register};

use crate::execution::bytecode;
use crate::execution::interpreter::Point;
use crate::execution::prelude::*;

/// What one path through the code has done with monitors.
#[derive(Clone, Default)]
struct Path {
    /// How many it has entered and not yet left.
    entered: u32,
    /// The others that it has left.
    left: Vec<Register>,
}

impl Path {
    fn step(&mut self, instruction: &Instruction<'_>) {
        match instruction.op {
            Op::MonitorEnter => self.entered += 1,
            Op::MonitorExit if self.entered > 0 => self.entered -= 1,
            Op::MonitorExit => self.left.push(instruction.args[0]),
            _ => {}
        }
    }
}

/// The front end's registers, innermost first.
pub(super) fn at(method: Method, point: Point) -> Vec<u32> {
    let arena = Arena::new();
    let function = &bytecode::build(&arena, method).expect("it has been translated before");
    let start = place_of(function, point);
    let mut exits = bytecode::follow_paths(function, start, Path::default(), Path::step);
    let left = exits.next().unwrap_or_default().left;
    left.into_iter().map(|register| register.index() as u32).collect()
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
