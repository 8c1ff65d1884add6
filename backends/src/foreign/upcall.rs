//! A C function that calls Java.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData};

use super::{Layout, Place, Shape, WORD_SIZE, call_runtime, compile, reinterpret, reserve, zero};
use crate::{Error, Target};

/// What a stub is for.
#[derive(Clone, Copy, Debug)]
pub struct Upcall<'a> {
    /// That of the function.
    pub shape: &'a Shape,
    /// The address of a C function that takes `context` and the address of some words, and returns
    /// any single result's bits. The first word is spare, and each argument has another.
    pub dispatch: usize,
    /// It tells that function what to call.
    pub context: u64,
}

impl Upcall<'_> {
    /// Its code, which may lie at any aligned address.
    pub fn compile(&self, target: &Target) -> Result<Vec<u8>, Error> {
        let (shape, flags) = (self.shape, MemFlagsData::trusted());
        let layout = Layout::of_args(target.isa(), shape, 0);
        let (signature, result_layout) = shape.signature(&layout);
        let returns = signature.returns.clone();
        compile(target, signature, |builder, params| {
            let words = reserve(builder, (1 + shape.args.len() as u32) * WORD_SIZE);
            let buffer = reserve(builder, shape.results.len() as u32 * super::VECTOR_SIZE);
            for (&(_, place), word) in shape.args.iter().zip(1..) {
                let value = match layout.locate(place) {
                    Some((index, 0)) => params[index],
                    Some((index, shift)) => {
                        builder.ins().ushr_imm_u(params[index], i64::from(shift))
                    }
                    None if place == Place::ReturnBuffer => buffer,
                    None => unreachable!("C passes nothing as {place:?}"),
                };
                builder.ins().store(flags, value, words, word * WORD_SIZE as i32);
            }
            let context = builder.ins().iconst(I64, self.context.cast_signed());
            let single = call_runtime(builder, self.dispatch, &[context, words]);
            let mut results = Vec::from_iter(returns.iter().map(|it| zero(builder, it.value_type)));
            for (place, offset) in shape.buffered_results() {
                let index = result_layout.locate(place).expect("it is a register").0;
                let ty = returns[index].value_type;
                results[index] = match shape.result_kind {
                    Some(_) => reinterpret(builder, single, ty),
                    None => builder.ins().load(ty, flags, buffer, offset),
                };
            }
            builder.ins().return_(&results);
        })
    }
}
