//! Measures what any pass does to a function, from outside.

use oatmill_ir::{Arena, Function, Op};
use oatmill_timings::{Effect, Stage};

/// The state of a function and of its arena, as the last pass left it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Meter {
    instructions: i64,
    blocks: i64,
    checks: i64,
    /// The instructions that were ever made.
    made: usize,
    arena_bytes: usize,
    visits: u64,
}

impl Meter {
    /// For a function that is yet to be built. There is no meter unless the job is timed.
    pub(crate) fn before_building(arena: &Arena) -> Option<Self> {
        oatmill_timings::is_recording().then(|| Self::default().resumed(arena))
    }

    pub(crate) fn of(function: &Function<'_>) -> Option<Self> {
        oatmill_timings::is_recording().then(|| Self::default().read(function))
    }

    /// Forgets what anything but a pass has spent since the last reading.
    pub(crate) fn resumed(self, arena: &Arena) -> Self {
        let arena_bytes = arena.allocated_bytes() - arena.chunk_capacity();
        Self { arena_bytes, visits: oatmill_ir::visits(), ..self }
    }

    /// The size of the function.
    pub(crate) fn instructions(&self) -> u64 {
        self.instructions as u64
    }

    /// Gives `stage` what has changed since the last reading, and takes a new one.
    pub(crate) fn charge(self, stage: &'static Stage, function: &Function<'_>) -> Self {
        let mut effect = Effect::default();
        effect.visits = oatmill_ir::visits().wrapping_sub(self.visits);
        let now = self.read(function);
        effect.instructions_removed = self.instructions - now.instructions;
        effect.blocks_removed = self.blocks - now.blocks;
        effect.checks_removed = self.checks - now.checks;
        effect.arena_bytes = now.arena_bytes.saturating_sub(self.arena_bytes) as u64;
        stage.add_effect(effect);
        now
    }

    fn read(self, function: &Function<'_>) -> Self {
        let (instructions, blocks) = (function.size() as i64, function.order.len() as i64);
        // Many passes find nothing to do, and none removes a check without changing one of these.
        let made = function.inst_count();
        let is_same = (instructions, blocks, made) == (self.instructions, self.blocks, self.made);
        let checks = if is_same { self.checks } else { function.count(is_check) as i64 };
        Self { instructions, blocks, checks, made, ..self }.resumed(function.arena)
    }
}

fn is_check(op: &Op<'_>) -> bool {
    matches!(
        op,
        Op::NullCheck
            | Op::BoundsCheck
            | Op::ZeroCheck
            | Op::CastCheck(..)
            | Op::StoreCheck
            | Op::InitCheck(_)
            | Op::FieldCheck(_)
            | Op::MethodCheck(_)
            | Op::SuspendCheck
    )
}

#[cfg(test)]
mod tests {
    use oatmill_timings::Timings;

    use super::*;

    static PASS: Stage = Stage::new("Pass");

    /// The effect of a pass that walks the function so many times, and then removes its check.
    fn effect(walks: usize) -> Effect {
        let text = "function T.f(I)I static ssa {\nb0(v0:int):\nzero_check v0\nreturn v0\n}";
        let (arena, timings) = (Arena::with_capacity(1 << 16), Timings::new());
        let mut function = oatmill_ir::parse(&arena, text).unwrap().remove(0);
        timings.record(|| {
            let meter = Meter::of(&function).unwrap();
            (0..walks).for_each(|_| assert_eq!(function.size(), 2));
            arena.alloc([0_u8; 24]);
            function[oatmill_ir::Block::ENTRY].insts.clear();
            function.add_block();
            meter.charge(&PASS, &function);
        });
        timings.breakdown().row("Pass").unwrap().effect.unwrap()
    }

    #[test]
    fn changes_are_counted_both_ways_and_another_walk_shows() {
        let (once, twice) = (effect(1), effect(2));
        assert_eq!(
            (once.instructions_removed, once.blocks_removed, once.checks_removed),
            (0, -1, 1)
        );
        assert!(once.arena_bytes >= 24 && once.arena_bytes == twice.arena_bytes);
        assert!(twice.visits > once.visits);
    }
}
