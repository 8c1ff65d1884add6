//! `bastore` serves two types of array, and keeps only the lowest bit for a `boolean[]`.
//!
//! Telling them apart takes a type test. Few methods pay for it, since valid code can store to a
//! `boolean[]` only if it names that type, and mostly stores a constant.

use oatmill_classpath::Constant as Loadable;
use oatmill_ir::{BinaryOp, Constant};
use oatmill_model::{ClassName, Kind, Storage};

use super::Translator;
use super::decode::{Bytecode, Instruction};
use super::stack::Entry;
use crate::rejection::Result;

const BOOLEANS: &str = "[Z";

impl Translator<'_> {
    /// Masks the value that the `bastore` after `previous` is about to store, if need be.
    pub(super) fn narrow_for_booleans(&mut self, previous: Option<&Instruction<'_>>) -> Result<()> {
        let pushes_bit = |previous: &Instruction<'_>| {
            matches!(previous.bytecode, Bytecode::Const(Constant::Int(0 | 1)))
        };
        if previous.is_some_and(pushes_bit) || !self.names_booleans() {
            return Ok(());
        }
        let Self { emit, stack, .. } = self;
        let (value, index) = (stack.pop(Kind::Int)?, stack.pop(Kind::Int)?);
        let array = stack.pop(Kind::Ref)?;
        let is_boolean = emit.instance_of(ClassName::plain(BOOLEANS), array);
        let (one, twice) = (emit.int(1), emit.binary(BinaryOp::Add, is_boolean, is_boolean));
        let mask = emit.binary(BinaryOp::Sub, twice, one);
        let value = emit.binary(BinaryOp::And, value, mask);
        [array, index, value]
            .into_iter()
            .try_for_each(|operand| stack.push(Entry::Shared(operand, emit.kind(operand))))
    }

    fn names_booleans(&mut self) -> bool {
        let pool = self.pool;
        let occurs_in = |text: &[u8]| text.windows(2).any(|pair| pair == BOOLEANS.as_bytes());
        let yields_them = |instruction: &Instruction<'_>| match instruction.bytecode {
            Bytecode::NewPrimitiveArray(element) => element == Storage::Boolean,
            Bytecode::CheckCast(index)
            | Bytecode::NewReferenceArray(index)
            | Bytecode::NewMultiArray { index, .. } => {
                pool.class(index).is_ok_and(|class| occurs_in(class.bytes()))
            }
            Bytecode::Field(_, index) => {
                pool.field(index).is_ok_and(|field| occurs_in(field.ty.text().0))
            }
            Bytecode::Invoke(_, index) | Bytecode::InvokeInterface { index, .. } => {
                pool.method(index).is_ok_and(|(method, _)| occurs_in(method.ty.text().0))
            }
            Bytecode::InvokeDynamic(index) => {
                pool.call_site(index).is_ok_and(|site| occurs_in(site.ty.text().0))
            }
            Bytecode::Ldc { index, .. } => {
                matches!(pool.constant(index), Ok(Loadable::Dynamic { ty, .. }) if occurs_in(ty.text().0))
            }
            _ => false,
        };
        *self.names_booleans.get_or_insert_with(|| {
            occurs_in(self.emit.function().method.ty.text().0)
                || self.outline.instructions().any(yields_them)
        })
    }
}
