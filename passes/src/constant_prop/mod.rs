//! Finds the values that are the same on every run, and folds all that they decide.

mod lattice;
mod solver;

use oatmill_ir::{
    BinaryOp, Block, Constant, Function, Inst, Instruction, Literal, Op, Position, Program,
    Terminator, Value,
};
use oatmill_model::{Helper, Kind};
use oatmill_timings::Counter;

use self::lattice::{Estimates, Verdict};
use self::solver::Solution;
use crate::remark;
use crate::remarks::{done, end_of, the};
use crate::shared::{self, Aliases, phis};

static VALUES_FOLDED: Counter = done("values_folded");
static CHECKS_REMOVED: Counter = done("checks_removed");
static BRANCHES_FOLDED: Counter = done("branches_folded");
static PATHS_CUT: Counter = done("paths_cut");

/// Folds arithmetic, branches, checks and type tests. What this leaves unused is for `BBOpt` to drop.
pub(crate) fn run<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    let solution = Solution::new(function, program);
    let mut aliases = Aliases::new(function);
    for block in shared::blocks(function) {
        let Some(progress) = solution.progress[block] else { continue };
        for inst in shared::instructions_of(function, block).take(progress as usize) {
            fold_instruction(function, &solution.estimates, &mut aliases, inst);
        }
        if (progress as usize) < function[block].insts.len() {
            end_at_failure(function, block, progress as usize);
        } else if let Some(edge) = solution.taken_edge(function, block) {
            if !function[block].terminator.args().is_empty() {
                remark!(BRANCHES_FOLDED, end_of(function, block), "the branch always goes one way");
            }
            function[block].terminator = Terminator::Goto(edge);
        }
        fold_phis(function, &solution.estimates, &mut aliases, block);
    }
    function.sweep();
    aliases.apply(function);
    phis::simplify(function);
}

fn fold_instruction<'a>(
    function: &mut Function<'a>,
    estimates: &Estimates<'a>,
    aliases: &mut Aliases<'a>,
    inst: Inst,
) {
    let instruction @ Instruction { op, position, .. } = function[inst];
    let Some(result) = instruction.result else {
        if estimates.verdict(&instruction) == Verdict::Passes {
            remark!(CHECKS_REMOVED, position, "{} goes: it always passes", the(op));
            function.remove(inst);
        }
        return;
    };
    if let Some(literal) = estimates[result].literal() {
        if Literal::of(op).is_none() {
            remark!(VALUES_FOLDED, position, "{} yields a constant", the(op));
        }
        function[inst] = Instruction { op: literal.op(), args: &[], ..instruction };
        return;
    }
    match identity(function, estimates, &instruction) {
        Some(Identity::Copies(operand)) => {
            remark!(VALUES_FOLDED, position, "{} goes: it yields its operand", the(op));
            aliases.replace(result, operand);
            function.remove(inst);
        }
        Some(Identity::Negates(operand)) => {
            remark!(VALUES_FOLDED, position, "{} only negates its operand", the(op));
            let args = function.arena.alloc([operand]);
            function[inst] = Instruction { op: Op::Negate, args, ..instruction };
        }
        Some(Identity::Squares(operand)) => {
            remark!(VALUES_FOLDED, position, "{} only squares its operand", the(op));
            let args = function.arena.alloc([operand; 2]);
            function[inst] = Instruction { op: Op::Binary(BinaryOp::Mul), args, ..instruction };
        }
        None => {}
    }
}

/// All that an operation does to one of its operands.
enum Identity {
    Copies(Value),
    Negates(Value),
    Squares(Value),
}

/// Floats have few: zeros have signs, and arithmetic changes a signalling NaN.
fn identity(
    function: &Function<'_>,
    estimates: &Estimates<'_>,
    instruction: &Instruction<'_>,
) -> Option<Identity> {
    use BinaryOp::{Add, And, Div, Mul, Or, Sub, Xor};
    use Identity::{Copies, Negates};
    match (instruction.op, instruction.args) {
        (Op::Select(condition), &[left, right, if_true, if_false]) => {
            let holds = estimates.decide(function, condition, [left, right]);
            let holds = holds.or((if_true == if_false).then_some(true))?;
            Some(Copies(if holds { if_true } else { if_false }))
        }
        (Op::Leaf(Helper::Pow), &[base, exponent]) => {
            let is_two = estimates.constant(exponent)? == Constant::Double(2_f64.to_bits());
            is_two.then_some(Identity::Squares(base))
        }
        (Op::Narrow(_), &[operand]) => estimates[operand].is_flag().then_some(Copies(operand)),
        (Op::Binary(op), &[left, count]) if op.is_shift() => {
            let width = if function.kind(left) == Kind::Long { 64 } else { 32 };
            (estimates.integer(count)? % width == 0).then_some(Copies(left))
        }
        (Op::Binary(op), &[left, right]) => {
            match (op, estimates.integer(left), estimates.integer(right)) {
                (Add | Sub | Or | Xor, _, Some(0))
                | (Mul | Div, _, Some(1))
                | (And, _, Some(-1)) => Some(Copies(left)),
                (Add | Or | Xor, Some(0), _) | (Mul, Some(1), _) | (And, Some(-1), _) => {
                    Some(Copies(right))
                }
                (Mul | Div, _, Some(-1)) => Some(Negates(left)),
                (Sub, Some(0), _) | (Mul, Some(-1), _) => Some(Negates(right)),
                (And | Or, ..) if left == right => Some(Copies(left)),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Cuts off what follows the instruction at `index`, which always throws.
fn end_at_failure(function: &mut Function<'_>, block: Block, index: usize) {
    let Instruction { op, position, .. } = function[function[block].insts[index]];
    remark!(PATHS_CUT, position, "{} always throws, so what follows it goes", the(op));
    function[block].insts.truncate(index + 1);
    function[block].terminator = match function[block].terminator {
        Terminator::Try { inst, handler, .. } if inst == function[block].insts[index] => {
            Terminator::Try { inst, normal: function.add_block().into(), handler }
        }
        _ => Terminator::Unreachable,
    };
}

/// Replaces each constant phi with its literal at the top of its block.
fn fold_phis<'a>(
    function: &mut Function<'a>,
    estimates: &Estimates<'a>,
    aliases: &mut Aliases<'a>,
    block: Block,
) {
    let is_handler = shared::is_handler(function, block);
    let count = function[block].insts.len();
    for index in 0..function[block].params.len() {
        let phi = function[block].params[index];
        if let Some(literal) = estimates[phi].literal() {
            let value = function.add_value(function.kind(phi));
            function.append(block, literal.op(), &[], Some(value), Position::default());
            aliases.replace(phi, value);
        }
    }
    let added = function[block].insts.len() - count;
    function[block].insts[usize::from(is_handler)..].rotate_right(added);
}
