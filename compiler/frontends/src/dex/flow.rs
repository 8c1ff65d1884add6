//! What the two data-flow analyses share: a fact about each register at the start of each node.

use oatmill_ir::{Arena, ArenaVec, filled};

use super::Limits;
use super::graph::Graph;
use crate::rejection::{Result, require};

/// The facts at the start of every node, and those at the step that an analysis has come to.
pub(super) struct Facts<'a, T> {
    registers: usize,
    rows: ArenaVec<'a, T>,
    current: ArenaVec<'a, T>,
    /// The list of handlers that the current facts last met, and the registers set since. The next
    /// step that throws to it need look at no others.
    met: Option<u32>,
    changed: ArenaVec<'a, u16>,
}

impl<'a, T: Copy + Default> Facts<'a, T> {
    pub(super) fn new(arena: &'a Arena, graph: &Graph<'_>, registers: usize) -> Result<Self> {
        let cells = graph.nodes.len() * registers;
        require!(
            cells <= Limits::MAX_CELLS,
            "{registers} registers in {} blocks are too many: the product's limit is {}",
            graph.nodes.len(),
            Limits::MAX_CELLS
        );
        Ok(Self {
            registers,
            rows: filled(arena, cells, T::default()),
            current: filled(arena, registers, T::default()),
            met: None,
            changed: ArenaVec::new_in(arena),
        })
    }

    pub(super) fn get(&self, register: u16) -> T {
        self.current[usize::from(register)]
    }

    pub(super) fn set(&mut self, register: u16, fact: T) {
        self.current[usize::from(register)] = fact;
        if self.met.is_some() {
            self.changed.push(register);
        }
    }

    /// A node's facts and the current ones, either of which may be changed at will.
    pub(super) fn with(&mut self, node: u32) -> (&mut [T], &mut [T]) {
        self.met = None;
        self.changed.clear();
        (&mut self.rows[node as usize * self.registers..][..self.registers], &mut self.current)
    }

    /// Lets `meet` see each fact of a list of handlers beside the current one, leaving out those
    /// that it has seen already. Returns how many it saw.
    pub(super) fn meet_handlers(
        &mut self,
        list: u32,
        mut meet: impl FnMut(&mut T, &mut T),
    ) -> usize {
        let row = &mut self.rows[list as usize * self.registers..][..self.registers];
        let count = if self.met.replace(list) == Some(list) {
            for register in self.changed.iter().copied().map(usize::from) {
                meet(&mut row[register], &mut self.current[register]);
            }
            self.changed.len()
        } else {
            row.iter_mut().zip(&mut self.current).for_each(|(old, new)| meet(old, new));
            self.registers
        };
        self.changed.clear();
        count
    }
}

/// The work of visiting a node, in merged registers.
pub(super) fn cost(graph: &Graph<'_>, node: u32, registers: usize) -> usize {
    const PER_STEP: usize = 16;
    let node = &graph.nodes[node as usize];
    (1 + node.successors.len()) * (1 + registers) + PER_STEP * node.steps.len()
}
