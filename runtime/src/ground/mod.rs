//! The ground floor: what the user has asked for, what the system allows, and the console.
//!
//! Every floor reads these, the lowest too, and they know nothing of Java's objects.

mod annex;
pub(crate) mod bundle;
mod chains;
pub(crate) mod config;
pub(crate) mod console;
pub(crate) mod flags;
mod free_list;
mod given;
pub(crate) mod limits;
pub(crate) mod platform;
mod state;

pub(crate) use annex::{Annex, AnnexOf};
pub(crate) use chains::Chains;
pub(crate) use free_list::FreeList;
pub(crate) use given::Given;
pub(crate) use state::state;
