//! The `oatmill` command, as a user meets it.

mod bad_input;
mod cache;
mod compile;
mod dalvik;
mod launcher;
mod opt;
mod reports;
mod sandbox;
