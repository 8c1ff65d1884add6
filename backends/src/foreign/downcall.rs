//! A method that calls a C function.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, MemFlagsData};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::FunctionBuilder;
use oatmill_model::layout::REFERENCE_SHIFT;

use super::{Layout, Place, Shape, WORD_SIZE, call_runtime, compile, reinterpret, reserve, zero};
use crate::emitter::clif_type;
use crate::{Error, Target};

/// The bytes before the entry of a variadic call's stub, which are its thunk.
const THUNK_SIZE: usize = 16;

/// What a stub is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Downcall {
    /// That of the function, among whose arguments is its address.
    pub shape: Shape,
    /// Whether the collector is free to run meanwhile.
    pub has_transition: bool,
}

/// The addresses of the C functions of a runtime that its stubs call.
#[derive(Clone, Copy, Debug)]
pub struct Transitions {
    /// It takes the thread, room in the stub's frame, and that frame's frame pointer.
    pub leave: usize,
    /// It takes the thread and that room.
    pub come_back: usize,
    /// The size of that room.
    pub room: u32,
    /// It takes where `errno` is to be stored.
    pub capture_errno: usize,
}

impl Downcall {
    /// Its code if that is to lie at `address`, and the offset of the entry there.
    pub fn compile(
        &self,
        target: &Target,
        transitions: &Transitions,
        address: u64,
    ) -> Result<(Vec<u8>, usize), Error> {
        let shape = &self.shape;
        let is_variadic = shape.args.iter().any(|arg| arg.1 == Place::FloatCount);
        let layout = Layout::of_args(target.isa(), shape, is_variadic.into());
        let param = |kind| AbiParam::new(clif_type(kind));
        let params = shape.args.iter().map(|arg| param(arg.0)).collect();
        let returns = shape.result_kind.map(param).into_iter().collect();
        let signature = clif::Signature { params, returns, call_conv: CallConv::Tail };
        let thunk = is_variadic.then_some(address);
        let stub = compile(target, signature, |builder, params| {
            self.emit(builder, params, (&layout, thunk), transitions);
        })?;
        let mut code = if is_variadic { thunk_code(layout.stack_words) } else { Vec::new() };
        let entry = code.len();
        code.extend(stub);
        Ok((code, entry))
    }

    fn emit(
        &self,
        builder: &mut FunctionBuilder<'_>,
        params: &[clif::Value],
        (layout, thunk): (&Layout, Option<u64>),
        transitions: &Transitions,
    ) {
        let shape = &self.shape;
        let (signature, result_layout) = shape.signature(layout);
        let pieces = self.pieces(builder, params);
        let given = |place| pieces.iter().find(|piece| piece.1 == place).map(|piece| piece.0);
        let room = self.has_transition.then(|| reserve(builder, transitions.room));
        if let Some(room) = room {
            let args =
                [builder.ins().get_pinned_reg(I64), room, builder.ins().get_frame_pointer(I64)];
            call_runtime(builder, transitions.leave, &args);
        }

        let mut args = arrange(builder, &pieces, layout, &signature.params);
        let mut function = given(Place::Target).expect("the JDK passes the function");
        if let Some(thunk) = thunk {
            let (last, thunk) = (args.len() - 1, builder.ins().iconst(I64, thunk.cast_signed()));
            args[last] = std::mem::replace(&mut function, thunk);
        }
        let signature = builder.import_signature(signature);
        let call = builder.ins().call_indirect(signature, function, &args);
        let results = builder.inst_results(call).to_vec();
        let result = |place| results[result_layout.locate(place).expect("it is a register").0];
        if let Some(state) = given(Place::CapturedState) {
            call_runtime(builder, transitions.capture_errno, &[state]);
        }
        if let Some(buffer) = given(Place::ReturnBuffer) {
            for (place, offset) in shape.buffered_results() {
                builder.ins().store(
                    MemFlagsData::new().with_notrap(),
                    result(place),
                    buffer,
                    offset,
                );
            }
        }
        if let Some(room) = room {
            let thread = builder.ins().get_pinned_reg(I64);
            call_runtime(builder, transitions.come_back, &[thread, room]);
        }
        let single = shape
            .result_kind
            .map(|kind| reinterpret(builder, result(shape.results[0]), clif_type(kind)));
        builder.ins().return_(single.as_slice());
    }

    /// The value for each place. An object and an offset make an address, which stays good since
    /// such a call has no transition.
    fn pieces(
        &self,
        builder: &mut FunctionBuilder<'_>,
        params: &[clif::Value],
    ) -> Vec<(clif::Value, Place)> {
        let mut pieces = Vec::<(clif::Value, Place)>::new();
        for (&param, &(_, place)) in params.iter().zip(&self.shape.args) {
            match (place, pieces.last_mut()) {
                (Place::Offset, Some((base, _))) => {
                    let object = builder.ins().ishl_imm_u(*base, i64::from(REFERENCE_SHIFT));
                    *base = builder.ins().iadd(object, param);
                }
                _ => pieces.push((param, place)),
            }
        }
        pieces
    }
}

/// A value for each of the C function's parameters.
fn arrange(
    builder: &mut FunctionBuilder<'_>,
    pieces: &[(clif::Value, Place)],
    layout: &Layout,
    params: &[AbiParam],
) -> Vec<clif::Value> {
    let mut args = vec![None; params.len()];
    for &(value, place) in pieces {
        let Some((index, shift)) = layout.locate(place) else { continue };
        let mut value = reinterpret(builder, value, params[index].value_type);
        if let Some(below) = args[index].filter(|_| shift != 0) {
            let below = builder.ins().band_imm_u(below, (1_i64 << shift) - 1);
            let above = builder.ins().ishl_imm_u(value, i64::from(shift));
            value = builder.ins().bor(below, above);
        }
        args[index] = Some(value);
    }
    let filled = args.into_iter().zip(params);
    filled.map(|(arg, param)| arg.unwrap_or_else(|| zero(builder, param.value_type))).collect()
}

/// Cranelift cannot pass an argument in `al`. This says that all eight float registers may be in use,
/// and jumps to the last of so many words of the stack.
fn thunk_code(stack_words: u32) -> Vec<u8> {
    // mov eax, 8; jmp [rsp + offset]
    let mut code = vec![0xb8, 8, 0, 0, 0, 0xff, 0xa4, 0x24];
    code.extend((stack_words * WORD_SIZE).to_le_bytes());
    code.resize(THUNK_SIZE, oatmill_oat::x86::BREAKPOINT);
    code
}
