//! Checks that a function is well formed. With `--verify-ir` it runs after every stage, which pins
//! damage on the stage that did it.
//!
//! Of the graph ([`structure`]):
//! - The entry comes first, takes the method's parameters, and is no edge's target.
//! - Each block is listed once and can be reached. Each instruction is held once, and is no `Nop`.
//! - A `Try` names its block's last instruction, which can throw.
//! - A block starts with `Catch` if handler edges lead to it, and then no other edge does. A
//!   `Catch` stands nowhere else.
//! - Switch keys ascend.
//! - Before SSA only the entry has parameters. In SSA there is no `Move`.
//!
//! Of kinds ([`kinds`]):
//! - Every operation and terminator has the right number and kinds of arguments and result.
//! - Conditions and other operands suit the operation and its arguments.
//! - An edge brings one value of the right kind for each parameter of its target.
//!
//! Of values ([`flow`]):
//! - Before SSA a register is assigned on every path to each use.
//! - In SSA a value has one definition, which dominates its uses.
//! - Either way, the result of a `Try` is not assigned along its handler edge.
//!
//! It does not check that the guards of an operation come before it, that each cycle can be
//! suspended, that monitors pair up, or that bindings are true.

mod flow;
mod kinds;
mod structure;

use crate::analysis::Cfg;
use crate::text::Printer;
use crate::{Block, Function, Inst, Value};

/// The first thing found wrong with a function. It numbers values and blocks as the text form does.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct VerifyError {
    place: String,
    problem: String,
}

/// Checks everything that the module lists.
pub fn verify(function: &Function<'_>) -> Result<(), VerifyError> {
    let verifier = Verifier { function, cfg: Cfg::new(function) };
    verifier.check_structure()?;
    verifier.check_kinds()?;
    verifier.check_flow()
}

type Checked = Result<(), VerifyError>;

/// A line of the text form.
#[derive(Clone, Copy)]
enum Place {
    Label(Block),
    Inst(Block, Inst),
    End(Block),
}

struct Verifier<'f, 'a> {
    function: &'f Function<'a>,
    cfg: Cfg<'a>,
}

impl Verifier<'_, '_> {
    fn require(&self, holds: bool, place: Place, problem: &str) -> Checked {
        if holds { Ok(()) } else { Err(self.error(place, problem)) }
    }

    #[cold]
    fn error(&self, place: Place, problem: impl Into<String>) -> VerifyError {
        let printer = Printer::new(self.function);
        let place = match place {
            Place::Label(block) => printer.block(block).to_string(),
            Place::Inst(block, inst) => {
                format!("{}, `{}`", printer.block(block), printer.instruction(&self.function[inst]))
            }
            Place::End(block) => {
                let terminator = printer.terminator(&self.function[block].terminator);
                format!("{}, `{terminator}`", printer.block(block))
            }
        };
        VerifyError { place, problem: problem.into() }
    }

    #[cold]
    fn value_error(&self, place: Place, value: Value, problem: &str) -> VerifyError {
        self.error(place, format!("{} {problem}", Printer::new(self.function).value(value)))
    }
}
