//! Follows the calls that the running program can foresee, such as those through method handles.

use oatmill_ir::{
    ArenaVec, Block, Edge, Inst, Instruction, Linkage, Literal, Op, Readiness, Value,
};
use oatmill_model::Kind;
use oatmill_timings::Counter;

use super::Inliner;
use crate::remark;
use crate::remarks::{done, the};
use crate::{devirtualize, shared};

static CALLS_LINKED: Counter = done("calls_linked");

/// How many loads may lie between a literal and a value that is to count as one.
const MAX_CHAIN: usize = 6;

impl<'a> Inliner<'_, 'a> {
    /// What `ConstantProp` will make of a value, as far as a chain of loads leads to it.
    pub(super) fn literal(&mut self, value: Value) -> Option<Literal<'a>> {
        let depth = if self.program.is_speculative() { MAX_CHAIN } else { 0 };
        self.literal_within(value, depth)
    }

    fn literal_within(&mut self, value: Value, depth: usize) -> Option<Literal<'a>> {
        let origin = self.function[self.origins.of(self.aliases.resolve(value))?];
        let Some(depth) = depth.checked_sub(1) else { return Literal::of(origin.op) };
        let may_fold = matches!(origin.op, Op::Get(_) | Op::ArrayLoad(_) | Op::ArrayLength);
        let args = origin.args.iter().take(if may_fold { 2 } else { 0 });
        let mut known = ArenaVec::new_in(self.function.arena);
        for &arg in args {
            known.push((arg, self.literal_within(arg, depth)?));
        }
        let literal = |arg| Some(known.iter().find(|it| it.0 == arg)?.1);
        shared::evaluate(self.function, self.program, &origin, literal)
    }

    /// Makes a call into its result, or into a call of the method that it leads to. Returns the block
    /// that is to take the instruction, whose exceptions go to `handler`.
    pub(super) fn link(
        &mut self,
        mut block: Block,
        inst: Inst,
        handler: Option<Edge<'a>>,
    ) -> Block {
        let (arena, call) = (self.function.arena, self.function[inst]);
        let is_apt = match call.op {
            Op::Call(method, _) => method.binding.is_some() && !devirtualize::is_dispatched(method),
            op => matches!(op, Op::CallDynamic(_)),
        };
        let Some(state) = self.state.filter(|_| is_apt && self.program.is_speculative()) else {
            return block;
        };
        let literals = ArenaVec::from_iter_in(call.args.iter().map(|&it| self.literal(it)), arena);
        let Some(linkage) = self.program.link(self.function, &call, &literals) else {
            return block;
        };
        remark!(CALLS_LINKED, call.position, "{} is known from the running program", the(call.op));

        let checkpoint = self.function[block].insts.pop().expect("the state is from there");
        let (op, args) = match linkage {
            Linkage::Returns(literal, fact) => {
                if let Some(fact) = fact {
                    self.program.rest_on(fact);
                    let test = state.assume(self.function, fact, call.position);
                    self.function[block].insts.push(test);
                }
                (call.result.map_or(Op::Nop, |_| literal.op()), &[][..])
            }
            Linkage::Allocates(class) if call.result.is_some() => {
                (Op::NewArray(class), &call.args[call.args.len() - 1..])
            }
            Linkage::Allocates(_) => (Op::Nop, &[][..]),
            Linkage::ReturnsFirst => {
                call.result.inspect(|&result| self.aliases.replace(result, call.args[0]));
                self.function.remove(inst);
                return block;
            }
            Linkage::Appends(method, last) => {
                let last = last.map(|literal| {
                    let value = self.function.add_value(Kind::Ref);
                    let inst =
                        self.function.append(block, literal.op(), &[], Some(value), call.position);
                    self.origins.add(self.function, inst);
                    value
                });
                (Op::Call(method, Readiness::Ready), shared::extended(arena, call.args, last))
            }
            Linkage::DropsLast(method) => {
                if method.kind.has_receiver() {
                    let check =
                        self.function.add_inst(Op::NullCheck, &call.args[..1], None, call.position);
                    block = self.emit(block, check, handler);
                }
                (Op::Call(method, Readiness::Ready), &call.args[..call.args.len() - 1])
            }
        };
        self.function[inst] = Instruction { op, args, ..call };
        self.function[block].insts.extend(matches!(op, Op::Call(..)).then_some(checkpoint));
        block
    }
}
