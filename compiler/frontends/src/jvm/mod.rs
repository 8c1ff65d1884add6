//! The front end for class files.
//!
//! Each reachable [run](outline) of instructions is translated once, in the order of positions,
//! against a [stack] of value names. That checks the stack's depth and kinds as it goes; the
//! [locals] are checked afterwards. `StackMapTable` is not used, so all versions are treated alike.
//! The classes of references are left to [verification](mod@verify), since that loads them.

mod booleans;
mod decode;
mod flow;
mod initializer;
mod listing;
mod locals;
mod null;
mod operand;
mod outline;
mod stack;
mod subroutine;
mod translate;
mod verify;

pub(crate) use listing::list;
pub(crate) use null::Stacks;
use oatmill_classpath::classfile::{ConstantPool, JvmCode};
use oatmill_ir::{ArenaVec, Function, Position, Value};
use oatmill_model::Kind;
pub(crate) use verify::verify;

use crate::emit::Emitter;
use crate::rejection::{Result, require};

/// The limit on work that can outgrow the code: stack entries carried along edges or searched, runs
/// covered by each handler, inlined subroutines, and the constants of call sites.
const MAX_STEPS: usize = 1 << 20;
/// So subroutines may come to 256 KiB once they are inlined.
const STEPS_PER_INLINED_BYTE: usize = 4;
const STEPS_PER_CONSTANT: usize = 8;

/// The part of [`MAX_STEPS`] that is spent.
#[derive(Default)]
struct Budget(usize);

impl Budget {
    fn spend(&mut self, steps: usize) -> Result<()> {
        self.0 += steps;
        require!(
            self.0 <= MAX_STEPS,
            "the method's stack, handlers, subroutines and call sites take over {MAX_STEPS} steps"
        );
        Ok(())
    }
}

/// The state of one method's translation.
struct Translator<'a> {
    emit: Emitter<'a>,
    pool: &'a ConstantPool,
    outline: outline::Outline<'a>,
    subroutines: subroutine::Subroutines<'a>,
    nodes: flow::Nodes<'a>,
    locals: locals::Locals<'a>,
    stack: stack::Stack<'a>,
    /// The subroutine calls that the current run is inside.
    context: subroutine::Context,
    position: Position,
    budget: Budget,
    /// Whether the method names `boolean[]`, once a store has had to know.
    names_booleans: Option<bool>,
    /// Room for the arguments of the current instruction, and for their kinds.
    args: ArenaVec<'a, Value>,
    kinds: ArenaVec<'a, Kind>,
}

pub(crate) fn build<'a>(mut emit: Emitter<'a>, code: JvmCode<'a>) -> Result<Function<'a>> {
    let arena = emit.arena();
    let mut budget = Budget::default();
    let outline = outline::Outline::new(arena, code, &mut budget)?;
    let mut translator = Translator {
        pool: code.pool,
        subroutines: subroutine::Subroutines::new(arena, &outline),
        outline,
        nodes: flow::Nodes::new(arena),
        locals: locals::Locals::new(&mut emit, code.max_locals)?,
        emit,
        stack: stack::Stack::new(arena, code.max_stack),
        context: subroutine::Context::MAIN,
        position: Position(0),
        budget,
        names_booleans: None,
        args: ArenaVec::new_in(arena),
        kinds: ArenaVec::new_in(arena),
    };
    translator.translate_reachable_runs().map_err(|cause| cause.at(translator.position))?;
    let function = translator.emit.finish();
    translator.locals.check(&function)?;
    Ok(function)
}
