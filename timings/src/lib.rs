//! Timing splits for a compiler's stages, and their cumulative breakdown.
//!
//! While a thread is in [`Timings::record`], each instant of its CPU time belongs to its innermost
//! [`Stage`], or else to the row `Other`. The program's `tracing` subscriber sees stages as spans.
//!
//! ```
//! use oatmill_timings::{Stage, Timings};
//!
//! static PARSE: Stage = Stage::new("Parse");
//!
//! let timings = Timings::new();
//! timings.record(|| {
//!     let _parsing = PARSE.enter();
//!     PARSE.add_work("a b c".split(' ').count() as u64);
//! });
//! let breakdown = timings.breakdown();
//! assert_eq!(breakdown.row("Parse").map(|row| (row.calls, row.work)), Some((1, 3)));
//! print!("{breakdown}");
//! ```

#![forbid(unsafe_code)]

mod breakdown;
mod callsite;
mod collector;
mod counter;
mod cpu_clock;
mod effect;
mod events;
mod growth;
mod lap;
mod ledger;
mod logger;
#[doc(hidden)]
pub mod names;
mod samples;
mod stage;
mod stopwatch;
mod table;
mod tally;
mod units;

pub use breakdown::{Breakdown, Row};
pub use collector::Timings;
pub use counter::{Count, Counter, Outcome};
pub use effect::Effect;
pub use growth::{Growth, Superlinear};
pub use lap::{Lap, LapTimer, Stretch};
pub use ledger::{is_recording, recorded_time};
pub use samples::Samples;
pub use stage::{Stage, StageGuard};
pub use stopwatch::{Elapsed, Stopwatch};
pub use units::Seconds;
