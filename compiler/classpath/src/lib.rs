//! Containers, class-file and DEX parsing, one class model, resolution and layout.
//!
//! This crate is internal to oatmill and makes no promise of stability.

mod class;
pub mod classfile;
pub mod dex;
mod lambda;
mod reader;

pub use class::{
    AccessFlags, Bootstrap, CallSite, Class, Code, Constant, Constants, Field, HandleKind, Member,
    Method, MethodHandle, Target,
};
pub use lambda::Lambda;
pub use reader::FormatError;
