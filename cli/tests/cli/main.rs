//! The `oatmill` command, as a user meets it.

mod bad_input;
mod cache;
mod compile;
mod compile_again;
mod dalvik;
mod dump;
mod inputs;
mod jit;
mod launcher;
mod opt;
mod pages;
mod process;
mod profile;
mod reports;
mod reports_diff;
mod sandbox;
mod startup;
mod tiers;
mod tracing;
