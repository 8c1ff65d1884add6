//! Verification of class files (JVMS 4.10).
//!
//! A [`Machine`] runs instructions on types. What differs by version is how it learns the types
//! where paths meet: [checking] reads them from the `StackMapTable`, and [inference] works them out.

mod checking;
mod constants;
mod execute;
mod frame;
mod inference;
mod members;
mod stack_map;

use constants::Constants;
use frame::Frame;
use oatmill_classpath::classfile::{ConstantPool, JvmCode};
use oatmill_classpath::{Class, Code, Method};
use oatmill_ir::Arena;
use oatmill_model::ClassName;

use super::Budget;
use super::decode::{Bytecode, Instruction};
use super::outline::Outline;
use crate::Rejection;
use crate::rejection::{Result, require};
use crate::verify::{Outcome, Ref, Type, Types, each_method};

/// The first class version with stack maps. It alone may fall back on inference.
const STACK_MAPS: u16 = 50;

const BAD_OPERAND: &str = "Bad type on operand stack";

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Checking,
    Inference,
}

pub(crate) fn verify<'a: 'c, 'c>(
    scratch: &mut Arena,
    types: &mut Types<'c>,
    class: &'a Class,
    pool: &'a ConstantPool,
) -> Outcome<'a> {
    let mut constants = Constants::new(types.arena, pool);
    let mut attempt = |types: &mut Types<'c>, way| {
        types.arrays_fit_interfaces = way == Way::Inference;
        each_method(scratch, class, |arena, method, code| {
            let Code::Jvm(code) = code else { unreachable!("code has the format of its class") };
            let outline = Outline::new(arena, code, &mut Budget::default())?;
            let mut machine = Machine::new(arena, way, types, &mut constants, method, code)?;
            match way {
                Way::Checking => checking::check(&mut machine, &outline),
                Way::Inference => inference::infer(&mut machine, &outline),
            }
        })
    };
    if pool.version() >= STACK_MAPS {
        let outcome = attempt(types, Way::Checking);
        if outcome.is_ok() || pool.version() > STACK_MAPS || types.is_interrupted() {
            return outcome;
        }
    }
    attempt(types, Way::Inference)
}

/// Runs one method's instructions on types. `'c` is the lifetime of what the whole class shares.
struct Machine<'m, 'c> {
    arena: &'m Arena,
    way: Way,
    types: &'m mut Types<'c>,
    constants: &'m mut Constants<'c>,
    method: Method<'m>,
    code: JvmCode<'m>,
    result: Option<Type>,
    frame: Frame<'m>,
}

impl<'m, 'c> Machine<'m, 'c> {
    /// Starts with the arguments in the locals.
    fn new(
        arena: &'m Arena,
        way: Way,
        types: &'m mut Types<'c>,
        constants: &'m mut Constants<'c>,
        method: Method<'m>,
        code: JvmCode<'m>,
    ) -> Result<Self> {
        let (ty, mut frame) = (method.ty(), Frame::new(arena, code));
        if !method.is_static() {
            frame.is_unconstructed =
                method.name() == "<init>" && method.class().name() != ClassName::OBJECT;
            frame.add_argument(match frame.is_unconstructed {
                true => Type::FreshThis,
                false => Type::Object(Ref::OWN),
            });
        }
        ty.params().for_each(|param| frame.add_argument(types.of_field(param)));
        if frame.locals().len() > code.max_locals.into() {
            return Err(Rejection::new("the arguments do not fit the locals").malformed());
        }
        let result = ty.result().map(|result| types.of_field(result));
        let mut machine = Self { arena, way, types, constants, method, code, result, frame };
        for row in code.handlers() {
            let row = row?;
            require!(code.max_stack > 0, "the stack has no room for a handler's exception");
            let (caught, throwable) = (machine.caught(row.class), machine.types.throwable());
            require!(
                machine.types.fits(caught, throwable)?,
                "the handler at offset {} catches {}, which is no Throwable",
                row.handler,
                machine.types.describe(caught)
            );
        }
        Ok(machine)
    }

    /// What a handler for this class finds on the stack.
    fn caught(&mut self, class: Option<ClassName<'_>>) -> Type {
        Type::Object(self.types.operand(class.unwrap_or(ClassName::THROWABLE)))
    }

    /// Runs an instruction, and calls `throw` for each state of the locals that handlers may see.
    #[inline]
    fn step(
        &mut self,
        instruction: &Instruction<'_>,
        mut throw: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if std::mem::take(&mut self.frame.has_changed) {
            throw(self)?;
        }
        let was_unconstructed = self.frame.is_unconstructed;
        self.execute(instruction)?;
        // A constructor may throw when it has done part of its work, or all of it.
        if self.frame.has_changed && matches!(instruction.bytecode, Bytecode::Invoke(..)) {
            let is_now = std::mem::replace(&mut self.frame.is_unconstructed, was_unconstructed);
            throw(self)?;
            (self.frame.is_unconstructed, self.frame.has_changed) = (is_now, false);
        }
        Ok(())
    }
}
