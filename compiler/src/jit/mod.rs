//! The pipeline, for a runtime that brings its own functions and its own [`Program`].
//!
//! This is internal to oatmill and makes no promise of stability.

mod loop_entry;
mod loop_exit;

use std::fmt::Display;

pub use loop_entry::{LoopEntry, enter_at_loop};
pub use oatmill_backends::foreign;
use oatmill_ir::{Arena, Function, Op, Program};
use oatmill_model::MethodRef;
use oatmill_oat::Blob;
pub use oatmill_passes::{MAX_CALLEE_BYTES, has_intrinsic, prepare_callee};

pub use crate::own_frames::needs_own_frame;
use crate::worker::Worker;
use crate::{Options, Problem, Target};

/// Has a function's baseline code count how often it runs, and be able to leave a hot loop.
pub fn make_counted(function: &mut Function<'_>) {
    let instructions = function.order.iter().flat_map(|&block| function.instructions(block));
    let has_loop = { instructions }.any(|instruction| instruction.op == Op::SuspendCheck);
    function.is_resumable = has_loop;
    function.is_counted = has_loop || function.method.name != "<clinit>";
}

/// What one thread keeps from method to method.
pub struct Compiler<'o>(Worker<'o>);

impl<'o> Compiler<'o> {
    /// A compiler for one target.
    pub fn new(options: &'o Options, target: &'o Target) -> Self {
        Self(Worker::new(options, [target]))
    }

    /// Whether the options let a method be compiled at all.
    pub fn admits(&self, method: MethodRef<'_>) -> bool {
        self.0.options.selects(method, 0)
    }

    /// The remarks and the IR that the options have asked for, since this was last called.
    pub fn take_output(&mut self) -> String {
        self.0.runner.output.take_text()
    }

    /// Runs `BuildMIRGraph`, which is `front_end`.
    pub fn build<'a, E: Display>(
        &mut self,
        arena: &'a Arena,
        subject: impl Display,
        front_end: impl FnOnce() -> Result<Function<'a>, E>,
    ) -> Result<Function<'a>, Problem> {
        self.0.runner.build(arena, front_end).map_err(|failure| Problem::new(subject, failure))
    }

    /// Takes that the rest of the way.
    pub fn compile<'a>(
        &mut self,
        function: Function<'a>,
        program: &'a dyn Program,
        bytecode_size: u32,
    ) -> Result<Blob, Problem> {
        let method = function.method;
        let blobs = self.0.compile_function(function, program, bytecode_size);
        Ok(blobs.map_err(|failure| Problem::new(method, failure))?.remove(0))
    }
}
