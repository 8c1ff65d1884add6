//! The test of a fact, and the way to the interpreter if it fails.
//!
//! That way is hardly ever taken, so it is made to be small. It stores only the values that the
//! frame has nowhere else, and then joins the others that have the same frames.

use std::collections::BTreeMap;
use std::mem::offset_of;

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use oatmill_ir::{
    Assumption, Constant, FactTest, FrameState, Location, PackedStates, Source, Value,
};
use oatmill_model::layout::SlotRecord;
use oatmill_model::{Helper, Kind, Slot, Storage};
use oatmill_oat::RelocationTarget;

use super::calls::Given;
use super::control::Test;
use super::origins::Origin;
use super::{Context, Lowering};
use crate::Part;
use crate::abi::{Argument, HelperCall, Sequences};
use crate::emitter::{Place, WORD, clif_type};

/// Each stored argument of a frame state has a word of this size.
const WORD_SIZE: u32 = size_of::<u64>() as u32;

/// What the failed tests of one function share.
#[derive(Default)]
pub(super) struct Exits<'a> {
    states: PackedStates<'a>,
    words: Option<clif::StackSlot>,
    /// A block that takes a state's index and calls the runtime, which learns from the call's site
    /// whose frames they are. So each inlined call has its own, by the position of its start.
    calls: BTreeMap<u32, (clif::Block, Origin)>,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn assume(&mut self, &Assumption { fact, state }: &Assumption<'a>, args: &[Value]) {
        let holds = match fact.test() {
            // The runtime leaves the slot empty unless the class is the same.
            FactTest::Admitted(name) => self.is_filled(Slot::Class { name, referrer: None }),
            FactTest::Valid => self.is_filled(Slot::Validity),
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

    /// An `int` that is not zero if so.
    fn is_filled(&mut self, slot: Slot<'a>) -> clif::Value {
        let slot = self.emit.address_of(RelocationTarget::Slot(slot));
        self.emit.load(Storage::Int, Place::at(slot, offset_of!(SlotRecord, value)))
    }

    /// Ends the current block with the way to the interpreter.
    pub(super) fn deoptimize(&mut self, state: FrameState<'a>, args: &[Value]) {
        let (mut args, mut stored) = (args.iter(), 0);
        let mut locate = |source| match source {
            Source::Object(index) => Location::Object(index),
            Source::Argument => self.locate(*args.next().expect("one for each"), &mut stored),
        };
        let items = state.0.iter().map(|item| item.map(&mut locate)).collect();
        let index = self.exits.states.push(items);
        let (index, call) = (self.emit.constant(Constant::Int(index as i32)), self.exit_call());
        self.emit.ins().jump(call, &[BlockArg::Value(index)]);
    }

    /// Stores a value after those so far, unless the runtime can find it as it is.
    fn locate(&mut self, value: Value, stored: &mut u32) -> Location {
        self.values.lasting_location(value).unwrap_or_else(|| {
            *stored += 1;
            let place = Place::at(self.words(*stored), (*stored - 1) * WORD_SIZE);
            let lowered = self.values.get(&mut self.emit, value);
            self.emit.store(self.function.kind(value).into(), lowered, place);
            Location::Word
        })
    }

    /// The address of the one stack slot that all states share, with room for so many words.
    fn words(&mut self, count: u32) -> clif::Value {
        let function = &mut *self.emit.cursor.func;
        let slot = *self.exits.words.get_or_insert_with(|| {
            let (kind, alignment) = (clif::StackSlotKind::ExplicitSlot, WORD_SIZE.trailing_zeros());
            function.create_sized_stack_slot(clif::StackSlotData::new(kind, 0, alignment as u8))
        });
        let size = &mut function.sized_stack_slots[slot].size;
        *size = (*size).max(count * WORD_SIZE);
        self.emit.ins().stack_addr(WORD, slot, 0)
    }

    fn exit_call(&mut self) -> clif::Block {
        let origin = self.at.origin;
        let start = origin.position.0 - self.function.locate(origin.position).1;
        let make = || (self.emit.add_block(true), origin);
        self.exits.calls.entry(start).or_insert_with(make).0
    }

    /// Emits the calls of the runtime, and the one block from which they all return.
    pub(super) fn emit_exits(&mut self) {
        if self.exits.calls.is_empty() {
            return;
        }
        let states = self.literals.frame_states(&self.exits.states);
        let kind = self.function.method.ty.result().map(|result| result.kind());
        self.at = Context { is_cold: true, ..Context::default() };
        let own_way = self.way_out.is_none().then(|| self.add_join_for(kind));
        self.way_out = self.way_out.or(own_way.map(|(block, _)| block));
        for (block, origin) in std::mem::take(&mut self.exits.calls).into_values() {
            self.at.origin = origin;
            origin.inst.into_iter().for_each(|inst| self.note_part(Part::Inst(inst)));
            self.emit.switch_to(block);
            let index = self.emit.dfg().append_block_param(block, clif_type(Kind::Int));
            let words = match self.exits.words {
                Some(_) => Given::Value(self.words(0)),
                None => Given::Constant(Constant::Long(0)),
            };
            let [index, words] = [Given::Value(index), words].map(Argument::Value);
            let args = self.function.arena.alloc([index, states, words]);
            let result =
                self.call_helper_for(HelperCall { helper: Helper::Deoptimize, args }, kind);
            self.return_(result);
        }
        if let Some((block, result)) = own_way {
            self.emit.switch_to(block);
            self.emit.ins().return_(result.as_slice());
        }
    }
}
