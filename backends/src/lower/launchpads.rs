//! Slow paths: cold blocks that call a helper, and then throw or rejoin the fast path.

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use oatmill_ir::ArenaVec;
use oatmill_model::{Helper, Storage};

use super::calls::Argument;
use super::control::Test;
use super::{Context, Lowering, Part};

/// Where a launchpad goes after its call.
#[derive(Clone, Copy)]
pub(super) enum Rejoin {
    /// The helper throws.
    Never,
    At(clif::Block),
    /// The block takes the helper's answer.
    WithAnswer(clif::Block, Storage),
}

/// A slow path that is yet to be emitted.
pub(super) struct Launchpad<'a> {
    block: clif::Block,
    helper: Helper,
    args: &'a [Argument<'a>],
    rejoin: Rejoin,
    context: Context,
}

impl<'a> Lowering<'_, 'a> {
    /// The block at which a new slow path of the current instruction starts.
    pub(super) fn launchpad(
        &mut self,
        helper: Helper,
        args: &[Argument<'a>],
        rejoin: Rejoin,
    ) -> clif::Block {
        let block = self.emit.add_block(true);
        let args = self.function.arena.alloc_slice_copy(args);
        self.launchpads.push(Launchpad {
            block,
            helper,
            args,
            rejoin,
            context: Context { is_cold: true, ..self.at },
        });
        block
    }

    /// Has `helper` throw if the test holds.
    pub(super) fn throw_if(&mut self, test: Test, helper: Helper, args: &[Argument<'a>]) {
        let launchpad = self.launchpad(helper, args, Rejoin::Never);
        self.leave_if(test, launchpad.into());
    }

    /// Calls `helper` if the test holds, and either way goes on at `next`.
    pub(super) fn call_if(
        &mut self,
        test: Test,
        helper: Helper,
        args: &[Argument<'a>],
        next: clif::Block,
    ) {
        let launchpad = self.launchpad(helper, args, Rejoin::At(next));
        self.branch(test, launchpad.into(), next.into());
        self.emit.switch_to(next);
    }

    /// A value that must be in a certain register is split and moved about wherever it lives, hot
    /// loops included. A copy takes that upon itself.
    fn copied(&mut self, args: &[Argument<'a>]) -> &'a [Argument<'a>] {
        self.function.arena.alloc_slice_fill_iter(args.iter().map(|&arg| match arg {
            Argument::Value(value) => Argument::Value(self.emit.ins().iadd_imm_s(value, 0)),
            other => other,
        }))
    }

    pub(super) fn emit_launchpads(&mut self) {
        for launchpad in
            std::mem::replace(&mut self.launchpads, ArenaVec::new_in(self.function.arena))
        {
            let Launchpad { block, helper, args, rejoin, context } = launchpad;
            self.at = context;
            context.origin.inst.into_iter().for_each(|inst| self.note_part(Part::Inst(inst)));
            self.emit.switch_to(block);
            let args = if context.is_in_loop { self.copied(args) } else { args };
            match rejoin {
                Rejoin::Never => {
                    self.call_helper(helper, args);
                }
                Rejoin::At(next) => {
                    self.call_helper(helper, args);
                    self.emit.ins().jump(next, &[]);
                }
                Rejoin::WithAnswer(next, storage) => {
                    let answer = self.ask_any_helper(helper, args, storage);
                    self.emit.ins().jump(next, &[BlockArg::Value(answer)]);
                }
            }
        }
    }
}
