//! Compiled methods with their tables, and the `.oat` file that holds them.
//!
//! A back end packages each method as a [`Blob`] with a [`BlobBuilder`]. [`link`] joins blobs,
//! [`Linked::write`] stores them, and [`OatFile`] reads them in place.
//!
//! This crate is internal to oatmill and makes no promise of stability.

mod blob;
mod builder;
mod disassembly;
mod elf;
mod file;
mod header;
mod interner;
mod isa;
mod link;
mod method_tables;
mod packing;
mod relocation;
mod schema;
mod slot;

pub use blob::Blob;
pub use builder::{BlobBuilder, MAX_ALIGNMENT};
pub use disassembly::disassemble;
pub use elf::{FORMAT_VERSION, Segment};
pub use file::{Class, Method, OatFile, Problem, ReadError};
pub use header::{Header, Input, Role};
pub use link::{LinkError, Linked, link};
pub use method_tables::{Frame, MethodTables, Roots, Site, SiteKind};
pub use packing::ColumnSize;
pub use relocation::{Form, Relocation, Target};
pub use slot::SlotKind;
