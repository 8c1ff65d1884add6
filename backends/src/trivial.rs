//! Methods so simple that their shape alone decides their code: an empty one, a constant, an
//! argument handed back, a getter or a setter.

use cranelift_codegen::ir::{self as clif, InstBuilder};
use oatmill_ir::{Block, Constant, Field, Function, Op, Terminator};
use oatmill_model::{Kind, Storage};

use crate::abi::Sequences;
use crate::emitter::{Emitter, Place};

const MAX_PARAMS: usize = 6;
/// More than any trivial method has before its moves are gone.
const MAX_SIZE: usize = 16;

/// All that a trivial method's code depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Trivial {
    params: [Option<Kind>; MAX_PARAMS],
    constructs: bool,
    store: Option<(OwnField, Source)>,
    result: Option<Source>,
}

/// A field of `this` that is bound and not volatile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct OwnField {
    storage: Storage,
    offset: u32,
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Source {
    Param(usize),
    /// A parameter's lowest bit, as a boolean field takes it.
    ParamBit(usize),
    Constant(Constant),
    Field(OwnField),
}

impl Trivial {
    /// Examines a function that has been through `Resolve`.
    pub fn recognize(function: &Function<'_>) -> Option<Self> {
        let params = &function[Block::ENTRY].params;
        if params.len() > MAX_PARAMS
            || function.order.len() > MAX_SIZE
            || function.size() > MAX_SIZE
        {
            return None;
        }
        let mut trivial =
            Self { params: [None; MAX_PARAMS], constructs: false, store: None, result: None };
        let mut sources = function.per_value(None);
        for (index, &param) in params.iter().enumerate() {
            trivial.params[index] = Some(function.kind(param));
            sources[param] = Some(Source::Param(index));
        }

        let mut block = Block::ENTRY;
        for _ in &function.order {
            for inst in function.instructions(block) {
                let arg = |index: usize| sources[*inst.args.get(index)?];
                let is_on_this = !function.is_static && arg(0) == Some(Source::Param(0));
                let source = match inst.op {
                    Op::Const(constant) => Some(Source::Constant(constant)),
                    Op::Move => arg(0),
                    Op::Narrow(storage) => Some(arg(0)?.narrowed(storage)?),
                    Op::NullCheck if is_on_this => None,
                    Op::MarkConstructed if is_on_this => {
                        trivial.constructs = true;
                        None
                    }
                    Op::Get(field) if is_on_this && trivial.store.is_none() => {
                        Some(Source::Field(OwnField::new(field)?))
                    }
                    Op::Put(field, _) if is_on_this && trivial.store.is_none() => {
                        trivial.store = Some((OwnField::new(field)?, arg(1)?));
                        None
                    }
                    _ => return None,
                };
                inst.result.into_iter().for_each(|result| sources[result] = source);
            }
            match function[block].terminator {
                Terminator::Goto(edge) if edge.args.is_empty() => block = edge.target,
                Terminator::Return(None) => return Some(trivial),
                Terminator::Return(Some(value)) => {
                    return Some(Self { result: Some(sources[value]?), ..trivial });
                }
                _ => return None,
            }
        }
        None
    }

    pub(crate) fn emit(&self, emitter: &mut Emitter<'_, '_>) {
        if self.constructs {
            emitter.mark_constructed(emitter.param(0));
        }
        // A method reads before it stores, if it does both.
        let result = self.result.map(|source| source.emit(emitter));
        if let Some((field, source)) = self.store {
            let (value, place) = (source.emit(emitter), field.place(emitter));
            emitter.store(field.storage, value, place);
            if field.storage == Storage::Ref && source != Source::Constant(Constant::Null) {
                emitter.mark_card_of(place);
            }
        }
        emitter.ins().return_(result.as_slice());
    }
}

impl OwnField {
    fn new(field: &Field<'_>) -> Option<Self> {
        let binding =
            field.binding.filter(|binding| !binding.is_volatile && !field.access.is_static())?;
        Some(Self { storage: field.reference.ty.storage(), offset: binding.offset })
    }

    fn place(self, emitter: &mut Emitter<'_, '_>) -> Place {
        emitter.in_object(emitter.param(0), self.offset as usize)
    }
}

impl Source {
    fn narrowed(self, storage: Storage) -> Option<Self> {
        match self {
            Self::Param(index) if storage == Storage::Boolean => Some(Self::ParamBit(index)),
            Self::Constant(Constant::Int(0 | 1)) => Some(self),
            Self::Field(field) if field.storage == storage => Some(self),
            _ => None,
        }
    }

    fn emit(self, emitter: &mut Emitter<'_, '_>) -> clif::Value {
        match self {
            Self::Param(index) => emitter.param(index),
            Self::ParamBit(index) => {
                let param = emitter.param(index);
                emitter.ins().band_imm_u(param, 1)
            }
            Self::Constant(constant) => emitter.constant(constant),
            Self::Field(field) => {
                let place = field.place(emitter);
                emitter.load(field.storage, place)
            }
        }
    }
}
