//! The baseline tier's one optimisation: drops the checks that earlier code of the same trace has
//! made or rules out, and branches on the operands of a three-way comparison.

use oatmill_ir::analysis::Traces;
use oatmill_ir::{
    ArenaVec, Block, Condition, Constant, Function, Inst, Instruction, Op, Program, Table,
    Terminator, Value,
};
use oatmill_model::ClassName;
use oatmill_timings::Counter;

use crate::remark;
use crate::remarks::{done, the};
use crate::shared::arithmetic;

static CHECKS_REMOVED: Counter = done("checks_removed");
static COMPARES_FUSED: Counter = done("compares_fused");

/// So many of a trace's classes are remembered to be initialised.
const MAX_INITIALIZED: usize = 8;

/// What is known of a register.
#[derive(Clone, Copy, Default, PartialEq)]
enum Knowledge {
    #[default]
    Unknown,
    Int(i32),
    Null,
    /// Neither zero nor null.
    Nonzero,
    String,
    /// An array that the trace has made.
    Array {
        length: Option<i32>,
        holds: Holds,
    },
}

/// What an array is known to be able to hold, besides null.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Anything,
    Strings,
    Unknown,
}

impl Knowledge {
    fn is_nonzero(self) -> bool {
        !matches!(self, Self::Unknown | Self::Null | Self::Int(0))
    }
}

/// Optimises along each trace of a function over registers.
pub(crate) fn run<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    let traces = Traces::new(function);
    let mut pass = Pass {
        values: function.per_value((0, Knowledge::Unknown)),
        trace: 0,
        initialized: ArenaVec::new_in(function.arena),
        has_lost_edge: false,
    };
    let this = unassigned_this(function);
    for trace in traces.iter() {
        pass.trace += 1;
        pass.initialized.clear();
        this.inspect(|&this| pass.learn(this, Knowledge::Nonzero));
        for (index, &block) in trace.iter().enumerate() {
            pass.visit(function, block);
            fuse_comparison(function, block);
            pass.follow(&function[block].terminator, trace.get(index + 1));
        }
    }
    if pass.has_lost_edge {
        function.sweep();
    }
}

fn unassigned_this(function: &Function<'_>) -> Option<Value> {
    let this = function[Block::ENTRY].params.first().copied().filter(|_| !function.is_static)?;
    let mut instructions = function.order.iter().flat_map(|&block| function.instructions(block));
    instructions.all(|instruction| instruction.result != Some(this)).then_some(this)
}

struct Pass<'a> {
    /// Each with the number of the trace in which it holds.
    values: Table<'a, Value, (u32, Knowledge)>,
    trace: u32,
    initialized: ArenaVec<'a, ClassName<'a>>,
    has_lost_edge: bool,
}

impl<'a> Pass<'a> {
    fn knowledge(&self, value: Value) -> Knowledge {
        let (trace, knowledge) = self.values[value];
        if trace == self.trace { knowledge } else { Knowledge::Unknown }
    }

    fn learn(&mut self, value: Value, knowledge: Knowledge) {
        self.values[value] = (self.trace, knowledge);
    }

    fn visit(&mut self, function: &mut Function<'a>, block: Block) {
        let mut kept = 0;
        for place in 0..function[block].insts.len() {
            let inst = function[block].insts[place];
            if self.is_needless(&function[inst]) {
                let Instruction { op, position, .. } = function[inst];
                remark!(
                    CHECKS_REMOVED,
                    position,
                    "{} goes: the code before it rules it out",
                    the(op)
                );
                self.drop_handler(&mut function[block].terminator, inst);
                continue;
            }
            function[block].insts[kept] = inst;
            kept += 1;
            if let Some(result) = function[inst].result {
                let knowledge = self.of_result(&function[inst]);
                // The access after a bounds check still uses the array, as resumable code must.
                let next = function[block].insts.get(place + 1).map(|&next| function[next].op);
                if let (Op::ArrayLength, Knowledge::Int(length)) = (function[inst].op, knowledge)
                    && (!function.is_resumable || next == Some(Op::BoundsCheck))
                {
                    (function[inst].op, function[inst].args) =
                        (Op::Const(Constant::Int(length)), &[]);
                }
                self.learn(result, knowledge);
            }
        }
        function[block].insts.truncate(kept);
    }

    fn drop_handler(&mut self, terminator: &mut Terminator<'a>, inst: Inst) {
        self.has_lost_edge |= crate::shared::take_handler(terminator, inst).is_some();
    }

    /// If it is a check that stays, notes what that proves.
    fn is_needless(&mut self, &Instruction { op, args, .. }: &Instruction<'a>) -> bool {
        match op {
            Op::NullCheck | Op::ZeroCheck => {
                let is_known = self.knowledge(args[0]).is_nonzero();
                if !is_known {
                    self.learn(args[0], Knowledge::Nonzero);
                }
                is_known
            }
            Op::MethodCheck(_) => self.knowledge(args[0]).is_nonzero(),
            Op::BoundsCheck => matches!(
                (self.knowledge(args[0]), self.knowledge(args[1])),
                (Knowledge::Int(index), Knowledge::Int(length)) if (0..length).contains(&index)
            ),
            Op::StoreCheck => matches!(
                (self.knowledge(args[0]), self.knowledge(args[1])),
                (_, Knowledge::Null)
                    | (Knowledge::Array { holds: Holds::Anything, .. }, _)
                    | (Knowledge::Array { holds: Holds::Strings, .. }, Knowledge::String)
            ),
            Op::InitCheck(class) => {
                let is_known = self.initialized.contains(&class.name);
                if !is_known && self.initialized.len() < MAX_INITIALIZED {
                    self.initialized.push(class.name);
                }
                is_known
            }
            _ => false,
        }
    }

    fn of_result(&self, &Instruction { op, args, .. }: &Instruction<'a>) -> Knowledge {
        match op {
            Op::Const(Constant::Int(number)) => Knowledge::Int(number),
            Op::Const(Constant::Null) => Knowledge::Null,
            Op::Const(Constant::Long(number)) if number != 0 => Knowledge::Nonzero,
            Op::Move => self.knowledge(args[0]),
            Op::String(_) => Knowledge::String,
            Op::New(_) | Op::NewMultiArray(_) | Op::Mirror(_) | Op::Catch => Knowledge::Nonzero,
            Op::NewArray(class) => Knowledge::Array {
                length: if let Knowledge::Int(length) = self.knowledge(args[0]) {
                    Some(length)
                } else {
                    None
                },
                holds: match class.name.bytes() {
                    b"[Ljava/lang/Object;" => Holds::Anything,
                    b"[Ljava/lang/String;" => Holds::Strings,
                    _ => Holds::Unknown,
                },
            },
            Op::ArrayLength => match self.knowledge(args[0]) {
                Knowledge::Array { length: Some(length), .. } => Knowledge::Int(length),
                _ => Knowledge::Unknown,
            },
            _ => Knowledge::Unknown,
        }
    }

    /// Notes what a test against null proves on the way to the next block of the trace.
    fn follow(&mut self, terminator: &Terminator<'a>, next: Option<&Block>) {
        if let Terminator::Branch { condition, args: [tested, other], if_true, .. } = *terminator
            && self.knowledge(other) == Knowledge::Null
            && self.knowledge(tested) == Knowledge::Unknown
            && next.is_some_and(|&next| (next == if_true.target) == (condition == Condition::NE))
        {
            self.learn(tested, Knowledge::Nonzero);
        }
    }
}

/// The front ends give a `Compare`, a constant, and a branch on the two.
fn fuse_comparison(function: &mut Function<'_>, block: Block) {
    let (&[.., first, second], Terminator::Branch { condition, args, if_true, if_false }) =
        (&function[block].insts[..], function[block].terminator)
    else {
        return;
    };
    let [compare, constant] = [function[first], function[second]];
    if let (Op::Compare(bias), &[left, right], Op::Const(Constant::Int(number))) =
        (compare.op, compare.args, constant.op)
        && [compare.result, constant.result] == args.map(Some)
        && args[0] != args[1]
        && let Some(condition) = arithmetic::fused(condition, bias, number, function.kind(left))
    {
        remark!(COMPARES_FUSED, compare.position, "the comparison becomes part of its branch");
        let args = [left, right];
        function[block].terminator = Terminator::Branch { condition, args, if_true, if_false };
    }
}
