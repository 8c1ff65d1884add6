//! Timing splits for a compiler's stages, and their cumulative breakdown.
//!
//! A [`Stage`] is a `tracing` span that is made once and entered many times. While a thread is in
//! [`Timings::record`], each instant belongs to its innermost stage, or else to the row `Other`.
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
mod collector;
mod effect;
mod growth;
mod lap;
mod ledger;
mod logger;
mod stage;
mod stopwatch;

pub use breakdown::{Breakdown, Row};
pub use collector::Timings;
pub use effect::Effect;
pub use growth::{Growth, Superlinear};
pub use lap::{Lap, Stretch};
pub use ledger::is_recording;
pub use stage::{Stage, StageGuard};
pub use stopwatch::{Elapsed, Stopwatch};
