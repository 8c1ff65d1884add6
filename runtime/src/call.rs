//! Calls a method, whether it is compiled, interpreted or native.

use oatmill_classpath::AccessFlags;

use crate::classes::Body;
use crate::jdk::lang::CLASS;
use crate::jdk::reflect::INSTANTIATION;
use crate::prelude::*;
use crate::{code, heap, interpreter, jit, jni};

const ILLEGAL_ACCESS: Exception = Exception(ClassName::plain("java/lang/IllegalAccessException"));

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
        Body::Jni => {
            thread.scope(|| thread.within_native(method, || jni::call_native(thread, method, args)))
        }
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

/// An instance on which no constructor has run, as `Unsafe` and JNI make one.
pub(crate) fn allocate(thread: &Thread, class: Class) -> Result<Object> {
    let abstract_kinds = AccessFlags::ABSTRACT | AccessFlags::INTERFACE;
    if class.is_primitive() {
        Err(INSTANTIATION.throw_bare(thread))
    } else if class.parsed().is_none_or(|parsed| parsed.flags().intersects(abstract_kinds)) {
        Err(INSTANTIATION.throw(thread, class.java_name()))
    } else if CLASS.loaded() == Some(class) {
        Err(ILLEGAL_ACCESS.throw(thread, class.java_name()))
    } else {
        class.initialize(thread)?;
        heap::new_object(thread, class)
    }
}

/// Initialises a class, allocates an instance and runs the constructor with this descriptor.
pub(crate) fn construct(
    thread: &Thread,
    class: Class,
    descriptor: &str,
    args: &[Value],
) -> Result<Object> {
    class.initialize(thread)?;
    let Some(constructor) = class.declared_method("<init>", descriptor) else {
        return Err(Exception::NO_SUCH_METHOD
            .throw(thread, format_args!("{}.<init>{descriptor}", class.name().dotted())));
    };
    let object = heap::new_object(thread, class)?;
    call(thread, constructor, &[&[object.into()], args].concat())?;
    Ok(object)
}
