//! The tools that narrow a failure down by running a command again and again.

pub(crate) mod bisect;
pub(crate) mod reduce;
mod trial;
