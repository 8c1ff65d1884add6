//! How often each block of a hot method runs, by its branch counts and its loops.

use std::ops::Mul;

use oatmill_ir::analysis::{Cfg, Dominators, Loops};
use oatmill_ir::{Block, Function, Table};

/// Runs for each call of the method, in fixed point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Frequency(u32);

const FRACTION_BITS: u32 = 12;
/// The iterations that a loop is taken to make. The counts of one that is still running tell nothing.
const ITERATIONS: u32 = 8;

impl Frequency {
    pub(super) const NEVER: Self = Self(0);
    pub(super) const ONCE: Self = Self::ratio(1, 1);

    /// `part` is at most 2 to the 19th times `whole`.
    pub(super) const fn ratio(part: u64, whole: u64) -> Self {
        Self(((part << FRACTION_BITS) / whole) as u32)
    }

    /// That of a cold block is [`Self::NEVER`], and no other is.
    ///
    /// Where there are no counts, each successor may be the one that always follows. So no call
    /// loses its allowance for what is not known.
    pub(super) fn of_blocks<'a>(function: &Function<'a>, cfg: &Cfg<'a>) -> Table<'a, Block, Self> {
        let is_cold = crate::shared::cold_blocks(function, cfg);
        let dominators = Dominators::new(function, cfg);
        let loops = Loops::new(function, cfg, &dominators);
        let mut frequencies = function.per_block(Self::NEVER);
        let mut inflow = function.per_block(0_u32);
        for &block in cfg.reverse_postorder().iter().filter(|&&block| !is_cold[block]) {
            let depth = loops.depth(block);
            // Without counts, the ways that meet here add up to more than there was.
            let arrivals = dominators
                .idom(block)
                .map_or(Self::ONCE.0, |above| inflow[block].min(frequencies[above].0));
            let rounds = if loops.is_header(block) { ITERATIONS } else { 1 };
            let own = Self(arrivals.max(1).saturating_mul(rounds));
            frequencies[block] = own;

            let end = &function[block].terminator;
            let total = end.counts().map(|[yes, no]| u64::from(yes) + u64::from(no));
            for edge in end.edges() {
                let loops_left = depth.saturating_sub(loops.depth_of_edge(cfg, block, edge.target));
                let flow = match (loops.innermost(block).filter(|_| loops_left > 0), total) {
                    // Whatever enters a loop may leave it here, though nothing has so far.
                    (Some(header), _) => {
                        frequencies[header].0 / ITERATIONS.saturating_pow(loops_left)
                    }
                    (None, Some(total)) => (own * Self::ratio(edge.count.into(), total)).0,
                    (None, None) => own.0,
                };
                inflow[edge.target] = inflow[edge.target].saturating_add(flow);
            }
        }
        frequencies
    }
}

impl Mul for Frequency {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = (u64::from(self.0) * u64::from(other.0)) >> FRACTION_BITS;
        Self(product.try_into().unwrap_or(u32::MAX))
    }
}
