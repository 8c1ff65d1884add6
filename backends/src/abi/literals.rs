//! Data that follows a method's code. Most of it is the tables that code which runs once builds.

use oatmill_ir::{
    Arena, ArenaVec, ArrayData, Block, Function, Instruction, Op, PackedStates, Terminator, Value,
};
use oatmill_model::{Helper, Mutf8, Storage};
use oatmill_oat::{RelocationTarget, StringPool};

use super::{Argument, HelperCall};
use crate::stages::{self, LITERAL_DATA};

/// Whether it is a class initialiser, always throws, or builds a table: long, with no branch and
/// little arithmetic. A profile that calls it hot knows better.
pub fn runs_once(function: &Function<'_>) -> bool {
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

/// Strings that go in consecutive elements of an array, which one call can store.
pub(crate) struct StringRun<'a> {
    /// The array, and the first index.
    start: Option<(Value, i32)>,
    texts: ArenaVec<'a, Mutf8<'a>>,
}

impl<'a> StringRun<'a> {
    pub(crate) fn new(arena: &'a Arena) -> Self {
        Self { start: None, texts: ArenaVec::new_in(arena) }
    }

    /// Takes in two instructions if they store the next string. Nothing else may use their string.
    pub(crate) fn extend(
        &mut self,
        [string, store]: [&Instruction<'a>; 2],
        int_constant: impl FnOnce(Value) -> Option<i32>,
    ) -> bool {
        let (Op::String(text), Op::ArrayStore(..), &[array, index, stored]) =
            (string.op, store.op, store.args)
        else {
            return false;
        };
        let Some(index) = int_constant(index) else { return false };
        let first = index.wrapping_sub(self.texts.len() as i32);
        let is_next = string.result == Some(stored)
            && StringPool::suits(text)
            && *self.start.get_or_insert((array, first)) == (array, first);
        self.texts.extend(is_next.then_some(text));
        is_next
    }
}

/// One method's data. A [`RelocationTarget::Literal`] counts through it until the blob is packaged.
pub(crate) struct Literals<'a> {
    arena: &'a Arena,
    all: ArenaVec<'a, ArrayData<'a>>,
    /// Each with its place among the others.
    pools: Vec<(usize, StringPool)>,
}

impl<'a> Literals<'a> {
    pub(crate) fn new(arena: &'a Arena) -> Self {
        Self { arena, all: ArenaVec::new_in(arena), pools: Vec::new() }
    }

    pub(crate) fn fill_array(&mut self, array: Value, data: ArrayData<'a>) -> HelperCall<'a> {
        let size = data.bytes.len().try_into().expect("literal data is below 2 GiB");
        self.all.push(data);
        let args = [Argument::Value(array), address(self.all.len() - 1), Argument::Int(size)];
        HelperCall { helper: Helper::FillArray, args: self.arena.alloc(args) }
    }

    /// The address of the method's frame states.
    pub(crate) fn frame_states<V>(&mut self, states: &PackedStates<'_>) -> Argument<'a, V> {
        let bytes = &*self.arena.alloc_slice_copy(states.bytes());
        self.all.push(ArrayData { element: Storage::Byte, bytes });
        address(self.all.len() - 1)
    }

    /// `None` if the run is empty.
    pub(crate) fn fill_strings(&mut self, run: StringRun<'a>) -> Option<HelperCall<'a>> {
        let (array, first) = run.start?;
        if self.pools.last().is_none_or(|(_, pool)| pool.is_full()) {
            self.pools.push((self.all.len(), StringPool::default()));
            self.all.push(ArrayData { element: Storage::Byte, bytes: &[] });
        }
        let (place, pool) = self.pools.last_mut().expect("one is open");
        let offset = Argument::Int(pool.add_run(run.texts).cast_signed());
        let args = [Argument::Value(array), Argument::Int(first), address(*place), offset];
        Some(HelperCall { helper: Helper::FillStrings, args: self.arena.alloc(args) })
    }

    pub(crate) fn finish(mut self) -> &'a [ArrayData<'a>] {
        for (place, pool) in &self.pools {
            let _stage = stages::enter(&LITERAL_DATA);
            self.all[*place].bytes = self.arena.alloc_slice_copy(&pool.pack());
        }
        self.all.into_bump_slice()
    }
}

fn address<'a, V>(place: usize) -> Argument<'a, V> {
    Argument::Address(RelocationTarget::Literal(place as u32))
}
