//! `Method.invoke` and `Constructor.newInstance`, once the JDK has checked access.

use oatmill_classpath::AccessFlags;

use super::boxing::throw_mismatch;
use super::{boxed, method_of, unboxed};
use crate::classes::exception::non_null;
use crate::classes::instances;
use crate::classes::jdk::lang::CLASS;
use crate::execution::call;
use crate::library::jdk::reflect::{
    CONSTRUCTOR_FIELDS, ExecutableFields, INSTANTIATION, INVOCATION_TARGET, METHOD_FIELDS,
};
use crate::library::prelude::*;

pub(crate) fn call_method<'t>(
    thread: &'t Thread,
    reflected: Object,
    receiver: Option<Object>,
    args: Option<Object>,
) -> Result<Option<Object<'t>>> {
    let method = method_of(thread, reflected);
    method.class().initialize(thread)?;
    let (mut target, mut values) = (method, Vec::new());
    if !method.is_static() {
        let receiver = non_null(thread, receiver)?;
        if !receiver.class().is_subtype_of(method.class()) {
            let message = "object is not an instance of declaring class";
            return Err(Exception::ILLEGAL_ARGUMENT.throw(thread, message));
        }
        if !method.flags().contains(AccessFlags::PRIVATE) {
            target = wrapping(thread, receiver.class().select(thread, method))?;
        }
        values.push(receiver.into());
    }
    convert_args(thread, &METHOD_FIELDS, reflected, args, &mut values)?;
    let result = wrapping(thread, call::call(thread, target, &values))?;
    method.reference().ty.result().map_or(Ok(None), |ty| boxed(thread, ty.storage(), result))
}

pub(crate) fn call_constructor<'t>(
    thread: &'t Thread,
    reflected: Object,
    args: Option<Object>,
) -> Result<Object<'t>> {
    let constructor = method_of(thread, reflected);
    let class = constructor.class();
    class.initialize(thread)?;
    if class.flags().contains(AccessFlags::ABSTRACT) {
        return Err(INSTANTIATION.throw(thread, class.java_name()));
    }
    let object = instances::new_object(thread, class)?;
    let mut values = vec![object.into()];
    convert_args(thread, &CONSTRUCTOR_FIELDS, reflected, args, &mut values)?;
    wrapping(thread, call::call(thread, constructor, &values)).map(|_| object)
}

/// Appends the elements of `args`, as the types of the parameters.
fn convert_args<'t>(
    thread: &'t Thread,
    fields: &ExecutableFields,
    reflected: Object,
    args: Option<Object>,
    values: &mut Vec<Value<'t>>,
) -> Result<()> {
    let types = non_null(thread, fields.parameter_types.get(thread, reflected).object())?;
    if args.map_or(0, Object::length) != types.length() {
        return Err(Exception::ILLEGAL_ARGUMENT.throw(thread, "wrong number of arguments"));
    }
    for index in 0..types.length() {
        let ty = Class::of_mirror(non_null(thread, types.element(thread, index))?);
        let arg = args.and_then(|args| args.element(thread, index));
        values.push(match ty.storage() {
            Some(storage) if ty.is_primitive() => unboxed(thread, arg, storage)?,
            _ if arg.is_none_or(|arg| arg.class().is_subtype_of(ty)) => arg.into(),
            _ => return Err(throw_mismatch(thread)),
        });
    }
    Ok(())
}

/// Makes any exception the cause of an `InvocationTargetException`.
fn wrapping<T>(thread: &Thread, result: Result<T>) -> Result<T> {
    result.map_err(|thrown| {
        let cause = thread.catch(thrown).into();
        INVOCATION_TARGET.throw_with(thread, "(Ljava/lang/Throwable;)V", &[cause])
    })
}

/// An instance on which no constructor has run, as `Unsafe` and JNI make one.
pub(crate) fn allocate(thread: &Thread, class: Class) -> Result<Object<'_>> {
    let abstract_kinds = AccessFlags::ABSTRACT | AccessFlags::INTERFACE;
    if class.is_primitive() {
        Err(INSTANTIATION.throw_bare(thread))
    } else if class.parsed().is_none_or(|parsed| parsed.flags().intersects(abstract_kinds)) {
        Err(INSTANTIATION.throw(thread, class.java_name()))
    } else if CLASS.loaded() == Some(class) {
        Err(Exception(ClassName::plain("java/lang/IllegalAccessException"))
            .throw(thread, class.java_name()))
    } else {
        class.initialize(thread)?;
        instances::new_object(thread, class)
    }
}
