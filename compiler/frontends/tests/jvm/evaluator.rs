//! Runs IR that only uses integers, primitive arrays and the exceptions of checks.

use oatmill_ir::{BinaryOp, Block, Constant, Function, Instruction, Op, Table, Terminator, Value};
use oatmill_model::{Kind, Storage};

/// A reference is zero, one of these, or a negative number that names an array.
const EXCEPTIONS: [&str; 4] = [
    "null",
    "java/lang/ArithmeticException",
    "java/lang/NullPointerException",
    "java/lang/ArrayIndexOutOfBoundsException",
];
const ARITHMETIC: i64 = 1;
const NULL_POINTER: i64 = 2;
const OUT_OF_BOUNDS: i64 = 3;

struct Machine<'a> {
    registers: Table<'a, Value, Option<i64>>,
    arrays: Vec<Vec<i64>>,
    exception: i64,
}

/// The result, or the name of the exception's class.
pub(crate) fn evaluate(function: &Function<'_>, argument: i32) -> String {
    let mut machine = Machine { registers: function.per_value(None), arrays: vec![], exception: 0 };
    machine.registers[function[Block::ENTRY].params[0]] = Some(argument.into());
    match machine.run(function) {
        Ok(result) => result.to_string(),
        Err(exception) => EXCEPTIONS[exception as usize].replace('/', "."),
    }
}

impl Machine<'_> {
    fn run(&mut self, function: &Function<'_>) -> Result<i64, i64> {
        let mut block = Block::ENTRY;
        'blocks: loop {
            let end = function[block].terminator;
            for &current in &function[block].insts {
                match (self.step(function, &function[current]), end) {
                    (Err(exception), Terminator::Try { inst, handler, .. }) if inst == current => {
                        (self.exception, block) = (exception, handler.target);
                        continue 'blocks;
                    }
                    (outcome, _) => outcome?,
                }
            }
            let args = self.read(end.args());
            let edge = match end {
                Terminator::Goto(edge) | Terminator::Try { normal: edge, .. } => edge,
                Terminator::Branch { condition, if_true, if_false, .. } => {
                    if condition.holds(args[0].partial_cmp(&args[1])) { if_true } else { if_false }
                }
                Terminator::Switch { cases, default, .. } => {
                    let found = cases.iter().find(|case| i64::from(case.key) == args[0]);
                    found.map_or(default, |case| case.edge)
                }
                Terminator::Return(_) => return Ok(args[0]),
                Terminator::Throw { .. } if args[0] == 0 => return Err(NULL_POINTER),
                Terminator::Throw { .. } => return Err(args[0]),
                Terminator::Unreachable => panic!("{block} has no end"),
            };
            block = edge.target;
        }
    }

    fn read(&self, registers: &[Value]) -> Vec<i64> {
        registers.iter().map(|&register| self.registers[register].expect("assigned")).collect()
    }

    fn step(&mut self, function: &Function<'_>, inst: &Instruction<'_>) -> Result<(), i64> {
        let value = self.compute(inst.op, &self.read(inst.args))?;
        if let Some(result) = inst.result {
            let storage =
                if function.kind(result) == Kind::Int { Storage::Int } else { Storage::Long };
            self.registers[result] = Some(narrow(storage, value));
        }
        Ok(())
    }

    fn compute(&mut self, op: Op<'_>, args: &[i64]) -> Result<i64, i64> {
        let check = |holds: bool, exception| if holds { Ok(0) } else { Err(exception) };
        Ok(match (op, args) {
            (Op::Const(Constant::Int(value)), _) => value.into(),
            (Op::Const(Constant::Long(value)), _) => value,
            (Op::Const(Constant::Null) | Op::SuspendCheck, _) => 0,
            (Op::Move | Op::Convert, &[value]) => value,
            (Op::Narrow(storage), &[value]) => narrow(storage, value),
            (Op::Binary(BinaryOp::Add), &[left, right]) => left.wrapping_add(right),
            (Op::Binary(BinaryOp::Sub), &[left, right]) => left.wrapping_sub(right),
            (Op::Binary(BinaryOp::Mul), &[left, right]) => left.wrapping_mul(right),
            (Op::Binary(BinaryOp::Div), &[left, right]) => left.wrapping_div(right),
            (Op::Binary(BinaryOp::And), &[left, right]) => left & right,
            (Op::ZeroCheck, &[divisor]) => check(divisor != 0, ARITHMETIC)?,
            (Op::NullCheck, &[object]) => check(object != 0, NULL_POINTER)?,
            (Op::BoundsCheck, &[index, length]) => {
                check((0..length).contains(&index), OUT_OF_BOUNDS)?
            }
            (Op::Catch, _) => self.exception,
            (Op::Catches(class), &[exception]) => {
                (class.name.0 == EXCEPTIONS[exception as usize]).into()
            }
            (Op::NewArray(_), &[length]) => {
                self.arrays.push(vec![0; length as usize]);
                -(self.arrays.len() as i64)
            }
            (Op::ArrayLength, &[array]) => self.array(array).len() as i64,
            (Op::ArrayLoad(storage), &[array, index]) => {
                narrow(storage, self.array(array)[index as usize])
            }
            (Op::ArrayStore(_, _), &[array, index, value]) => {
                std::mem::replace(&mut self.array(array)[index as usize], value)
            }
            (Op::FillArray(data), &[array]) => {
                for (index, bytes) in data.bytes.chunks(data.element.size() as usize).enumerate() {
                    let append = |bits: i64, &byte: &u8| bits << 8 | i64::from(byte);
                    self.array(array)[index] = bytes.iter().rfold(0, append);
                }
                0
            }
            _ => panic!("{op:?} cannot be evaluated"),
        })
    }

    fn array(&mut self, reference: i64) -> &mut Vec<i64> {
        &mut self.arrays[!reference as usize]
    }
}

fn narrow(storage: Storage, value: i64) -> i64 {
    match storage {
        Storage::Boolean => value & 1,
        Storage::Byte => (value as i8).into(),
        Storage::Char => (value as u16).into(),
        Storage::Short => (value as i16).into(),
        Storage::Int => (value as i32).into(),
        _ => value,
    }
}
