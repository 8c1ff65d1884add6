//! Kernels, as loops over vector registers. A target without those takes one element at a time.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, MemFlagsData};
use oatmill_ir::{Kernel, Step, Value};
use oatmill_model::{Isa, Kind, Storage, layout};

use super::Lowering;
use super::control::Jump;
use crate::emitter::{WORD, clif_type};

const VECTOR_BYTES: u32 = 16;

/// How a kernel's values lie in registers.
#[derive(Clone, Copy)]
struct Lanes {
    width: u32,
    count: u32,
}

impl Lanes {
    fn lane(self, kind: Kind) -> clif::Type {
        let narrow = clif::Type::int_with_byte_size(self.width as u16);
        narrow.filter(|_| kind == Kind::Int).unwrap_or(clif_type(kind))
    }

    fn vector(self, kind: Kind) -> clif::Type {
        self.lane(kind).by(self.count).expect("there is such a type")
    }
}

impl Lowering<'_, '_> {
    /// Nothing in it is a safepoint, so it may hold addresses within arrays.
    pub(super) fn vector_loop(
        &mut self,
        kernel: &Kernel<'_>,
        args: &[Value],
    ) -> Option<clif::Value> {
        let has_vectors = matches!(self.emit.isa, Isa::X86_64 | Isa::Aarch64);
        let count = if has_vectors { VECTOR_BYTES / kernel.width } else { 1 };
        let lanes = Lanes { width: kernel.width, count };
        let element = [Storage::Byte, Storage::Char, Storage::Int, Storage::Long]
            [kernel.width.ilog2() as usize];
        let end = self.size_of_elements(element, args[0]);
        let mut rest = args[1..].iter().copied();
        let operands = Vec::from_iter(
            kernel.steps.iter().map(|&step| self.operand(step, (lanes, element), &mut rest)),
        );
        let reduction = kernel.steps.iter().zip(&operands).find_map(|(&step, &first)| match step {
            Step::Reduce(op, _) => Some((op, first?)),
            _ => None,
        });

        // Zero changes no sum, and no union or difference of bits.
        let total = reduction.map(|(_, first)| {
            let ty = self.emit.dfg().value_type(first);
            let zero = self.emit.ins().iconst(ty, 0);
            self.splat(zero, lanes)
        });
        let (body, exit) = (self.add_block(), self.add_block());
        let start = self.emit.ins().iconst(WORD, 0);
        let offset = self.emit.dfg().append_block_param(body, WORD);
        let total_type = total.map(|total| self.emit.dfg().value_type(total));
        let [mut sum, last] = [body, exit]
            .map(|block| total_type.map(|ty| self.emit.dfg().append_block_param(block, ty)));
        self.repeat_below(end, (start, total), [body, exit]);

        self.emit.switch_to(body);
        for part in (0..Kernel::STRIDE_BYTES).step_by((lanes.width * lanes.count) as usize) {
            let at = (offset, (layout::array_data(element) + part).cast_signed());
            self.steps(kernel, (&operands, lanes), at, &mut sum);
        }
        let next = self.emit.ins().iadd_imm_s(offset, i64::from(Kernel::STRIDE_BYTES));
        self.repeat_below(end, (next, sum), [body, exit]);

        self.emit.switch_to(exit);
        let ((op, first), last) = reduction.zip(last)?;
        Some((0..lanes.count as u8).fold(first, |result, index| {
            let lane = if has_vectors { self.emit.ins().extractlane(last, index) } else { last };
            self.arithmetic(op, result, lane)
        }))
    }

    /// What a step takes of the arguments, made ready before the loop.
    fn operand(
        &mut self,
        step: Step,
        (lanes, element): (Lanes, Storage),
        args: &mut impl Iterator<Item = Value>,
    ) -> Option<clif::Value> {
        Some(match step {
            Step::Splat(kind) => {
                let mut value = self.value(args.next()?);
                if lanes.lane(kind) != clif_type(kind) {
                    value = self.emit.ins().ireduce(lanes.lane(kind), value);
                }
                self.splat(value, lanes)
            }
            Step::Load(_) | Step::Store(_) => {
                let (array, first) = (
                    self.address_of_object(args.next()?),
                    self.size_of_elements(element, args.next()?),
                );
                self.emit.ins().iadd(array, first)
            }
            Step::Shift(..) | Step::Reduce(..) => self.value(args.next()?),
            Step::Binary(..) | Step::Negate(_) => return None,
        })
    }

    fn splat(&mut self, value: clif::Value, lanes: Lanes) -> clif::Value {
        let ty = self.emit.dfg().value_type(value).by(lanes.count).expect("there is such a type");
        if ty.is_vector() { self.emit.ins().splat(ty, value) } else { value }
    }

    fn repeat_below(
        &mut self,
        end: clif::Value,
        (offset, sum): (clif::Value, Option<clif::Value>),
        [body, exit]: [clif::Block; 2],
    ) {
        let args = Vec::from_iter([offset].into_iter().chain(sum).map(BlockArg::Value));
        let is_over = self.compare_integers(IntCC::UnsignedGreaterThanOrEqual, offset, end);
        self.branch(
            is_over,
            Jump { block: exit, args: &args[1..] },
            Jump { block: body, args: &args },
        );
    }

    /// One vector's worth of iterations, at a distance and a further constant from each array's first.
    fn steps(
        &mut self,
        kernel: &Kernel<'_>,
        (operands, lanes): (&[Option<clif::Value>], Lanes),
        (distance, constant): (clif::Value, i32),
        sum: &mut Option<clif::Value>,
    ) {
        let (flags, mut results) = (MemFlagsData::new().with_notrap(), Vec::new());
        for (&step, &operand) in kernel.steps.iter().zip(operands) {
            let of = |index: u8| -> clif::Value { results[usize::from(index)] };
            let operand = operand.unwrap_or(distance);
            results.push(match step {
                Step::Splat(_) => operand,
                Step::Load(storage) => {
                    let address = self.emit.ins().iadd(operand, distance);
                    self.emit.ins().load(lanes.vector(storage.kind()), flags, address, constant)
                }
                Step::Store(value) => {
                    let address = self.emit.ins().iadd(operand, distance);
                    self.emit.ins().store(flags, of(value), address, constant);
                    address
                }
                Step::Binary(op, left, right) => self.arithmetic(op, of(left), of(right)),
                Step::Shift(op, value) => self.arithmetic(op, of(value), operand),
                Step::Negate(value) => {
                    match self.emit.dfg().value_type(of(value)).lane_type().is_float() {
                        true => self.emit.ins().fneg(of(value)),
                        false => self.emit.ins().ineg(of(value)),
                    }
                }
                Step::Reduce(op, value) => {
                    *sum.insert(self.arithmetic(op, sum.expect("it has begun"), of(value)))
                }
            });
        }
    }
}
