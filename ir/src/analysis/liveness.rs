//! Which values cross from one trace to another, and which of those each block needs, before SSA.

use oatmill_model::Kind;

use super::{Cfg, Traces};
use crate::{ArenaVec, Block, Entity, Function, Table, Terminator, Value};

/// How far a value may be from where it was assigned when it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Within the trace.
    Local,
    /// Anywhere.
    Global,
    /// Anywhere, and it has this bit in a set of live values.
    Tracked(u32),
}

/// The reach of a function's registers, and the liveness of those of some kinds.
#[derive(Debug)]
pub struct Liveness<'a> {
    /// That of each value.
    pub reach: Table<'a, Value, Reach>,
    /// By bit.
    tracked: ArenaVec<'a, Value>,
    /// The set that is live into each block, end to end.
    live_in: &'a mut [u64],
}

impl<'a> Liveness<'a> {
    /// It takes time and memory by the number of blocks times that of tracked values, over 64.
    pub fn new(function: &Function<'a>, traces: &Traces<'a>, tracks: fn(Kind) -> bool) -> Self {
        let mut liveness = Self {
            reach: function.per_value(Reach::Local),
            tracked: ArenaVec::new_in(function.arena),
            live_in: &mut [],
        };
        if traces.iter().nth(1).is_some() {
            let has_backward_edge = liveness.find_globals(function, traces, tracks);
            if !liveness.tracked.is_empty() {
                liveness.solve(function, traces, has_backward_edge);
            }
        }
        liveness
    }

    /// The length of a set.
    pub fn words(&self) -> usize {
        self.tracked.len().div_ceil(u64::BITS as usize)
    }

    /// The set of the tracked values that are live into a block. Only where a trace starts are
    /// those all that are live.
    pub fn live_in(&self, block: Block) -> &[u64] {
        &self.live_in[block.index() * self.words()..][..self.words()]
    }

    /// How many those are.
    pub fn count(&self, block: Block) -> usize {
        self.live_in(block).iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The values in a set.
    pub fn members<'s>(&'s self, set: &'s [u64]) -> impl Iterator<Item = Value> + 's {
        set.iter().zip(self.tracked.chunks(u64::BITS as usize)).flat_map(|(&word, values)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(|rest| values[rest.trailing_zeros() as usize])
        })
    }

    /// Puts a value in a set or takes it out, if it has a bit.
    pub fn mark(&self, set: &mut [u64], value: Value, is_live: bool) {
        if let Reach::Tracked(bit) = self.reach[value] {
            let (word, place) = (&mut set[(bit / u64::BITS) as usize], bit % u64::BITS);
            *word = *word & !(1 << place) | u64::from(is_live) << place;
        }
    }

    /// Adds what is live into a block.
    pub fn include(&self, set: &mut [u64], block: Block) {
        set.iter_mut().zip(self.live_in(block)).for_each(|(word, more)| *word |= more);
    }

    /// Makes `set` what is live where a block ends, as long as nothing has been thrown.
    pub fn at_end(&self, set: &mut [u64], terminator: &Terminator<'_>) {
        if set.is_empty() {
            return;
        }
        set.fill(0);
        match *terminator {
            Terminator::Try { normal, .. } => self.include(set, normal.target),
            _ => terminator.successors().for_each(|next| self.include(set, next)),
        }
        terminator.args().iter().for_each(|&arg| self.mark(set, arg, true));
    }

    /// Returns whether any edge leads to an earlier block.
    fn find_globals(
        &mut self,
        function: &Function<'a>,
        traces: &Traces<'a>,
        tracks: fn(Kind) -> bool,
    ) -> bool {
        let mut assigned_in = function.per_value(0_u32);
        function[Block::ENTRY].params.iter().for_each(|&param| assigned_in[param] = 1);
        let (mut is_seen, mut has_backward_edge) = (function.per_block(false), false);
        for (trace, number) in traces.iter().zip(1..) {
            is_seen[trace[0]] = true;
            let mut note_uses = |values: &[Value], assigned_in: &Table<'_, Value, u32>| {
                for &value in values.iter().filter(|&&value| assigned_in[value] != number) {
                    self.make_global(value, tracks(function.kind(value)));
                }
            };
            for &block in trace {
                for inst in function.instructions(block) {
                    note_uses(inst.args, &assigned_in);
                    inst.result.inspect(|&result| assigned_in[result] = number);
                }
                let terminator = &function[block].terminator;
                note_uses(terminator.args(), &assigned_in);
                has_backward_edge |= terminator.successors().any(|next| is_seen[next]);
            }
        }
        has_backward_edge
    }

    fn make_global(&mut self, value: Value, is_tracked: bool) {
        self.reach[value] = match (self.reach[value], is_tracked) {
            (Reach::Local, true) => {
                self.tracked.push(value);
                Reach::Tracked(self.tracked.len() as u32 - 1)
            }
            (Reach::Local, false) => Reach::Global,
            (known, _) => known,
        };
    }

    /// One backward sweep is enough unless an edge leads backward.
    fn solve(&mut self, function: &Function<'a>, traces: &Traces<'a>, has_backward_edge: bool) {
        let (arena, mut is_pending) = (function.arena, function.per_block(true));
        self.live_in = arena.alloc_slice_fill_copy(is_pending.len() * self.words(), 0);
        let set = arena.alloc_slice_fill_copy(self.words(), 0);
        let cfg = has_backward_edge.then(|| Cfg::new(function));
        // A block goes to the back of the line, so that one visit takes in many changes.
        let mut line = ArenaVec::from_iter_in(traces.blocks().iter().rev().copied(), arena);
        let mut next = 0;
        while let Some(&block) = line.get(next) {
            (next, is_pending[block]) = (next + 1, false);
            self.at_start(set, function, block);
            let known = &mut self.live_in[block.index() * set.len()..][..set.len()];
            if known != set {
                known.copy_from_slice(set);
                let sources = cfg.iter().flat_map(|cfg| cfg.predecessors(block)).copied();
                line.extend(sources.filter(|&it| !std::mem::replace(&mut is_pending[it], true)));
            }
        }
    }

    fn at_start(&self, set: &mut [u64], function: &Function<'a>, block: Block) {
        let mut handler = function[block].terminator.handler();
        self.at_end(set, &function[block].terminator);
        for inst in function.instructions(block).rev() {
            inst.result.inspect(|&result| self.mark(set, result, false));
            handler.take().inspect(|&handler| self.include(set, handler));
            inst.args.iter().for_each(|&arg| self.mark(set, arg, true));
        }
    }
}
