//! The execution floor: compiled code, the interpreter and the JIT, and the frames of all three.
//!
//! Every call from Rust goes through [`call::call_words`], which chooses by the method's body.

pub(crate) mod bytecode;
pub(crate) mod call;
pub(crate) mod code;
pub(crate) mod continuation;
pub(crate) mod interpreter;
pub(crate) mod jit;
pub(crate) mod method_trace;
pub(crate) mod redefinition;
pub(crate) mod saved_profile;
pub(crate) mod stack;
pub(crate) mod symbols;
pub(crate) mod unloading;

use oatmill_model::MethodRef;

use self::prelude::*;
use crate::ground::Given;
use crate::ground::state;

/// All that changes on this floor, but for the tables that `tests/floors.rs` lists.
static EXECUTION: State = State::new();

state! {
    mod code, interpreter, jit, method_trace, redefinition, symbols;
}

pub(crate) static UPCALLS: Given<dyn Upcalls> = Given::new();

/// What execution needs from above: JNI, and `java.lang.invoke`. `host` and `offset` name a
/// `CallDynamic`.
pub(crate) trait Upcalls: Sync {
    /// Calls the C function of a native method.
    ///
    /// # Safety
    ///
    /// The words suit the method's type, and no safepoint has come since they were taken.
    unsafe fn call_native(&self, thread: &Thread, method: Method, args: &[u64]) -> Result<u64>;

    /// Links that call, and returns an adapter with its type.
    fn link_site(&self, thread: &Thread, host: Method, offset: u32) -> Result<Method>;

    /// That adapter, if the call has been linked. Any thread may ask.
    fn linked_site(&self, host: Method, offset: u32) -> Option<Method>;

    /// How the JIT may foresee a call of one of the JDK's methods.
    fn rule_for(&self, method: MethodRef<'_>) -> Option<jit::Rule>;

    /// The kinds of a `CallDynamic`'s arguments. This is no safepoint.
    fn arg_kinds(&self, host: Method, offset: u32) -> Vec<Kind>;

    /// What it may cache of a `VarHandle`, once that is known. This is no safepoint.
    fn variable_key(&self, host: Method, offset: u32, handle: RawRef<'_>) -> Option<u32>;
}

/// What nearly every module needs, from this floor up.
pub(crate) mod prelude {
    pub(crate) use super::stack::{CallStack, Stack};
    pub(crate) use crate::classes::prelude::*;
}
