//! Facts about a function. Each is computed afresh by whoever needs it, so that none goes stale.

mod cfg;
mod definitions;
mod dominators;
mod loops;

pub use cfg::Cfg;
pub use definitions::Definitions;
pub use dominators::Dominators;
pub use loops::Loops;
