//! Calls a method, whether it is compiled, interpreted or native.

use crate::classes::Body;
use crate::execution::prelude::*;
use crate::execution::stack::Activation;
use crate::execution::{UPCALLS, code, interpreter, jit};

/// Calls exactly this method, whose class is initialised, with a word for any receiver and each
/// parameter. The callee answers for the references among them; one that comes back is good until
/// the next safepoint.
///
/// A continuation that yields meanwhile gives the result to the next Java frame, and not to this
/// call. So a caller that would do more than return it must be an [`Activation::Runtime`].
///
/// # Safety
///
/// The words suit the method's type, and no safepoint has come since they were taken.
pub(crate) unsafe fn call_words(thread: &Thread, method: Method, args: &[u64]) -> Result<u64> {
    thread.check_stack()?;
    // SAFETY: each has the same contract, and checking the stack is no safepoint unless it throws.
    unsafe {
        match method.body() {
            Body::Compiled(entry) => code::call(thread, method, entry, args),
            Body::Bytecode if jit::is_eager_for(method) => {
                jit::request(method);
                call_words(thread, method, args)
            }
            Body::Bytecode => interpreter::run(thread, method, args),
            Body::Replaced(successor) => call_words(thread, successor, args),
            Body::Builtin(native) => {
                thread.scope(|thread| thread.within_native(method, || native(thread, args)))
            }
            Body::Jni => thread.scope(|thread| {
                thread.within_native(method, || UPCALLS.call_native(thread, method, args))
            }),
            Body::Adapter(adapter) => thread.scope(|thread| adapter.call(thread, args)),
            Body::Abstract => {
                let receiver =
                    RawRef::from_bits(args[0] as u32).expect("the caller has checked it");
                Err(crate::classes::throw_abstract(thread, method, receiver.class()))
            }
        }
    }
}

/// Like [`call_words`], with values.
pub(crate) fn call<'t>(thread: &'t Thread, method: Method, args: &[Value]) -> Result<Value<'t>> {
    let words: Vec<u64> = args.iter().map(|arg| arg.word()).collect();
    let suits = |(arg, &kind): (&Value, _)| matches!(arg, Value::Ref(_)) == (kind == Kind::Ref);
    debug_assert!(args.iter().zip(method.arg_kinds()).all(suits));
    // SAFETY: the words are fresh, and the arguments are the method's.
    unsafe {
        let result = thread.within(Activation::Runtime, || call_words(thread, method, &words))?;
        Ok(Value::from_word(thread, method.result_kind(), result))
    }
}

/// Calls what the class of the first argument, which is not null, has for this method.
pub(crate) fn call_virtual<'t>(
    thread: &'t Thread,
    method: Method,
    args: &[Value],
) -> Result<Value<'t>> {
    let receiver = args[0].object().expect("the receiver is not null");
    call(thread, receiver.class().select(thread, method)?, args)
}
