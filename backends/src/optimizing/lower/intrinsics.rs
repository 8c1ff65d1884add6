//! The operations that stand for methods of the class library.

use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, MemFlagsData};
use oatmill_ir::{Constant, Intrinsic, Value};
use oatmill_model::layout::STATIC_OFFSET;
use oatmill_model::{AccessMode, Kind, Storage};

use super::Lowering;
use crate::abi::Sequences;
use crate::emitter::{Place, WORD, clif_type};

impl Lowering<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Value],
        result: Option<Value>,
    ) -> Option<clif::Value> {
        match intrinsic {
            Intrinsic::KeepAlive => {}
            Intrinsic::Fence => self.order_accesses(),
            Intrinsic::FullFence => _ = self.emit.ins().fence(),
            _ => return Some(self.compute(intrinsic, args, self.function.kind(result?))),
        }
        None
    }

    fn compute(&mut self, intrinsic: Intrinsic, args: &[Value], kind: Kind) -> clif::Value {
        let args = self.lowered(args);
        let ins = self.emit.ins();
        let value = match intrinsic {
            Intrinsic::Sqrt => ins.sqrt(args[0]),
            Intrinsic::Abs => ins.fabs(args[0]),
            Intrinsic::Min => ins.fmin(args[0], args[1]),
            Intrinsic::Max => ins.fmax(args[0], args[1]),
            Intrinsic::CopySign => ins.fcopysign(args[0], args[1]),
            Intrinsic::Fma => ins.fma(args[0], args[1], args[2]),
            Intrinsic::Floor => ins.floor(args[0]),
            Intrinsic::Ceil => ins.ceil(args[0]),
            Intrinsic::Rint => ins.nearest(args[0]),
            Intrinsic::MultiplyHigh => ins.smulhi(args[0], args[1]),
            Intrinsic::BitCount => ins.popcnt(args[0]),
            Intrinsic::LeadingZeros => ins.clz(args[0]),
            Intrinsic::TrailingZeros => ins.ctz(args[0]),
            Intrinsic::Reverse => ins.bitrev(args[0]),
            Intrinsic::ReverseBytes => ins.bswap(args[0]),
            Intrinsic::RotateLeft => ins.rotl(args[0], args[1]),
            Intrinsic::RotateRight => ins.rotr(args[0], args[1]),
            Intrinsic::Reinterpret => ins.bitcast(clif_type(kind), MemFlagsData::new(), args[0]),
            _ => {
                drop(ins);
                self.inquire(intrinsic, args)
            }
        };
        // A count of a long's bits is an int, as is the address of a record.
        match self.emit.dfg().value_type(value) == clif_type(kind) {
            true => value,
            false => self.emit.ins().ireduce(I32, value),
        }
    }

    /// The intrinsics that ask the runtime's records.
    fn inquire(&mut self, intrinsic: Intrinsic, args: &[clif::Value]) -> clif::Value {
        match intrinsic {
            Intrinsic::ClassRecord => self.emit.class_of(args[0]),
            Intrinsic::CurrentThread => self.emit.current_thread(),
            _ => unreachable!("{intrinsic:?} is arithmetic, has a helper, or has no result"),
        }
    }

    pub(super) fn access(
        &mut self,
        mode: AccessMode,
        storage: Storage,
        args: &[Value],
    ) -> Option<clif::Value> {
        let (place, values) = (self.raw_place(args[0], args[1]), self.lowered(&args[2..]));
        let mut update = |op| Some(self.emit.update(op, storage, values[0], place));
        let result = match mode {
            AccessMode::Exchange => update(AtomicRmwOp::Xchg),
            AccessMode::Add => update(AtomicRmwOp::Add),
            AccessMode::And => update(AtomicRmwOp::And),
            AccessMode::Or => update(AtomicRmwOp::Or),
            AccessMode::Xor => update(AtomicRmwOp::Xor),
            AccessMode::Load => Some(self.emit.load(storage, place.unaligned())),
            AccessMode::LoadVolatile => Some(self.emit.load_volatile(storage, place)),
            AccessMode::CompareExchange | AccessMode::CompareSet => {
                let found = self.emit.compare_exchange(storage, values[0], values[1], place);
                Some(if mode == AccessMode::CompareSet {
                    self.emit.are_equal(found, values[0])
                } else {
                    found
                })
            }
            AccessMode::StoreVolatile => {
                self.emit.store_volatile(storage, values[0], place);
                None
            }
            AccessMode::Store | AccessMode::StoreRelease => {
                if mode == AccessMode::StoreRelease {
                    self.order_accesses();
                }
                self.emit.store(storage, values[0], place.unaligned());
                None
            }
        };
        if let Some(&stored) = args[2..].last() {
            self.write_barrier(oatmill_ir::Barrier::Needed, storage, stored, place);
        }
        result
    }

    fn raw_place(&mut self, base: Value, offset: Value) -> Place {
        let is_wide = self.function.kind(offset) == Kind::Long;
        let distance = self.value(offset);
        let distance = if is_wide { distance } else { self.emit.ins().uextend(WORD, distance) };
        if self.values.constant(base) == Some(Constant::Null) {
            return Place::at(distance, 0);
        }
        let base = self.address_of_object(base);
        let mut address = self.emit.ins().iadd(base, distance);
        if is_wide {
            let is_static = self.emit.ins().ushr_imm_u(distance, i64::from(STATIC_OFFSET.ilog2()));
            let low_half = self.emit.ins().ireduce(I32, distance);
            let of_static = self.emit.ins().uextend(WORD, low_half);
            address = self.emit.ins().select(is_static, of_static, address);
        }
        Place::at(address, 0)
    }
}
