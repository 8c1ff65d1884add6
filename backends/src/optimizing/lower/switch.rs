//! Switches, as a binary search that ends in jump tables where the keys are dense.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use oatmill_ir::{ArenaVec, Case, Constant, Edge, Value};

use super::Lowering;
use super::control::Jump;
use crate::abi::Sequences;

/// Up to so many keys are simply compared in turn.
const MAX_CHAIN: usize = 3;
/// A table may have so many entries for each key.
const MAX_SPARSENESS: i64 = 3;

/// A key, and the index of its jump.
type Key = (i32, usize);

impl<'a> Lowering<'_, 'a> {
    pub(super) fn switch(&mut self, value: Value, cases: &[Case<'a>], default: Edge<'a>) {
        let arena = self.function.arena;
        let value = self.value(value);
        let mut jumps = ArenaVec::from_iter_in([self.edge(default)], arena);
        let mut known = oatmill_ir::arena_map(arena);
        let mut keys = ArenaVec::new_in(arena);
        for case in cases.iter().filter(|case| case.edge != default) {
            let index = *known.entry(case.edge).or_insert_with(|| {
                jumps.push(self.edge(case.edge));
                jumps.len() - 1
            });
            keys.push((case.key, index));
        }
        self.search(value, &keys, &jumps);
    }

    /// The first of `jumps` is the default.
    fn search(&mut self, value: clif::Value, keys: &[Key], jumps: &[Jump<'a>]) {
        match *keys {
            [] => {
                self.emit.ins().jump(jumps[0].block, jumps[0].args);
            }
            [(key, index), ref rest @ ..] if keys.len() <= MAX_CHAIN => {
                let key = self.emit.constant(Constant::Int(key));
                let test = self.compare_integers(IntCC::Equal, value, key);
                if rest.is_empty() {
                    return self.branch(test, jumps[index], jumps[0]);
                }
                self.leave_if(test, jumps[index]);
                self.search(value, rest, jumps);
            }
            [(first, _), .., (last, _)]
                if i64::from(last) - i64::from(first) < MAX_SPARSENESS * keys.len() as i64 =>
            {
                self.jump_table(value, keys, jumps);
            }
            _ => {
                let (low, high) = keys.split_at(keys.len() / 2);
                let middle = self.emit.constant(Constant::Int(high[0].0));
                let test = self.compare_integers(IntCC::SignedGreaterThanOrEqual, value, middle);
                let high_block = self.add_block();
                self.leave_if(test, high_block.into());
                self.search(value, low, jumps);
                self.emit.switch_to(high_block);
                self.search(value, high, jumps);
            }
        }
    }

    fn jump_table(&mut self, value: clif::Value, keys: &[Key], jumps: &[Jump<'a>]) {
        let first = keys[0].0;
        let index = match first {
            0 => value,
            _ => self.emit.ins().iadd_imm_s(value, i64::from(first.wrapping_neg())),
        };
        let pool = &mut self.emit.cursor.func.dfg.value_lists;
        let mut call =
            |jump: Jump<'a>| clif::BlockCall::new(jump.block, jump.args.iter().copied(), pool);
        let mut entries = ArenaVec::new_in(self.function.arena);
        for &(key, jump) in keys {
            while entries.len() < key.abs_diff(first) as usize {
                entries.push(call(jumps[0]));
            }
            entries.push(call(jumps[jump]));
        }
        let table = clif::JumpTableData::new(call(jumps[0]), &entries);
        let table = self.emit.cursor.func.create_jump_table(table);
        self.emit.ins().br_table(index, table);
    }
}
