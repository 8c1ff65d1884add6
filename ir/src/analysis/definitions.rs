//! Where each SSA value comes from.

use crate::{Constant, Function, Inst, Instruction, Op, Table, Value};

/// The instruction that defines each value of a function in SSA.
#[derive(Debug)]
pub struct Definitions<'a>(Table<'a, Value, Option<Inst>>);

impl<'a> Definitions<'a> {
    /// Analyses `function`.
    pub fn new(function: &Function<'a>) -> Self {
        let mut table = function.per_value(None);
        for &inst in function.order.iter().flat_map(|&block| &function[block].insts) {
            if let Some(result) = function[inst].result {
                table[result] = Some(inst);
            }
        }
        Self(table)
    }

    /// The defining instruction. A block's parameter has none, nor has a value made since.
    pub fn of(&self, function: &Function<'a>, value: Value) -> Option<Instruction<'a>> {
        self.0.get(value).copied().flatten().map(|inst| function[inst])
    }

    /// The value itself, if a `Const` defines it.
    pub fn constant(&self, function: &Function<'a>, value: Value) -> Option<Constant> {
        match self.of(function, value)?.op {
            Op::Const(constant) => Some(constant),
            _ => None,
        }
    }
}
