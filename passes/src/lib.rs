//! oatmill's passes from IR to IR, which `docs/passes.md` describes.
//!
//! Each takes a valid function and leaves it valid and swept. [`resolve`] and [`intrinsics`] take
//! either form, [`ssa_transform`] and [`local_opt`] need registers, and the rest SSA. They allocate only in the function's arena, and recurse to no
//! depth that the function could choose.
//!
//! This crate is internal to oatmill and makes no promise of stability.

#![forbid(unsafe_code)]

mod bb_opt;
mod bounds_check_elimination;
mod code_layout;
mod constant_prop;
mod devirtualize;
mod gvn;
mod inline;
mod intrinsics;
mod jump_threading;
mod licm;
mod local_opt;
mod loop_peeling;
mod null_check_elimination;
mod resolve;
mod scalar_replacement;
mod shared;
mod ssa_transform;
mod suspend_check_elimination;
mod write_barrier_elimination;

pub use bb_opt::bb_opt;
pub use bounds_check_elimination::bounds_check_elimination;
pub use code_layout::code_layout;
pub use constant_prop::constant_prop;
pub use devirtualize::devirtualize;
pub use gvn::gvn;
pub use inline::{inline, prepare_callee};
pub use intrinsics::intrinsics;
pub use jump_threading::jump_threading;
pub use licm::licm;
pub use local_opt::local_opt;
pub use loop_peeling::loop_peeling;
pub use null_check_elimination::null_check_elimination;
pub use resolve::resolve;
pub use scalar_replacement::scalar_replacement;
pub use ssa_transform::ssa_transform;
pub use suspend_check_elimination::suspend_check_elimination;
pub use write_barrier_elimination::write_barrier_elimination;

/// The type of every pass.
pub type Pass = for<'a> fn(&mut oatmill_ir::Function<'a>, &'a dyn oatmill_ir::Program);
