//! Code that runs once. Most of it builds tables, whose strings are better kept as data.

use oatmill_ir::{
    ArenaVec, ArrayData, Block, Constant, Function, Inst, Op, Table, Terminator, Value,
};
use oatmill_model::{Helper, Mutf8, Storage};
use oatmill_oat::{StringPool, Target};

use super::Lowering;
use super::calls::Argument;
use crate::stages::{self, LITERAL_DATA};

/// Whether it is a class initialiser, always throws, or builds a table: long, with no branch and
/// little arithmetic. A profile that calls it hot knows better.
pub(super) fn runs_once(function: &Function<'_>) -> bool {
    const MIN_TABLE_SIZE: usize = 200;
    const MAX_ARITHMETIC_SHARE: usize = 16;
    if function.is_hot {
        return false;
    }
    let is_table = |size: usize| {
        let instructions = function.instructions(function.order[0]);
        let arithmetic = instructions.filter(|inst| matches!(inst.op, Op::Binary(_) | Op::Get(_)));
        size >= MIN_TABLE_SIZE && arithmetic.count() <= size / MAX_ARITHMETIC_SHARE
    };
    let returns = |&block: &Block| matches!(function[block].terminator, Terminator::Return(_));
    function.method.name == "<clinit>"
        || function.order.len() == 1 && is_table(function.size())
        || !function.order.iter().any(returns)
}

/// How often each value is used.
pub(super) fn count_uses<'a>(function: &Function<'a>) -> Table<'a, Value, u32> {
    let mut uses = function.per_value(0);
    for &block in &function.order {
        let args = function.instructions(block).flat_map(|inst| inst.args).copied();
        args.chain(function[block].terminator.uses()).for_each(|value| uses[value] += 1);
    }
    uses
}

impl Lowering<'_, '_> {
    /// If `insts` start by storing strings in consecutive elements of an array, has one call do
    /// that. Returns how many instructions it stands for.
    pub(super) fn fill_strings(&mut self, insts: &[Inst]) -> Option<usize> {
        let (function, uses) = (self.function, self.uses.as_ref()?);
        let (mut start, mut texts) = (None, ArenaVec::new_in(function.arena));
        for pair in insts.as_chunks().0.iter().map(|pair: &[_; 2]| pair.map(|inst| &function[inst]))
        {
            let (Op::String(text), Op::ArrayStore(..), &[array, index, string]) =
                (pair[0].op, pair[1].op, pair[1].args)
            else {
                break;
            };
            let Some(Constant::Int(index)) = self.values.constant(index) else { break };
            let is_apt =
                pair[0].result == Some(string) && uses[string] == 1 && StringPool::suits(text);
            if !is_apt
                || *start.get_or_insert((array, index))
                    != (array, index.wrapping_sub(texts.len() as i32))
            {
                break;
            }
            texts.push(text);
        }
        let (array, first) = start?;
        let (pool, run) = self.add_run(&texts);
        let [first, run] =
            [first, run.cast_signed()].map(|it| Argument::Constant(Constant::Int(it)));
        let args = [self.argument(array), first, Argument::Address(pool), run];
        self.call_helper(Helper::FillStrings, &args);
        self.values.pass_safepoint();
        Some(2 * texts.len())
    }

    /// Returns the pool that takes the strings, and their offset there.
    fn add_run(&mut self, texts: &[Mutf8<'_>]) -> (Target<'static>, u32) {
        if self.pools.last().is_none_or(|(_, pool)| pool.is_full()) {
            self.pools.push((self.literals.len(), StringPool::default()));
            self.literals.push(ArrayData { element: Storage::Byte, bytes: &[] });
        }
        let (literal, pool) = self.pools.last_mut().expect("one is open");
        (Target::Literal(*literal as u32), pool.add_run(texts.iter().copied()))
    }

    /// Fills in the literals that stand for pools.
    pub(super) fn pack_pools(&mut self) {
        for (literal, pool) in &self.pools {
            let _stage = stages::enter(&LITERAL_DATA);
            self.literals[*literal].bytes = self.function.arena.alloc_slice_copy(&pool.pack());
        }
    }
}
