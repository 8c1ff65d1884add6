//! Switches, as a binary search that ends in jump tables where the keys are dense.

use cranelift_codegen::ir::condcodes::IntCC;
use oatmill_ir::{ArenaVec, BinaryOp, Block, Case, Value};
use oatmill_model::Kind;

use super::Generator;
use crate::machine::{Assembler, Label, Operand, Register};

/// Up to so many keys are simply compared in turn.
const MAX_CHAIN: usize = 3;
/// A table may have so many entries for each key.
const MAX_SPARSENESS: i64 = 3;

impl<A: Assembler> Generator<'_, '_, A> {
    pub(super) fn switch(&mut self, value: Value, cases: &[Case<'_>], default: Block) {
        let arena = self.function.arena;
        let cases = cases.iter().filter(|case| case.edge.target != default);
        let keys = cases.map(|case| (case.key, self.label_of(case.edge.target)));
        let keys = ArenaVec::from_iter_in(keys, arena);
        // The trace ends here, so a table may change the register.
        let [value] = self.operands(&[value]);
        let (value, default) = (self.consume(value), self.label_of(default));
        self.search(value, &keys, default);
    }

    fn search(&mut self, value: Register, keys: &[(i32, Label)], default: Label) {
        self.code.make_room();
        match *keys {
            _ if keys.len() <= MAX_CHAIN => {
                for &(key, label) in keys {
                    self.jump_by_key(value, IntCC::Equal, key, label);
                }
                self.code.jump(default);
            }
            [(first, _), .., (last, _)]
                if i64::from(last) - i64::from(first) < MAX_SPARSENESS * keys.len() as i64 =>
            {
                let mut labels = ArenaVec::new_in(self.function.arena);
                for &(key, label) in keys {
                    labels.resize(key.abs_diff(first) as usize, default);
                    labels.push(label);
                }
                if first != 0 {
                    let first = Operand::Immediate(first.into());
                    self.code.binary(BinaryOp::Sub, Kind::Int, value, value, first);
                }
                self.jump_by_key(value, IntCC::UnsignedGreaterThan, last - first, default);
                self.code.jump_by_table(value, &labels);
            }
            _ => {
                let ((low, high), high_label) = (keys.split_at(keys.len() / 2), self.code.label());
                self.jump_by_key(value, IntCC::SignedGreaterThanOrEqual, high[0].0, high_label);
                self.search(value, low, default);
                self.code.bind(high_label);
                self.search(value, high, default);
            }
        }
    }

    fn jump_by_key(&mut self, value: Register, condition: IntCC, key: i32, label: Label) {
        self.code.compare(Kind::Int, value, Operand::Immediate(key.into()));
        self.code.jump_if(condition, label);
    }
}
