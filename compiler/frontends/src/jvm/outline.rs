//! A method's code cut into runs: stretches that are entered at the top and have one list of handlers.

use std::ops::Index;

use oatmill_classpath::classfile::JvmCode;
use oatmill_ir::{Arena, ArenaVec, Position, filled};
use oatmill_model::ClassName;

use super::Budget;
use super::decode::{Bytecode, Instruction, decode};
use crate::rejection::{Rejection, Result, reject};

/// Names a run. Runs are numbered in the order of their positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct RunId(u16);

/// One row of the exception table, as it applies to a run.
#[derive(Clone, Copy)]
pub(super) struct Handler<'a> {
    pub(super) class: Option<ClassName<'a>>,
    pub(super) position: Position,
}

pub(super) struct Run<'a> {
    /// There is at least one.
    pub(super) instructions: &'a [Instruction<'a>],
    /// The offset after its last instruction.
    pub(super) end: Position,
    /// In the order of the table.
    pub(super) handlers: ArenaVec<'a, &'a Handler<'a>>,
    pub(super) is_handler: bool,
    /// How many jumps and fall-throughs lead to it, reachable or not.
    pub(super) edges: u32,
}

impl<'a> Run<'a> {
    pub(super) fn start(&self) -> Position {
        self.instructions[0].position
    }

    pub(super) fn last(&self) -> Instruction<'a> {
        self.instructions[self.instructions.len() - 1]
    }
}

/// What is at one offset.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Operand,
    Instruction,
    /// Where a run will start, once runs are numbered, or the end of the code.
    Boundary,
    Run(RunId),
}

pub(super) struct Outline<'a> {
    runs: ArenaVec<'a, Run<'a>>,
    marks: ArenaVec<'a, Mark>,
    pub(super) has_subroutines: bool,
}

impl<'a> Outline<'a> {
    /// Decodes the code, and checks that each jump and handler names an instruction.
    pub(super) fn new(arena: &'a Arena, code: JvmCode<'a>, budget: &mut Budget) -> Result<Self> {
        let instructions = decode(arena, code.bytes)?;
        let end = Position(code.bytes.len() as u32);
        let marks = filled(arena, code.bytes.len() + 1, Mark::Operand);
        let mut outline = Self { runs: ArenaVec::new_in(arena), marks, has_subroutines: false };
        outline.mark_boundaries(instructions, code)?;
        outline.cut(instructions, end);
        outline.count_edges();
        for row in code.handlers() {
            let row = row?;
            let position = Position(row.handler.into());
            let handler = &*arena.alloc(Handler { class: row.class, position });
            let [first, after, target] = [row.start, row.end, row.handler].map(|offset| {
                outline.run_at(Position(offset.into())).map_or(outline.runs.len(), RunId::index)
            });
            budget.spend(after - first)?;
            outline.runs[first..after].iter_mut().for_each(|run| run.handlers.push(handler));
            outline.runs[target].is_handler = true;
        }
        Ok(outline)
    }

    /// The run that starts at a position, which is `None` at the end of the code.
    pub(super) fn run_at(&self, position: Position) -> Option<RunId> {
        match self.marks[position.0 as usize] {
            Mark::Run(run) => Some(run),
            _ => None,
        }
    }

    pub(super) fn is_instruction(&self, position: Position) -> bool {
        matches!(self.marks.get(position.0 as usize), Some(Mark::Instruction | Mark::Run(_)))
    }

    pub(super) fn runs(&self) -> &[Run<'a>] {
        &self.runs
    }

    pub(super) fn instructions(&self) -> impl Iterator<Item = &Instruction<'a>> {
        self.runs.iter().flat_map(|run| run.instructions)
    }

    pub(super) fn run_count(&self) -> usize {
        self.runs.len()
    }

    /// How many edges lead to a run, if that is known and there is no other way in.
    pub(super) fn exact_edges(&self, run: RunId) -> Option<u32> {
        (!self.has_subroutines && !self[run].is_handler).then_some(self[run].edges)
    }

    fn mark_boundaries(
        &mut self,
        instructions: &[Instruction<'a>],
        code: JvmCode<'a>,
    ) -> Result<()> {
        let mut is_boundary = true;
        for &Instruction { position, bytecode } in instructions {
            self.marks[position.0 as usize] =
                if is_boundary { Mark::Boundary } else { Mark::Instruction };
            is_boundary = bytecode.transfers_control();
        }
        self.marks[code.bytes.len()] = Mark::Boundary;
        for &Instruction { position, bytecode } in instructions {
            if bytecode.transfers_control() {
                self.has_subroutines |= matches!(bytecode, Bytecode::Jsr(_));
                let marked =
                    bytecode.targets().try_for_each(|target| self.mark(target.0, "a jump"));
                marked.map_err(|cause| cause.at(position))?;
            }
        }
        for row in code.handlers() {
            let row = row.map_err(|error| Rejection::from(error).malformed())?;
            for offset in [row.start, row.end, row.handler] {
                self.mark(offset.into(), "the exception table").map_err(Rejection::malformed)?;
            }
        }
        Ok(())
    }

    fn mark(&mut self, offset: u32, user: &str) -> Result<()> {
        match &mut self.marks[offset as usize] {
            Mark::Operand => {
                reject!("{user} names offset {offset}, which is inside an instruction")
            }
            mark => *mark = Mark::Boundary,
        }
        Ok(())
    }

    fn cut(&mut self, mut rest: &'a [Instruction<'a>], code_end: Position) {
        while let [first, others @ ..] = rest {
            let is_inside =
                |next: &&Instruction<'_>| self.marks[next.position.0 as usize] == Mark::Instruction;
            let instructions;
            (instructions, rest) = rest.split_at(1 + others.iter().take_while(is_inside).count());
            self.marks[first.position.0 as usize] = Mark::Run(RunId(self.runs.len() as u16));
            self.runs.push(Run {
                instructions,
                end: rest.first().map_or(code_end, |next| next.position),
                handlers: ArenaVec::new_in(self.runs.bump()),
                is_handler: false,
                edges: 0,
            });
        }
    }

    fn count_edges(&mut self) {
        self.runs[0].edges = 1;
        for index in 0..self.runs.len() {
            let (last, end) = (self.runs[index].last().bytecode, self.runs[index].end);
            for target in last.targets().chain(last.falls_through().then_some(end)) {
                if let Some(run) = self.run_at(target) {
                    self.runs[run.index()].edges += 1;
                }
            }
        }
    }
}

impl RunId {
    pub(super) const FIRST: Self = Self(0);

    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

impl<'a> Index<RunId> for Outline<'a> {
    type Output = Run<'a>;

    fn index(&self, run: RunId) -> &Run<'a> {
        &self.runs[run.index()]
    }
}
