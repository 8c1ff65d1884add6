//! oatmill's passes from IR to IR, which `docs/passes.md` describes.
//!
//! Each takes a valid function and leaves it valid and swept. All but [`resolve`] and
//! [`ssa_transform`] need SSA. They allocate only in the function's arena and never recurse.
//!
//! This crate is internal to oatmill and makes no promise of stability.

#![forbid(unsafe_code)]

mod bb_opt;
mod code_layout;
mod constant_prop;
mod devirtualize;
mod inline;
mod intrinsics;
mod null_check_elimination;
mod resolve;
mod shared;
mod ssa_transform;

pub use bb_opt::bb_opt;
pub use code_layout::code_layout;
pub use constant_prop::constant_prop;
pub use devirtualize::devirtualize;
pub use inline::inline;
pub use intrinsics::intrinsics;
pub use null_check_elimination::null_check_elimination;
pub use resolve::resolve;
pub use ssa_transform::ssa_transform;

/// The type of every pass.
pub type Pass = for<'a> fn(&mut oatmill_ir::Function<'a>, &'a dyn oatmill_ir::Program);
