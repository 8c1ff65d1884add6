//! Java's arithmetic, where it is Cranelift's and where it is not.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, Opcode};
use oatmill_ir::{Bias, BinaryOp, Condition, Constant, Value};
use oatmill_model::{Kind, Storage};

use super::Lowering;
use crate::abi::Sequences;
use crate::emitter::{clif_type, integer_code};

impl Lowering<'_, '_> {
    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> clif::Value {
        if op.is_division() && self.function.kind(left).is_integer() {
            return self.divide(op, left, right);
        }
        let (left, right) = (self.value(left), self.value(right));
        self.arithmetic(op, left, right)
    }

    /// On numbers or on vectors of them. It does not divide integers.
    pub(super) fn arithmetic(
        &mut self,
        op: BinaryOp,
        left: clif::Value,
        right: clif::Value,
    ) -> clif::Value {
        let ty = self.emit.dfg().value_type(left);
        let opcode = match (op, ty.lane_type().is_float()) {
            (BinaryOp::Add, false) => Opcode::Iadd,
            (BinaryOp::Sub, false) => Opcode::Isub,
            (BinaryOp::Mul, false) => Opcode::Imul,
            (BinaryOp::Add, true) => Opcode::Fadd,
            (BinaryOp::Sub, true) => Opcode::Fsub,
            (BinaryOp::Mul, true) => Opcode::Fmul,
            (BinaryOp::Div, true) => Opcode::Fdiv,
            (BinaryOp::Div | BinaryOp::Rem, _) => unreachable!("that takes more"),
            (BinaryOp::And, _) => Opcode::Band,
            (BinaryOp::Or, _) => Opcode::Bor,
            (BinaryOp::Xor, _) => Opcode::Bxor,
            (BinaryOp::Shl, _) => Opcode::Ishl,
            (BinaryOp::Shr, _) => Opcode::Sshr,
            (BinaryOp::Ushr, _) => Opcode::Ushr,
        };
        let (inst, dfg) = self.emit.ins().Binary(opcode, ty, left, right);
        dfg.first_result(inst)
    }

    fn divide(&mut self, op: BinaryOp, dividend: Value, divisor: Value) -> clif::Value {
        let ty = clif_type(self.function.kind(dividend));
        let constant = match self.values.constant(divisor) {
            Some(Constant::Int(constant)) => Some(i64::from(constant)),
            Some(Constant::Long(constant)) => Some(constant),
            _ => None,
        };
        let (dividend, divisor) = (self.value(dividend), self.value(divisor));
        match (op, constant.filter(|constant| constant.unsigned_abs() > 1)) {
            (BinaryOp::Div, Some(constant)) => self.divide_by_constant(ty, dividend, constant),
            (_, Some(constant)) => {
                let quotient = self.divide_by_constant(ty, dividend, constant);
                let multiple = self.emit.ins().imul(quotient, divisor);
                self.emit.ins().isub(dividend, multiple)
            }
            (BinaryOp::Div, None) => {
                // The least value over -1 traps, where Java wraps it.
                let is_minus_one = self.emit.ins().icmp_imm_s(IntCC::Equal, divisor, -1);
                let one = self.emit.ins().iconst(ty, 1);
                let harmless = self.emit.ins().select(is_minus_one, one, divisor);
                let negated = self.emit.ins().ineg(dividend);
                let dividend = self.emit.ins().select(is_minus_one, negated, dividend);
                self.emit.ins().sdiv(dividend, harmless)
            }
            (_, None) => self.emit.ins().srem(dividend, divisor),
        }
    }

    /// Multiplies by the reciprocal, by the method of Granlund and Montgomery.
    fn divide_by_constant(
        &mut self,
        ty: clif::Type,
        dividend: clif::Value,
        divisor: i64,
    ) -> clif::Value {
        let magnitude = u128::from(divisor.unsigned_abs());
        let shift = (magnitude - 1).ilog2();
        let reciprocal = ((1 << (ty.bits() + shift)) / magnitude + 1) as i64;
        let reciprocal = self.emit.ins().iconst(I64, reciprocal);
        let floor = if ty == I32 {
            let wide = self.emit.ins().sextend(I64, dividend);
            let product = self.emit.ins().imul(wide, reciprocal);
            let floor = self.emit.ins().sshr_imm_u(product, i64::from(ty.bits() + shift));
            self.emit.ins().ireduce(I32, floor)
        } else {
            // The reciprocal's top bit reads as a sign, which adding the dividend makes up for.
            let high = self.emit.ins().smulhi(dividend, reciprocal);
            let high = self.emit.ins().iadd(high, dividend);
            self.emit.ins().sshr_imm_u(high, i64::from(shift))
        };
        let sign = self.emit.ins().sshr_imm_u(dividend, i64::from(ty.bits() - 1));
        if divisor > 0 {
            self.emit.ins().isub(floor, sign)
        } else {
            self.emit.ins().isub(sign, floor)
        }
    }

    pub(super) fn negate(&mut self, value: Value) -> clif::Value {
        let lowered = self.value(value);
        if self.function.kind(value).is_floating() {
            self.emit.ins().fneg(lowered)
        } else {
            self.emit.ins().ineg(lowered)
        }
    }

    pub(super) fn convert(&mut self, value: Value, to: Kind) -> clif::Value {
        let (from, value, ty) = (self.function.kind(value), self.value(value), clif_type(to));
        let ins = self.emit.ins();
        match (from, to) {
            (Kind::Int, Kind::Long) => ins.sextend(I64, value),
            (Kind::Long, Kind::Int) => ins.ireduce(I32, value),
            (Kind::Float, Kind::Double) => ins.fpromote(ty, value),
            (Kind::Double, Kind::Float) => ins.fdemote(ty, value),
            _ if from.is_floating() => ins.fcvt_to_sint_sat(ty, value),
            _ => ins.fcvt_from_sint(ty, value),
        }
    }

    pub(super) fn narrow(&mut self, value: Value, storage: Storage) -> clif::Value {
        let value = self.value(value);
        if storage == Storage::Boolean {
            return self.emit.ins().band_imm_u(value, 1);
        }
        let low = self.emit.ins().ireduce(if storage == Storage::Byte { I8 } else { I16 }, value);
        if storage == Storage::Char {
            self.emit.ins().uextend(I32, low)
        } else {
            self.emit.ins().sextend(I32, low)
        }
    }

    /// `(a > b) + (a >= b) - 1` gives -1 for NaN; its mirror image gives 1.
    pub(super) fn compare(&mut self, bias: Bias, left: Value, right: Value) -> clif::Value {
        let is_floating = self.function.kind(left).is_floating();
        let (left, right) = (self.value(left), self.value(right));
        let (a, b) = if bias == Bias::Less { (left, right) } else { (right, left) };
        let codes = [
            (FloatCC::GreaterThan, IntCC::SignedGreaterThan),
            (FloatCC::GreaterThanOrEqual, IntCC::SignedGreaterThanOrEqual),
        ];
        let [above, not_below] = codes.map(|(float, integer)| {
            let holds = if is_floating {
                self.emit.ins().fcmp(float, a, b)
            } else {
                self.emit.ins().icmp(integer, a, b)
            };
            self.emit.ins().uextend(I32, holds)
        });
        let sum = self.emit.ins().iadd(above, not_below);
        let one = self.emit.constant(Constant::Int(1));
        if bias == Bias::Less {
            self.emit.ins().isub(sum, one)
        } else {
            self.emit.ins().isub(one, sum)
        }
    }

    pub(super) fn select(
        &mut self,
        condition: Condition,
        args: [Value; 2],
        if_true: Value,
        if_false: Value,
    ) -> clif::Value {
        let outcomes = [if_true, if_false].map(|value| self.values.constant(value));
        let kind = self.function.kind(args[0]);
        let as_flag = match outcomes {
            [Some(Constant::Int(1)), Some(Constant::Int(0))] => Some(condition),
            [Some(Constant::Int(0)), Some(Constant::Int(1))] => Some(condition.negated(kind)),
            _ => None,
        };
        if let Some(condition) = as_flag.filter(|_| !kind.is_floating()) {
            let (left, right) = (self.value(args[0]), self.value(args[1]));
            let flag = self.emit.ins().icmp(integer_code(condition), left, right);
            return self.emit.ins().uextend(I32, flag);
        }
        let (if_true, if_false) = (self.value(if_true), self.value(if_false));
        let (value, nonzero, zero) = self.test(condition, args, false).arrange(if_true, if_false);
        self.emit.ins().select(value, nonzero, zero)
    }
}
