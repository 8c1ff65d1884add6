//! JVM and DEX bytecode to IR.
//!
//! A front end decodes its format, checks structure and value kinds, and maps its locals to typed
//! registers. What each instruction means is written once, in the emitter that both drive. No class
//! is loaded: every reference stays symbolic. What takes classes to check is left to [`verify()`].
//!
//! This crate is internal to oatmill and makes no promise of stability.

#![forbid(unsafe_code)]

mod desugar;
mod dex;
mod emit;
mod jvm;
pub mod listing;
mod null;
mod rejection;
mod verify;

use oatmill_classpath::{Class, Code, Method};
use oatmill_ir::{Arena, ArenaVec, Function, LineStart, Position};
pub use rejection::Rejection;
pub use verify::{
    Hierarchy, Lookup, Subject, Verdict, conditions_of, verify, verify_by, verify_in,
};

/// Translates a method of `class` into a function over registers.
pub fn build<'a>(
    arena: &'a Arena,
    class: &'a Class,
    method: Method<'a>,
) -> Result<Function<'a>, Rejection> {
    let code = method.code()?.ok_or_else(|| Rejection::new("the method has no code"))?;
    let mut emit = emit::Emitter::new(arena, class, method);
    let mut function = match code {
        Code::Jvm(code) => jvm::build(emit, code),
        Code::Dex(code) => dex::translate(&mut emit, method, code).map(|()| emit.finish()),
    }?;
    let mut lines = ArenaVec::new_in(arena);
    code.each_line(|start, line| lines.push(LineStart { position: Position(start), line }));
    function.lines = lines.into_bump_slice();
    Ok(function)
}

/// The message for a `NullPointerException` at a position in a method, if the instruction there is
/// one that fails on null.
pub fn null_pointer_message(method: Method<'_>, position: u32) -> Option<String> {
    let arena = &Arena::default();
    match method.code().ok()?? {
        Code::Jvm(code) => null::message(&jvm::Stacks::new(arena, code)?, method, position),
        Code::Dex(code) => {
            let analysis = dex::analyse(arena, method, code).ok()?;
            null::message(&dex::Registers { code, ty: method.ty(), analysis }, method, position)
        }
    }
}
