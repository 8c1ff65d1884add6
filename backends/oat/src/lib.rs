//! Compiled methods with their tables, and the `.oat` file that holds them.
//!
//! This crate is internal to oatmill and makes no promise of stability.

mod blob;
mod builder;
mod interner;
mod method_tables;
mod packing;
mod relocation;
mod schema;
mod slot;

pub use blob::Blob;
pub use builder::{BlobBuilder, MAX_ALIGNMENT};
pub use method_tables::{Frame, MethodTables, Roots, Site, SiteKind};
pub use packing::ColumnSize;
pub use relocation::{Form, Relocation, Target};
pub use slot::SlotKind;
