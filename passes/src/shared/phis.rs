//! Removing the block parameters that choose nothing, and those that nothing needs.

use oatmill_ir::{ArenaVec, Block, Edge, Function, Table, Value};

use super::{Aliases, Lists};

/// The parameters of every block but the entry.
fn phis<'f>(function: &'f Function<'_>) -> impl DoubleEndedIterator<Item = Value> + 'f {
    function.order[1..].iter().flat_map(|&block| function[block].params.iter().copied())
}

/// For each phi, the value that each edge brings.
pub(crate) fn inputs<'a>(function: &Function<'a>) -> Lists<'a, Value, Value> {
    let mut inputs = Lists::new(function.arena, function.value_count());
    for &block in &function.order {
        for edge in function[block].terminator.edges() {
            let params = &function[edge.target].params;
            params.iter().zip(edge.args).for_each(|(&phi, &arg)| inputs.push(phi, arg));
        }
    }
    inputs
}

/// Removes the trivial and the dead phis of a swept function.
pub(crate) fn simplify(function: &mut Function<'_>) {
    if phis(function).next().is_none() {
        return;
    }
    bypass_trivial(function);
    let mut needed = Needed::new(function);
    for &block in &function.order {
        let args = function.instructions(block).flat_map(|instruction| instruction.args);
        args.chain(function[block].terminator.args()).for_each(|&arg| needed.insert(arg));
    }
    let inputs = inputs(function);
    while let Some(value) = needed.pending.pop() {
        inputs.of(value).for_each(|input| needed.insert(input));
    }
    retain(function, &needed.marks);
}

/// The values that are found to be needed, and those of them whose own needs are yet to be added.
pub(crate) struct Needed<'a> {
    pub(crate) marks: Table<'a, Value, bool>,
    pub(crate) pending: ArenaVec<'a, Value>,
}

impl<'a> Needed<'a> {
    pub(crate) fn new(function: &Function<'a>) -> Self {
        let pending = ArenaVec::with_capacity_in(function.value_count(), function.arena);
        Self { marks: function.per_value(false), pending }
    }

    pub(crate) fn insert(&mut self, value: Value) {
        if !std::mem::replace(&mut self.marks[value], true) {
            self.pending.push(value);
        }
    }
}

/// Replaces the uses of each phi that receives only one value besides itself.
pub(crate) fn bypass_trivial(function: &mut Function<'_>) {
    let mut candidates = ArenaVec::from_iter_in(phis(function), function.arena);
    if candidates.is_empty() {
        return;
    }
    let inputs = inputs(function);
    let mut aliases = Aliases::new(function);
    loop {
        let count = candidates.len();
        candidates.retain(|&phi| {
            let mut others =
                inputs.of(phi).map(|input| aliases.resolve(input)).filter(|&input| input != phi);
            let only = others.next().filter(|&first| others.all(|other| other == first));
            only.inspect(|&only| aliases.replace(phi, only)).is_none()
        });
        if candidates.len() == count {
            break;
        }
        // A run of joins settles from the top down, and a nest of loops from the inside out.
        candidates.reverse();
    }
    aliases.apply(function);
}

/// Drops the phis that are not `needed`, and their arguments.
pub(crate) fn retain(function: &mut Function<'_>, needed: &Table<'_, Value, bool>) {
    if phis(function).all(|phi| needed[phi]) {
        return;
    }
    let arena = function.arena;
    for block in super::blocks(function) {
        let mut terminator = function[block].terminator;
        terminator.map_edges(arena, |edge| {
            let pairs = function[edge.target].params.iter().zip(edge.args);
            let args = pairs.filter(|&(&phi, _)| needed[phi]).map(|(_, &arg)| arg);
            Edge { args: ArenaVec::from_iter_in(args, arena).into_bump_slice(), ..edge }
        });
        function[block].terminator = terminator;
    }
    for block in super::blocks(function).filter(|&block| block != Block::ENTRY) {
        function[block].params.retain(|&phi| needed[phi]);
    }
}
