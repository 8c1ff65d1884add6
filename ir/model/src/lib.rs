//! What oatmill's compiler and runtime share: value kinds, symbolic references, memory layouts,
//! the runtime's helpers and the [`Resolver`]. `docs/abi.md` explains how they fit together.
//!
//! This crate is internal to oatmill and makes no promise of stability.

#![forbid(unsafe_code)]

mod access;
mod descriptor;
mod fact;
mod helper;
mod isa;
mod kind;
pub mod layout;
mod mutf8;
mod resolver;
mod slot;
mod symbol;
mod transcript;

pub use access::{AccessMode, Coordinates, VariableUse};
pub use descriptor::{FieldType, MethodType};
pub use fact::{Fact, FactTest};
pub use helper::{Convention, DECLINED, Helper, HelperSignature, Operand};
pub use isa::Isa;
pub use kind::{Kind, Storage};
pub use mutf8::Mutf8;
pub use resolver::{
    CallKind, ClassBinding, FieldAccess, FieldBinding, MethodBinding, Record, Resolver, Unresolving,
};
pub use slot::Slot;
pub use symbol::{ClassName, FieldRef, MethodRef};
pub use transcript::transcribe;
