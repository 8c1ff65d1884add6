//! oatmill's passes from IR to IR, which `docs/passes.md` describes.
//!
//! Each is a module with a function `run`, and a row of the [`PIPELINE`]. It takes a valid function
//! and leaves it valid and swept. It allocates only in the function's arena, and recurses to no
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
mod lock_elision;
mod loop_peeling;
mod loop_predication;
mod loop_unswitching;
mod null_check_elimination;
mod pipeline;
pub mod remarks;
mod resolve;
mod scalar_replacement;
mod shared;
mod ssa_transform;
mod suspend_check_elimination;
mod vectorization;
mod write_barrier_elimination;

pub use inline::{MAX_CALLEE_BYTES, prepare_callee};
pub use intrinsics::covers as has_intrinsic;
pub use pipeline::{Need, PIPELINE, Row, Transform};
