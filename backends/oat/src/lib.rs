//! Compiled methods with their tables, and the `.oat` file that holds them.
//!
//! A back end packages each method as a [`Blob`] with a [`BlobBuilder`]. A [`Linker`] joins blobs,
//! [`Linked::write`] stores them, and [`OatFile`] reads them in place.
//!
//! This crate is internal to oatmill and makes no promise of stability.

mod blob;
mod builder;
mod catalog;
mod constants;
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
mod replace;
mod resumption;
mod schema;
mod size;
mod slot;
mod source;
mod string_pool;
pub mod x86;

pub use blob::{Blob, Tier};
pub use builder::{BlobBuilder, MAX_ALIGNMENT};
pub use catalog::Catalog;
pub use disassembly::{Line, SiteNote, SourceFrame, disassemble, lines, name_at, site_notes};
pub use elf::{FORMAT_VERSION, Segment};
pub use file::{Class, Method, OatFile, Problem, ReadError};
pub use header::{CodeOptions, Header, Input, Role};
pub use interner::Interner;
pub use link::{LinkError, Linked, Linker, OwnThread, Placed, Threads, link};
pub use method_tables::{Frame, Location, Locations, MethodTables, Roots, Site, SiteKind};
pub use relocation::{Form, Relocation, RelocationTarget};
pub use replace::replace_file;
pub use resumption::{Home, Resumption, Resumptions};
pub use size::Size;
pub use slot::SlotKind;
pub use source::{InlinedCall, fingerprint};
pub use string_pool::StringPool;
