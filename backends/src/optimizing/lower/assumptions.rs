//! The test of a fact, and the way to the interpreter if it fails.

use cranelift_codegen::ir::{self as clif, InstBuilder};
use oatmill_ir::{Assumption, Constant, FactTest, Value};
use oatmill_model::{Helper, Kind, Slot, Storage};

use super::Lowering;
use super::calls::Given;
use super::control::Test;
use crate::abi::{Argument, HelperCall, Sequences};
use crate::emitter::{Place, WORD, clif_type};

/// Each argument of a frame state is passed in a word of this size.
const WORD_SIZE: u32 = size_of::<u64>() as u32;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn assume(&mut self, &Assumption { fact, state }: &Assumption<'a>, args: &[Value]) {
        let holds = match fact.test() {
            // The runtime leaves the slot empty unless the class is the same.
            FactTest::Admitted(name) => self.emit.slot_value(Slot::Class { name, referrer: None }),
            FactTest::Valid => self.emit.slot_value(Slot::Validity),
            FactTest::Fails => self.emit.constant(Constant::Int(0)),
            FactTest::Chance => {
                let call = HelperCall { helper: Helper::Chance, args: &[] };
                self.call_helper(call, Some(Storage::Int)).expect("it has an answer")
            }
        };
        let (exit, next) = (self.emit.add_block(true), self.add_block());
        self.branch(Test::zero(holds), exit.into(), next.into());

        self.emit.switch_to(exit);
        let area = self.state_area(args.len());
        let words = self.emit.ins().stack_addr(WORD, area, 0);
        for (&arg, index) in args.iter().zip(0..) {
            let value = self.values.peek(&mut self.emit, arg);
            let storage = self.function.kind(arg).into();
            self.emit.store(storage, value, Place::at(words, index * WORD_SIZE));
        }
        let [state, length] = self.literals.frame_state(state);
        let words = Argument::Value(Given::Value(words));
        let args = self.function.arena.alloc([state, length, words]);
        let kind = self.function.method.ty.result().map(|result| result.kind());
        let result = self.call_helper_for(HelperCall { helper: Helper::Deoptimize, args }, kind);
        let way_out = self.way_out(kind);
        self.emit.ins().jump(way_out, result.map(clif::BlockArg::Value).as_slice());
        self.emit.switch_to(next);
    }

    /// The one block from which every frame that has been deoptimised returns. An epilogue for each
    /// would be a third of its code.
    fn way_out(&mut self, kind: Option<Kind>) -> clif::Block {
        *self.way_out.get_or_insert_with(|| {
            let (current, block) = (self.emit.current_block(), self.emit.add_block(true));
            let result =
                kind.map(|kind| self.emit.dfg().append_block_param(block, clif_type(kind)));
            self.emit.switch_to(block);
            self.emit.ins().return_(result.as_slice());
            self.emit.switch_to(current);
            block
        })
    }

    /// The one stack slot that all of the function's states share, with room for so many words.
    fn state_area(&mut self, words: usize) -> clif::StackSlot {
        let function = &mut *self.emit.cursor.func;
        let area = *self.state_area.get_or_insert_with(|| {
            let (kind, alignment) = (clif::StackSlotKind::ExplicitSlot, WORD_SIZE.trailing_zeros());
            function.create_sized_stack_slot(clif::StackSlotData::new(kind, 0, alignment as u8))
        });
        let size = &mut function.sized_stack_slots[area].size;
        *size = (*size).max(words as u32 * WORD_SIZE);
        area
    }
}
