//! Slow paths: cold blocks that call a helper, and then throw or rejoin the fast path.

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use oatmill_ir::ArenaVec;
use oatmill_model::Storage;
use oatmill_oat::RelocationTarget;

use super::calls::Given;
use super::control::Test;
use super::{Context, Lowering};
use crate::Part;
use crate::abi::HelperCall;
use crate::late::{LateCall, LateCallee};
use crate::trap_codes::Pseudo;

/// Where a launchpad goes after its call.
#[derive(Clone, Copy)]
pub(super) enum Rejoin {
    /// The helper throws.
    Never,
    /// The block takes the helper's answer, if that has a storage.
    At(clif::Block, Option<Storage>),
}

/// A slow path that is yet to be emitted.
pub(super) struct Launchpad<'a> {
    block: clif::Block,
    call: HelperCall<'a, Given>,
    rejoin: Rejoin,
    context: Context,
}

impl<'a> Lowering<'_, 'a> {
    /// The block at which a new slow path of the current instruction starts.
    pub(super) fn launchpad(&mut self, call: HelperCall<'a, Given>, rejoin: Rejoin) -> clif::Block {
        let block = self.emit.add_block(true);
        let context = Context { is_cold: true, ..self.at };
        self.launchpads.push(Launchpad { block, call, rejoin, context });
        block
    }

    /// Whether the peephole pass can write a slow path of the current instruction. In a try region
    /// Cranelift must see the way to the handler.
    pub(super) fn can_defer_launchpad(&self) -> bool {
        self.emit.has_peephole() && self.at.handler.is_none()
    }

    /// There is none unless every argument is lasting.
    pub(super) fn late_launchpad(&self, call: HelperCall<'a>) -> Option<LateCall<'a>> {
        if !self.can_defer_launchpad() {
            return None;
        }
        let mut args = ArenaVec::with_capacity_in(call.args.len(), self.function.arena);
        for arg in call.args {
            args.push(arg.try_map(|value| self.values.lasting(value))?);
        }
        let callee = LateCallee::Named(RelocationTarget::Helper(call.helper));
        Some(LateCall { callee, passed: 0, args: args.into_bump_slice() })
    }

    /// Takes that slow path if the test holds, and goes on here either way.
    pub(super) fn call_if(&mut self, test: Test, call: LateCall<'a>) {
        let location = self.trap_if(test, Pseudo::Launchpad);
        self.late_launchpads.push((location, call));
    }

    pub(super) fn trap_if(&mut self, test: Test, pseudo: Pseudo) -> clif::SourceLoc {
        let (location, code) = (self.mark_site(), pseudo.code());
        match test.arrange(true, false) {
            (value, true, _) => self.emit.ins().trapnz(value, code),
            (value, false, _) => self.emit.ins().trapz(value, code),
        };
        location
    }

    /// Has a helper throw if the test holds.
    pub(super) fn throw_if(&mut self, test: Test, call: HelperCall<'a, Given>) {
        let launchpad = self.launchpad(call, Rejoin::Never);
        self.leave_if(test, launchpad.into());
    }

    /// A value that must be in a certain register is split and moved about wherever it lives, hot
    /// loops included. A copy takes that upon itself.
    fn copied(&mut self, call: HelperCall<'a, Given>) -> HelperCall<'a, Given> {
        let arena = self.function.arena;
        let mut copy = |given| match given {
            Given::Value(value) => Given::Value(self.emit.ins().iadd_imm_s(value, 0)),
            lasting => lasting,
        };
        let args = arena.alloc_slice_fill_iter(call.args.iter().map(|arg| arg.map(&mut copy)));
        HelperCall { args, ..call }
    }

    pub(super) fn emit_launchpads(&mut self) {
        for launchpad in
            std::mem::replace(&mut self.launchpads, ArenaVec::new_in(self.function.arena))
        {
            let Launchpad { block, call, rejoin, context } = launchpad;
            self.at = context;
            context.origin.inst.into_iter().for_each(|inst| self.note_part(Part::Inst(inst)));
            self.emit.switch_to(block);
            let call = if context.is_in_loop { self.copied(call) } else { call };
            match rejoin {
                Rejoin::Never => _ = self.call_helper(call, None),
                Rejoin::At(next, wanted) => {
                    let answer = self.call_helper(call, wanted).map(BlockArg::Value);
                    self.emit.ins().jump(next, answer.as_slice());
                }
            }
        }
    }
}
