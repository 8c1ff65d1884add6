//! The test of a fact, and the way to the interpreter if it fails.
//!
//! That way is hardly ever taken, so it is made to be small. It stores only the values that the
//! frame has nowhere else, and then joins the others that have the same frames.

use std::collections::BTreeMap;

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use oatmill_ir::{
    ArenaVec, Assumption, Constant, FactTest, FrameState, Location, PackedStates, Source, Value,
};
use oatmill_model::{Helper, Kind, Slot, Storage};

use super::calls::Given;
use super::control::Test;
use super::origins::Origin;
use super::{Context, Lowering};
use crate::Part;
use crate::abi::{Argument, HelperCall, Sequences};
use crate::emitter::{Place, WORD, clif_type};
use crate::late::Lasting;

/// Each stored argument of a frame state has a word of this size.
const WORD_SIZE: u32 = size_of::<u64>() as u32;

/// What the failed tests of one function share.
#[derive(Default)]
pub(super) struct Exits<'a> {
    states: PackedStates<'a>,
    /// The one stack slot that all states store to.
    words: Option<clif::StackSlot>,
    /// A block that takes a state's index and calls the runtime, which learns from the call's site
    /// whose frames they are. So each inlined call has its own, by the position of its start.
    calls: BTreeMap<u32, (clif::Block, Origin)>,
}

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
        self.deoptimize(state, args);
        self.emit.switch_to(next);
    }

    /// Ends the current block with the way to the interpreter.
    pub(super) fn deoptimize(&mut self, state: FrameState<'a>, args: &[Value]) {
        let (mut args, mut stored) = (args.iter(), ArenaVec::new_in(self.function.arena));
        let mut locate = |source| match source {
            Source::Object(index) => Location::Object(index),
            Source::Argument => {
                let value = *args.next().expect("one for each");
                match self.values.lasting(value) {
                    Some(Lasting::Constant(constant)) => Location::Constant(constant.bits()),
                    Some(Lasting::Root(index)) => Location::Root(index),
                    None => {
                        stored.push(value);
                        Location::Word
                    }
                }
            }
        };
        let items = state.0.iter().map(|item| item.map(&mut locate)).collect();
        self.store_words(&stored);
        let index = self.exits.states.push(items);
        let (index, call) = (self.emit.constant(Constant::Int(index as i32)), self.exit_call());
        self.emit.ins().jump(call, &[BlockArg::Value(index)]);
    }

    fn store_words(&mut self, values: &[Value]) {
        if values.is_empty() {
            return;
        }
        let slot = *self.exits.words.get_or_insert_with(|| self.emit.add_stack_slot(0, WORD_SIZE));
        let size = &mut self.emit.cursor.func.sized_stack_slots[slot].size;
        *size = (*size).max(values.len() as u32 * WORD_SIZE);
        let words = self.emit.ins().stack_addr(WORD, slot, 0);
        for (&value, index) in values.iter().zip(0_u32..) {
            let lowered = self.values.get(&mut self.emit, value);
            self.emit.store(
                self.function.kind(value).into(),
                lowered,
                Place::at(words, index * WORD_SIZE),
            );
        }
    }

    fn exit_call(&mut self) -> clif::Block {
        let origin = self.at.origin;
        let start = origin.position.0 - self.function.locate(origin.position).1;
        let make = || (self.emit.add_block(true), origin);
        self.exits.calls.entry(start).or_insert_with(make).0
    }

    /// Emits the calls of the runtime, which all return from one block.
    pub(super) fn emit_exits(&mut self) {
        if self.exits.calls.is_empty() {
            return;
        }
        let states = self.literals.frame_states(&self.exits.states);
        let kind = self.function.method.ty.result().map(|result| result.kind());
        self.at = Context { is_cold: true, ..Context::default() };
        if self.way_out.is_none() && self.exits.calls.len() > 1 {
            self.add_way_out();
        }
        for (block, origin) in std::mem::take(&mut self.exits.calls).into_values() {
            self.at.origin = origin;
            origin.inst.into_iter().for_each(|inst| self.note_part(Part::Inst(inst)));
            self.emit.switch_to(block);
            let index = self.emit.dfg().append_block_param(block, clif_type(Kind::Int));
            let words = match self.exits.words {
                Some(slot) => Given::Value(self.emit.ins().stack_addr(WORD, slot, 0)),
                None => Given::Lasting(Lasting::Constant(Constant::Long(0))),
            };
            let [index, words] = [Given::Value(index), words].map(Argument::Value);
            let args = self.function.arena.alloc([index, states, words]);
            let result =
                self.call_helper_for(HelperCall { helper: Helper::Deoptimize, args }, kind);
            self.return_(result);
        }
    }
}
