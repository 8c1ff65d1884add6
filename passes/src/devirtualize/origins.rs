//! What the definition of a value says of it.

use oatmill_ir::{ArenaVec, Block, Entity, Function, Inst, Op, Type, Value};
use oatmill_model::{ClassName, FieldType};

const CLASS: ClassName<'_> = ClassName::plain("java/lang/Class");

/// The instruction that defines each value, in a function that may be growing.
pub(crate) struct Origins<'a>(ArenaVec<'a, Option<Inst>>);

impl<'a> Origins<'a> {
    pub(crate) fn new(function: &Function<'a>) -> Self {
        let mut origins = Self(ArenaVec::new_in(function.arena));
        let insts = function.order.iter().flat_map(|&block| &function[block].insts);
        insts.for_each(|&inst| origins.add(function, inst));
        origins
    }

    pub(crate) fn add(&mut self, function: &Function<'a>, inst: Inst) {
        if let Some(result) = function[inst].result {
            self.0.resize(function.value_count(), None);
            self.0[result.index()] = Some(inst);
        }
    }

    pub(crate) fn of(&self, value: Value) -> Option<Inst> {
        *self.0.get(value.index())?
    }

    pub(crate) fn op(&self, function: &Function<'a>, value: Value) -> Option<Op<'a>> {
        self.of(value).map(|inst| function[inst].op)
    }

    /// The type of a reference, unless it is null.
    pub(crate) fn type_of(&self, function: &Function<'a>, value: Value) -> Option<Type<'a>> {
        let declared = |ty: FieldType<'a>| ty.class().map(Type::Declared);
        match self.op(function, value) {
            Some(Op::New(class)) => Some(Type::Exact(class.name)),
            Some(Op::Known(object)) => Some(Type::Exact(object.class.name)),
            Some(Op::String(_)) => Some(Type::Exact(ClassName::STRING)),
            Some(Op::Mirror(_)) => Some(Type::Exact(CLASS)),
            Some(Op::Get(field)) => declared(field.reference.ty),
            Some(Op::Call(call, _)) => declared(call.reference.ty.result()?),
            Some(_) => None,
            None => {
                let index = function[Block::ENTRY].params.iter().position(|&it| it == value)?;
                match index.checked_sub(usize::from(!function.is_static)) {
                    Some(index) => declared(function.method.ty.params().nth(index)?),
                    None => Some(Type::Declared(function.method.class)),
                }
            }
        }
    }
}
