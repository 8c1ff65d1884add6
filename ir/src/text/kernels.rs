//! Reads and writes the operand of `vector`.

use std::fmt::{self, Display, Formatter};

use oatmill_model::Kind;

use super::printer::commas;
use super::scanner::{Parsed, Scanner};
use crate::{Arena, ArenaVec, BinaryOp, Kernel, Step};

impl Scanner<'_> {
    pub(super) fn kernel<'a>(&mut self, arena: &'a Arena) -> Parsed<Kernel<'a>> {
        let (width, mut steps) = (self.number()?, ArenaVec::new_in(arena));
        self.expect("[")?;
        self.list("]", |line| line.step().map(|step| steps.push(step)))?;
        Ok(Kernel { width, steps: steps.into_bump_slice() })
    }

    fn step(&mut self) -> Parsed<Step> {
        let op =
            |line: &mut Self| line.one_of("a step such as `add`", &BinaryOp::ALL, BinaryOp::name);
        Ok(if self.eat("splat") {
            Step::Splat(self.storage()?.kind())
        } else if self.eat("load") {
            Step::Load(self.storage()?)
        } else if self.eat("store") {
            Step::Store(self.number()?)
        } else if self.eat("neg") {
            Step::Negate(self.number()?)
        } else if self.eat("reduce") {
            Step::Reduce(op(self)?, self.number()?)
        } else {
            match op(self)? {
                op if op.is_shift() => Step::Shift(op, self.number()?),
                op => Step::Binary(op, self.number()?, self.number()?),
            }
        })
    }
}

impl Display for Kernel<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} [{}]", self.width, commas(self.steps.iter()))
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Splat(kind) => write!(f, "splat {}", Kind::name(kind)),
            Self::Load(storage) => write!(f, "load {}", storage.name()),
            Self::Store(value) => write!(f, "store {value}"),
            Self::Binary(op, left, right) => write!(f, "{} {left} {right}", op.name()),
            Self::Shift(op, value) => write!(f, "{} {value}", op.name()),
            Self::Negate(value) => write!(f, "neg {value}"),
            Self::Reduce(op, value) => write!(f, "reduce {} {value}", op.name()),
        }
    }
}
