//! Code that runs once. Most of it builds tables, whose strings are better kept as data.

use oatmill_ir::{
    ArenaVec, ArrayData, Block, Constant, Function, Inst, Op, Table, Terminator, Value,
};
use oatmill_model::{Helper, Storage};

use super::Lowering;
use super::calls::Argument;

/// Whether it is a class initialiser, always throws, or builds a table: long, with no branch and
/// little arithmetic.
pub(super) fn runs_once(function: &Function<'_>) -> bool {
    const MIN_TABLE_SIZE: usize = 200;
    const MAX_ARITHMETIC_SHARE: usize = 16;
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
        let mut data = ArenaVec::new_in(function.arena);
        let (mut start, mut count) = (None, 0);
        for pair in insts.as_chunks().0.iter().map(|pair: &[_; 2]| pair.map(|inst| &function[inst]))
        {
            let (Op::String(text), Op::ArrayStore(..), &[array, index, string]) =
                (pair[0].op, pair[1].op, pair[1].args)
            else {
                break;
            };
            let Some(Constant::Int(index)) = self.values.constant(index) else { break };
            let is_apt =
                pair[0].result == Some(string) && uses[string] == 1 && !text.0.contains(&0);
            if !is_apt || *start.get_or_insert((array, index)) != (array, index.wrapping_sub(count))
            {
                break;
            }
            data.extend_from_slice_copy(text.0);
            data.push(0);
            count += 1;
        }
        let (array, first) = start?;
        let [data, size] =
            self.literal(ArrayData { element: Storage::Byte, bytes: data.into_bump_slice() });
        let args = [self.argument(array), Argument::Constant(Constant::Int(first)), data, size];
        self.call_helper(Helper::FillStrings, &args);
        self.values.pass_safepoint();
        Some(2 * count as usize)
    }
}
