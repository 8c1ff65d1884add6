//! Calls a method, whether it is compiled, interpreted or native.

use crate::classes::Body;
use crate::execution::prelude::*;
use crate::execution::{UPCALLS, code, interpreter, jit};

/// Calls exactly this method, whose class is initialised, with a word for any receiver and each
/// parameter. The callee answers for the references among them; one that comes back is good until
/// the next safepoint.
pub(crate) fn call_words(thread: &Thread, method: Method, args: &[u64]) -> Result<u64> {
    thread.check_stack()?;
    match method.body() {
        Body::Compiled(entry) => code::call(thread, method, entry, args),
        Body::Bytecode if jit::is_eager_for(method) => {
            jit::request(method);
            call_words(thread, method, args)
        }
        Body::Bytecode => interpreter::run(thread, method, args),
        Body::Builtin(native) => {
            thread.scope(|| thread.within_native(method, || native(thread, args)))
        }
        Body::Jni => thread
            .scope(|| thread.within_native(method, || UPCALLS.call_native(thread, method, args))),
        Body::Adapter(adapter) => thread.scope(|| adapter.call(thread, args)),
        Body::Abstract => Err(crate::classes::throw_abstract(thread, method, args)),
    }
}

/// Like [`call_words`], with values.
pub(crate) fn call(thread: &Thread, method: Method, args: &[Value]) -> Result<Value> {
    let words: Vec<u64> = args.iter().map(|arg| arg.word()).collect();
    let result = call_words(thread, method, &words)?;
    Ok(Value::from_word(thread, method.result_kind(), result))
}

/// Calls what the class of the first argument, which is not null, has for this method.
pub(crate) fn call_virtual(thread: &Thread, method: Method, args: &[Value]) -> Result<Value> {
    let receiver = args[0].object().expect("the receiver is not null");
    call(thread, receiver.class().select(thread, method)?, args)
}
