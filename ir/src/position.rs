//! Where in the bytecode an instruction came from.
//!
//! A function's positions start with its own method's offsets. Each inlined call then takes the
//! next unused range for its callee's. So one number names a whole chain of frames, and no pass
//! need know of inlining to keep stack traces exact.

use oatmill_model::MethodRef;

use crate::Function;

/// The offset of a bytecode instruction, in bytes for a class file and in code units for DEX, plus
/// the start of its method if that is [`Inlined`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position(pub u32);

/// A call that its callee's body has replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inlined<'a> {
    /// The position of the callee's offset 0. Its range ends where the next one starts.
    pub start: Position,
    /// The callee, by the class that declares it.
    pub method: MethodRef<'a>,
    /// The call, which may itself lie in an earlier inlined method.
    pub call: Position,
}

/// Where the bytecode of a source line begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names explain the fields")]
pub struct LineStart {
    pub position: Position,
    pub line: u32,
}

impl<'a> Function<'a> {
    /// The inlined method that a position lies in, unless it is in the function's own.
    pub fn inlined_at(&self, position: Position) -> Option<&Inlined<'a>> {
        self.inlined[..self.inlined.partition_point(|inlined| inlined.start <= position)].last()
    }

    /// The method that a position lies in, and the offset there.
    pub fn locate(&self, position: Position) -> (MethodRef<'a>, u32) {
        self.inlined_at(position).map_or((self.method, position.0), |inlined| {
            (inlined.method, position.0 - inlined.start.0)
        })
    }
}
