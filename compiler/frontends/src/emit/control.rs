//! Blocks, jumps and returns.

use oatmill_ir::{Block, Case, Condition, Constant, Op, Position, Terminator, Value};
use oatmill_model::ClassName;

use super::Emitter;

impl<'a> Emitter<'a> {
    /// A block for the bytecode at `position`. It gets a suspend check if an edge leads to it from
    /// that position or a later one, as some edge of every cycle must.
    pub(crate) fn label(&mut self, position: Position) -> Block {
        let block = self.block();
        self.unpolled[block] = Some(position);
        block
    }

    /// A block for part of one bytecode instruction.
    pub(crate) fn block(&mut self) -> Block {
        let block = self.function.add_block();
        // It takes its place in the order when it is begun.
        self.function.order.pop();
        self.unpolled.push(None);
        block
    }

    /// Starts to fill a block. Each that is jumped to must be begun once, after the last has ended.
    pub(crate) fn begin(&mut self, block: Block) {
        self.function.order.push(block);
        self.resume(block);
    }

    /// Goes back to a block that was begun. If it has ended, nothing that throws may be added.
    pub(crate) fn resume(&mut self, block: Block) {
        self.block = block;
        self.last = None;
    }

    /// The block being filled.
    pub(crate) fn current_block(&self) -> Block {
        self.block
    }

    /// Ends the block with a jump. To fall into a label, call this before moving [`Self::at`] it.
    pub(crate) fn goto(&mut self, target: Block) {
        self.poll_if_backward(target);
        self.end(Terminator::Goto(target.into()));
    }

    /// Ends the block with a comparison of two values.
    pub(crate) fn branch(
        &mut self,
        condition: Condition,
        args: [Value; 2],
        if_true: Block,
        if_false: Block,
    ) {
        self.poll_if_backward(if_true);
        self.poll_if_backward(if_false);
        let (if_true, if_false) = (if_true.into(), if_false.into());
        self.end(Terminator::Branch { condition, args, if_true, if_false });
    }

    /// Ends the block with a comparison of a value and zero or null.
    pub(crate) fn branch_on_zero(
        &mut self,
        condition: Condition,
        value: Value,
        if_true: Block,
        if_false: Block,
    ) {
        let zero = self.constant(Constant::zero(self.kind(value)));
        self.branch(condition, [value, zero], if_true, if_false);
    }

    /// Ends the block with a switch, whose keys must ascend.
    pub(crate) fn switch(&mut self, value: Value, cases: &'a [Case<'a>], default: Block) {
        let terminator = Terminator::Switch { value, cases, default: default.into() };
        terminator.successors().for_each(|target| self.poll_if_backward(target));
        self.end(terminator);
    }

    /// Ends the block by leaving the method. The value is narrowed to the declared type.
    pub(crate) fn return_(&mut self, value: Option<Value>) {
        let declared = self.function.method.ty.result();
        let value = value.zip(declared).map(|(value, ty)| self.narrow(ty.storage(), value));
        if self.publishes_final_fields {
            self.effect(Op::PublishFence, &[]);
        }
        if self.function.method.class == ClassName::OBJECT && self.function.method.name == "<init>"
        {
            self.effect(Op::MarkConstructed, &[self.function[Block::ENTRY].params[0]]);
        }
        self.unlock_method();
        self.end(Terminator::Return(value));
    }

    pub(super) fn end(&mut self, terminator: Terminator<'a>) {
        self.function[self.block].terminator = terminator;
        self.last = None;
    }

    fn poll_if_backward(&mut self, target: Block) {
        let source = self.position;
        if let Some(position) = self.unpolled[target].take_if(|&mut head| Some(head) <= source) {
            let check = self.function.add_inst(Op::SuspendCheck, &[], None, position);
            self.function[target].insts.insert(0, check);
        }
    }
}
