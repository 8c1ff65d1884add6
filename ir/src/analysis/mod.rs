//! Facts about a function. Each is computed afresh by whoever needs it, so that none goes stale.

mod cfg;
mod definitions;
mod dominators;
mod liveness;
mod loops;
mod traces;

pub use cfg::Cfg;
pub use definitions::Definitions;
pub use dominators::Dominators;
pub use liveness::{Liveness, Reach};
pub use loops::Loops;
pub use traces::Traces;
