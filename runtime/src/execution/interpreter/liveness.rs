//! Which registers hold a reference that may still be read. No other is a root, so frames need no
//! clearing, and what they no longer use can be collected.

use super::frame::Register;
use super::instruction::{Instruction, Opcode};
use super::program::Program;

/// For each instruction, a bit for each register that is live before it.
#[derive(Debug)]
pub(super) struct Liveness {
    bits: Box<[u64]>,
    row_words: usize,
}

impl Liveness {
    /// Follows each read backward until it meets assignments, so no bit is visited twice.
    pub(super) fn of(program: &Program) -> Self {
        let row_words = program.size.div_ceil(64);
        let mut bits = vec![0_u64; row_words * program.code.len()];
        let edges = edges(program);
        let mut pending = Vec::new();
        for (reader, instruction) in program.code.iter().enumerate() {
            for_each_read(instruction, |register| {
                let number = usize::from(register.0);
                pending.extend(program.is_reference[number].then_some(reader));
                while let Some(index) = pending.pop() {
                    let (word, bit) =
                        (&mut bits[index * row_words + number / 64], 1 << (number % 64));
                    if std::mem::replace(word, *word | bit) & bit == 0 {
                        let inward = edges[index].iter().filter(|edge| edge.assigns != register);
                        pending.extend(inward.map(|edge| edge.from));
                    }
                }
            });
        }
        Self { bits: bits.into(), row_words }
    }

    pub(super) fn before(&self, index: usize) -> impl Iterator<Item = Register> {
        let row = &self.bits[index * self.row_words..][..self.row_words];
        row.iter().enumerate().flat_map(|(place, &word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| Register(place as u16 * 64 + rest.trailing_zeros() as u16))
        })
    }

    /// Whether what a register holds before a call may be read once that has returned or thrown.
    pub(super) fn outlasts(&self, program: &Program, call: usize, register: Register) -> bool {
        let number = usize::from(register.0);
        let is_live = |index: usize| {
            self.bits[index * self.row_words + number / 64] >> (number % 64) & 1 != 0
        };
        register != program.code[call].result && is_live(call + 1)
            || program.origins[call].handler.is_some_and(|handler| is_live(handler.get() as usize))
    }
}

#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    assigns: Register,
}

/// The ways into each instruction.
fn edges(program: &Program) -> Vec<Vec<Edge>> {
    let mut edges = vec![Vec::new(); program.code.len()];
    for (from, instruction) in program.code.iter().enumerate() {
        let opcode = instruction.opcode();
        let assigns = if opcode.stores_element() { Register::SCRATCH } else { instruction.result };
        let mut add =
            |distance| edges[from.strict_add_signed(distance)].push(Edge { from, assigns });
        if opcode.falls_through() {
            add(1);
        }
        if opcode.is_jump() {
            add(instruction.distance());
        }
        if opcode == Opcode::Switch {
            program.switches[instruction.low() as usize].distances().for_each(add);
        }
        if let Some(handler) = program.origins[from].handler {
            edges[handler.get() as usize].push(Edge { from, assigns: Register::SCRATCH });
        }
    }
    edges
}

fn for_each_read(instruction: &Instruction, visit: impl FnMut(Register)) {
    let &Instruction { result, left, right, .. } = instruction;
    match instruction.opcode() {
        opcode if opcode.is_call() => instruction.for_each_argument(visit),
        opcode if opcode.stores_element() => [left, right, result].into_iter().for_each(visit),
        _ => [left, right].into_iter().for_each(visit),
    }
}
