//! Compiled methods with their tables, and the `.oat` file that holds them.
//!
//! This crate is internal to oatmill and makes no promise of stability.

mod blob;

pub use blob::{Form, Frame, Relocation, Site, SiteKind, Target};
