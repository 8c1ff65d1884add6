//! Gives a word of the frame to each reference that is live while the collector can run.
//!
//! Cranelift cannot say which registers hold references. So such a value is stored to its root once,
//! where it is defined; the collector updates the root, and the first use after a safepoint loads it.

use oatmill_ir::analysis::Cfg;
use oatmill_ir::{ArenaVec, Edge, Effects, Function, Inst, Table, Terminator, Value};

use super::liveness::Liveness;

pub(crate) struct Roots<'a> {
    pub(crate) liveness: Liveness<'a>,
    pub(crate) count: u32,
    index: Table<'a, Value, Option<u32>>,
    survivors: Table<'a, Inst, &'a [Value]>,
}

/// From a value's definition to the last point at which it is live, counted in reverse postorder.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
    needs_root: bool,
}

impl<'a> Roots<'a> {
    pub(crate) fn new(function: &Function<'a>, cfg: &Cfg<'a>) -> Self {
        let liveness = Liveness::new(function, cfg);
        let mut roots = Self {
            liveness,
            count: 0,
            index: function.per_value(None),
            survivors: function.per_inst(&[][..]),
        };
        let spans = roots.find_survivors(function, cfg);
        roots.assign(function, &spans);
        roots
    }

    /// The root that holds `value`, if it needs one.
    pub(crate) fn index(&self, value: Value) -> Option<u32> {
        self.index[value]
    }

    /// The roots that the collector must update during `inst`, in no order.
    pub(crate) fn during(&self, inst: Inst) -> impl ExactSizeIterator<Item = u32> {
        self.survivors[inst].iter().map(|&value| self.index[value].expect("a survivor has a root"))
    }

    /// Walks the function backwards, and notes what is live across each safepoint.
    fn find_survivors(&mut self, function: &Function<'a>, cfg: &Cfg<'a>) -> Table<'a, Value, Span> {
        let mut spans = function.per_value(Span::default());
        let mut live =
            LiveSet { members: ArenaVec::new_in(function.arena), places: function.per_value(None) };
        let mut now = function.size() as u32 + function.order.len() as u32;
        let mut note = |inst: Inst, live: &LiveSet<'a>, spans: &mut Table<'a, Value, Span>| {
            self.survivors[inst] = function.arena.alloc_slice_copy(&live.members);
            live.members.iter().for_each(|&value| spans[value].needs_root = true);
        };
        let reach = |values: &[Value], now: u32, spans: &mut Table<'a, Value, Span>| {
            values.iter().for_each(|&value| spans[value].end = spans[value].end.max(now));
        };
        for &block in cfg.reverse_postorder().iter().rev() {
            let terminator = function[block].terminator;
            // A check lets the collector run only when it fails, and then only its handler matters.
            if let Terminator::Try { inst, handler, .. } = terminator {
                live.add_edge(&self.liveness, handler);
                note(inst, &live, &mut spans);
            }
            terminator.edges().for_each(|edge| live.add_edge(&self.liveness, edge));
            live.add(&self.liveness, terminator.args());
            reach(&live.members, now, &mut spans);

            for &inst in function[block].insts.iter().rev() {
                now -= 1;
                if let Some(result) = function[inst].result {
                    live.remove(result);
                    spans[result].start = now;
                }
                if function[inst].op.effects().contains(Effects::SAFEPOINT) {
                    note(inst, &live, &mut spans);
                }
                live.add(&self.liveness, function[inst].args);
                reach(function[inst].args, now, &mut spans);
            }
            function[block].params.iter().for_each(|&param| spans[param].start = now - 1);
            now -= 2;
            live.clear();
        }
        spans
    }

    /// Lets values whose spans do not overlap share a root.
    fn assign(&mut self, function: &Function<'a>, spans: &Table<'a, Value, Span>) {
        let mut events = ArenaVec::new_in(function.arena);
        for value in spans.keys().filter(|&value| spans[value].needs_root) {
            events.extend([
                (spans[value].start, Event::Defined, value),
                (spans[value].end, Event::Dead, value),
            ]);
        }
        events.sort_unstable();
        let mut free = ArenaVec::new_in(function.arena);
        for &(_, event, value) in &events {
            match event {
                Event::Dead => free.extend(self.index[value]),
                Event::Defined => {
                    let root = free.pop().unwrap_or(self.count);
                    self.count = self.count.max(root + 1);
                    self.index[value] = Some(root);
                }
            }
        }
    }
}

/// An instruction's result may take the root of an argument that dies there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Dead,
    Defined,
}

/// A set of values that takes constant time to change, and time by its size to list or clear.
struct LiveSet<'a> {
    members: ArenaVec<'a, Value>,
    places: Table<'a, Value, Option<u32>>,
}

impl LiveSet<'_> {
    fn add(&mut self, liveness: &Liveness<'_>, values: &[Value]) {
        for &value in values {
            if liveness.is_tracked(value) && self.places[value].is_none() {
                self.places[value] = Some(self.members.len() as u32);
                self.members.push(value);
            }
        }
    }

    fn add_edge(&mut self, liveness: &Liveness<'_>, edge: Edge<'_>) {
        self.add(liveness, liveness.live_in(edge.target));
        self.add(liveness, edge.args);
    }

    fn remove(&mut self, value: Value) {
        if let Some(place) = self.places[value].take() {
            self.members.swap_remove(place as usize);
            if let Some(&moved) = self.members.get(place as usize) {
                self.places[moved] = Some(place);
            }
        }
    }

    fn clear(&mut self) {
        self.members.drain(..).for_each(|value| self.places[value] = None);
    }
}
