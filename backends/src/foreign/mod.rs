//! Stubs between Java and C, for the foreign function API.
//!
//! The JDK has taken structs apart, and chosen a register or a place on the stack for each piece.
//! Cranelift chooses places itself, so a stub gives it a signature for which it must choose the same:
//! the registers in order, and then the words of the stack.

mod downcall;
mod upcall;

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{self as clif, AbiParam, ArgumentPurpose, InstBuilder, MemFlagsData};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
pub use downcall::{Downcall, Transitions};
use oatmill_model::{Isa, Kind};
pub use upcall::Upcall;

use crate::{Error, Target};

const WORD_SIZE: u32 = 8;
/// What a float register takes of a return buffer.
const VECTOR_SIZE: u32 = 16;

/// Where a value goes, as C sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The integer register for arguments, or for results, that has this number among those.
    Integer(u32),
    /// The same for floats.
    Float(u32),
    /// Some bytes of the stack, within one word.
    Stack {
        /// From the first argument there.
        offset: u32,
        /// In bytes.
        size: u32,
    },
    /// On aarch64, the register for where a large struct is to be returned.
    ResultAddress,
    /// On x86_64, the register that tells a variadic function how many float registers to save.
    FloatCount,
    /// It is no argument, but the function.
    Target,
    /// It is no argument, but the address of the results, if there are several.
    ReturnBuffer,
    /// It is no argument, but where `errno` is to be kept.
    CapturedState,
    /// It is an offset, to be added to the object before it.
    Offset,
}

/// The arguments and results of a function, as Java has them and as C does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// In Java's order.
    pub args: Vec<(Kind, Place)>,
    /// With more than one, they go through a return buffer.
    pub results: Vec<Place>,
    /// That of a single result.
    pub result_kind: Option<Kind>,
}

/// The parameters, or the results, by which Cranelift comes to use some places.
struct Layout {
    integers: u32,
    floats: u32,
    stack_words: u32,
    has_result_address: bool,
}

impl Layout {
    fn of(places: impl Iterator<Item = Place>) -> Self {
        let mut layout = Self { integers: 0, floats: 0, stack_words: 0, has_result_address: false };
        for place in places {
            match place {
                Place::Integer(number) => layout.integers = layout.integers.max(number + 1),
                Place::Float(number) => layout.floats = layout.floats.max(number + 1),
                Place::Stack { offset, .. } => {
                    layout.stack_words = layout.stack_words.max(offset / WORD_SIZE + 1);
                }
                Place::ResultAddress => layout.has_result_address = true,
                _ => {}
            }
        }
        layout
    }

    /// Words go on the stack only once the integer registers are used up.
    fn of_args(isa: Isa, shape: &Shape, more_words: u32) -> Self {
        let mut layout = Self::of(shape.args.iter().map(|arg| arg.1));
        layout.stack_words += more_words;
        if layout.stack_words > 0 {
            layout.integers = if isa == Isa::Aarch64 { 8 } else { 6 };
        }
        layout
    }

    fn params(&self) -> Vec<AbiParam> {
        let runs = [(I64, self.integers), (F64, self.floats), (I64, self.stack_words)];
        let plain =
            runs.into_iter().flat_map(|(ty, count)| (0..count).map(move |_| AbiParam::new(ty)));
        let address = AbiParam::special(I64, ArgumentPurpose::StructReturn);
        plain.chain(self.has_result_address.then_some(address)).collect()
    }

    /// Which of those has a place, and how many bits up in it.
    fn locate(&self, place: Place) -> Option<(usize, u32)> {
        let stack = self.integers + self.floats;
        let (index, shift) = match place {
            Place::Integer(number) => (number, 0),
            Place::Float(number) => (self.integers + number, 0),
            Place::Stack { offset, .. } => (stack + offset / WORD_SIZE, offset % WORD_SIZE * 8),
            Place::ResultAddress => (stack + self.stack_words, 0),
            _ => return None,
        };
        Some((index as usize, shift))
    }
}

impl Shape {
    /// The signature of the C function.
    fn signature(&self, args: &Layout) -> (clif::Signature, Layout) {
        let results = Layout::of(self.results.iter().copied());
        let (params, returns) = (args.params(), results.params());
        (clif::Signature { params, returns, call_conv: CallConv::SystemV }, results)
    }

    /// Each result with its offset in the return buffer.
    fn buffered_results(&self) -> impl Iterator<Item = (Place, i32)> {
        self.results.iter().scan(0, |offset, &place| {
            let size = if matches!(place, Place::Float(_)) { VECTOR_SIZE } else { WORD_SIZE };
            Some((place, std::mem::replace(offset, *offset + size as i32)))
        })
    }
}

/// Gives a value another type, and keeps its low bits.
fn reinterpret(
    builder: &mut FunctionBuilder<'_>,
    value: clif::Value,
    to: clif::Type,
) -> clif::Value {
    let from = builder.func.dfg.value_type(value);
    let nearer = match (from, to) {
        _ if from == to => return value,
        (F32, _) => builder.ins().bitcast(I32, MemFlagsData::new(), value),
        (F64, _) => builder.ins().bitcast(I64, MemFlagsData::new(), value),
        (I32, F32) | (I64, F64) => builder.ins().bitcast(to, MemFlagsData::new(), value),
        (I32, _) => builder.ins().sextend(I64, value),
        _ => builder.ins().ireduce(I32, value),
    };
    reinterpret(builder, nearer, to)
}

fn zero(builder: &mut FunctionBuilder<'_>, ty: clif::Type) -> clif::Value {
    if ty == F64 { builder.ins().f64const(0.0) } else { builder.ins().iconst(ty, 0) }
}

/// The address of so many new bytes of the frame.
fn reserve(builder: &mut FunctionBuilder<'_>, size: u32) -> clif::Value {
    let data = clif::StackSlotData::new(clif::StackSlotKind::ExplicitSlot, size, 4);
    let slot = builder.create_sized_stack_slot(data);
    builder.ins().stack_addr(I64, slot, 0)
}

/// Calls a C function of the runtime's, which takes words and may return one.
fn call_runtime(
    builder: &mut FunctionBuilder<'_>,
    function: usize,
    args: &[clif::Value],
) -> clif::Value {
    let words = |count| vec![AbiParam::new(I64); count];
    let signature = clif::Signature {
        params: words(args.len()),
        returns: words(1),
        call_conv: CallConv::SystemV,
    };
    let (signature, function) =
        (builder.import_signature(signature), builder.ins().iconst(I64, function as i64));
    let call = builder.ins().call_indirect(signature, function, args);
    builder.inst_results(call)[0]
}

/// Code that may lie at any aligned address, of a function whose one block `body` fills.
fn compile(
    target: &Target,
    signature: clif::Signature,
    body: impl FnOnce(&mut FunctionBuilder<'_>, &[clif::Value]),
) -> Result<Vec<u8>, Error> {
    let (mut context, mut scratch) = (Context::new(), FunctionBuilderContext::new());
    context.func.signature = signature;
    let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
    let block = builder.create_block();
    builder.append_block_params_for_function_params(block);
    builder.switch_to_block(block);
    builder.seal_block(block);
    let params = builder.block_params(block).to_vec();
    body(&mut builder, &params);
    let generator = target.generator(false);
    builder.finalize(generator.frontend_config());
    let compiled = context.compile(generator, &mut ControlPlane::default());
    Ok(compiled.map_err(|error| Error::Cranelift(error.inner.to_string()))?.code_buffer().into())
}
