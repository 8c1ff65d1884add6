//! Random programs, which must do under oatmill what they do on `java`.
//!
//! A seed gives a [`Program`], which is written as Java and as smali. An [`Oracle`] builds many into
//! a [`Batch`], and a [`Campaign`] runs batches in each [`Way`] and shrinks what fails.

mod batch;
mod campaign;
mod dice;
mod generate;
mod java;
mod library;
mod model;
mod shrink;
mod smali;
mod way;

pub use batch::{Batch, Bytecode, Oracle};
pub use campaign::Campaign;
pub use model::Program;
pub use way::Way;
