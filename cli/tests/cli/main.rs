//! The `oatmill` command, as a user meets it.

mod bad_input;
mod compile;
mod opt;
mod reports;
mod sandbox;
