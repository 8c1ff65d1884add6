//! Containers, class-file and DEX parsing, one class model, resolution and layout.
//!
//! This crate is internal to oatmill and makes no promise of stability.

mod class;
pub mod classfile;
mod container;
pub mod dex;
mod error;
mod jdk;
mod lambda;
pub mod link;
mod memo;
mod path;
mod reader;
mod search;
mod stubs;

pub use class::{
    AccessFlags, Bootstrap, CallSite, Class, Code, Constant, Constants, Field, HandleKind,
    HandleTarget, ImplicitCast, Member, Method, MethodHandle,
};
pub use container::{JarWriter, Manifest};
pub use error::{Error, Origin};
pub use jdk::{Jdk, JdkImage};
pub use lambda::Lambda;
pub use memo::Memo;
pub use path::{
    ClassEntry, ClassPath, DependencySink, Dex, Element, Fingerprints, MethodResolver, Role,
    Source, dex_in, expand_wildcard, files_of_folder, is_loadable, is_loadable_part,
    loadable_parts, parts_of,
};
pub use reader::FormatError;
pub use search::{files_in_archive, search_archive};
pub use stubs::write_stubs;
