//! The `oatmill` command, as a user meets it.

mod bad_input;
mod cache;
mod compile;
mod compile_again;
mod dalvik;
mod dump;
mod facts;
mod file_tests;
mod in_a_build;
mod inputs;
mod jit;
mod launcher;
mod opt;
mod pages;
mod process;
mod profile;
mod remarks;
mod reports;
mod reports_diff;
mod reports_show;
mod sandbox;
mod startup;
mod tiers;
mod tracing;
mod triage;
mod walkthrough;
