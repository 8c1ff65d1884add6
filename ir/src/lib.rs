//! oatmill's intermediate representation, with its text form, verifier and analyses.
//!
//! A [`Function`] lives in one arena and names its parts by typed 32-bit indices. Front ends build
//! it over typed virtual registers, and `SSATransform` rewrites it in place into SSA, where block
//! parameters play the part of phis. `docs/ir.md` teaches it from an example.
//!
//! This crate is internal to oatmill and makes no promise of stability.

#![forbid(unsafe_code)]

pub mod analysis;
mod arena;
mod assumption;
mod condition;
mod entity;
mod function;
mod intrinsic;
mod kernel;
mod literal;
mod op;
mod operand;
mod packed_states;
mod position;
mod profile;
mod program;
mod terminator;
mod text;
mod verifier;
mod visits;

pub use arena::{Arena, ArenaMap, ArenaVec, BitSet, arena_map, filled};
pub use assumption::{Assumption, Checkpoint, FrameState, Source, StateItem};
pub use condition::Condition;
pub use entity::{Block, Entity, Inst, Table, Value};
pub use function::{BlockData, Form, Function, Instruction};
pub use intrinsic::{Intrinsic, Overload};
pub use kernel::{Kernel, Step};
pub use literal::{KnownObject, Linkage, Literal, Route};
pub use oatmill_model::{Fact, FactTest};
pub use op::{Effects, Op, Opcode};
pub use operand::{
    ArrayData, Barrier, Bias, BinaryOp, Class, Constant, Field, Guess, Method, Nullness, Readiness,
};
pub use packed_states::{Location, PackedStates};
pub use position::{Inlined, LineStart, Position};
pub use profile::{BranchCounts, Receivers};
pub use program::{Callee, Implementation, Neighbours, Program, RuntimeField, Type};
pub use terminator::{Case, Edge, Terminator};
pub use text::{ParseError, Printer, numbered_lines, parse};
pub use verifier::{VerifyError, verify};
pub use visits::{visits, without_visits};
