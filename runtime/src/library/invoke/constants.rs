//! Constants as objects: for instructions that load them, and as arguments of bootstrap methods.

use oatmill_classpath::{Bootstrap, Constant, Constants, HandleTarget, MethodHandle};
use oatmill_model::{FieldType, MethodType};

use super::once::Outcomes;
use crate::classes::jdk::lang::{CLASS, OBJECT};
use crate::classes::{instances, signature, strings};
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::jdk::invoke::*;
use crate::library::prelude::*;
use crate::library::reflect;

state! {
    /// By a class, the address of one of its files, and a constant of that.
    pub(super) known: Outcomes<(Class, usize, Constant<'static>), Global> = Outcomes::new(),
}

/// The type of a constant that only the JDK can make.
pub(super) fn descriptor(constant: Constant<'static>) -> &'static [u8] {
    match constant {
        Constant::MethodHandle(_) => b"Ljava/lang/invoke/MethodHandle;",
        Constant::MethodType(_) => b"Ljava/lang/invoke/MethodType;",
        Constant::Dynamic { ty, .. } => ty.text().0,
        _ => unreachable!("{constant:?} needs no linking"),
    }
}

/// A constant of the file that has `user`'s code, boxed if it is a number.
pub(super) fn resolve<'t>(
    thread: &'t Thread,
    user: Method,
    constant: Constant<'static>,
) -> Result<Option<Object<'t>>> {
    let host = user.class();
    let boxed = |storage, value| reflect::boxed(thread, storage, value).map(Value::Ref);
    let value = match constant {
        Constant::Null => Value::NULL,
        Constant::Int(value) => boxed(Storage::Int, value.into())?,
        Constant::Long(value) => boxed(Storage::Long, value.into())?,
        Constant::Float(bits) => boxed(Storage::Float, f32::from_bits(bits).into())?,
        Constant::Double(bits) => boxed(Storage::Double, f64::from_bits(bits).into())?,
        Constant::String(text) => strings::constant(thread, text)?.into(),
        Constant::Class(name) => host.resolve_class(thread, name)?.mirror(thread)?.into(),
        Constant::PrimitiveClass(letter) => {
            Class::primitive(Storage::from_letter(letter)).mirror(thread)?.into()
        }
        Constant::MethodType(ty) => method_type(thread, host, ty)?.into(),
        Constant::MethodHandle(handle) => {
            once(thread, user, constant, |thread| method_handle(thread, host, handle))?
        }
        Constant::Dynamic { bootstrap, name, ty } => {
            once(thread, user, constant, |thread| dynamic(thread, user, bootstrap, name, ty))?
        }
    };
    Ok(value.object())
}

fn once<'t>(
    thread: &'t Thread,
    user: Method,
    constant: Constant<'static>,
    make: impl FnOnce(&Thread) -> Result<Value<'_>> + Threadless,
) -> Result<Value<'t>> {
    let (group, file) = (user.class().group(), std::ptr::from_ref(user.declared().class()).addr());
    let known = LIBRARY.invoke.constants.known.settle(
        thread,
        (group, (user.class(), file, constant)),
        |thread| Ok(group.global(make(thread)?.object())),
    )?;
    Ok(known.get(thread).into())
}

/// The `Class` of a type, or of `void`.
fn mirror<'t>(thread: &'t Thread, host: Class, ty: Option<FieldType<'_>>) -> Result<Object<'t>> {
    match ty.and_then(FieldType::class) {
        Some(name) => host.resolve_class(thread, name)?.mirror(thread),
        None => Class::primitive(ty.map(FieldType::storage)).mirror(thread),
    }
}

pub(super) fn method_type<'t>(
    thread: &'t Thread,
    host: Class,
    ty: MethodType<'_>,
) -> Result<Object<'t>> {
    let params = ty.params().map(|param| mirror(thread, host, Some(param)).map(Some));
    let params = params.collect::<Result<Vec<_>>>()?;
    let params = instances::new_object_array(thread, CLASS.load(thread)?, &params)?;
    let result = mirror(thread, host, ty.result())?;
    let found = FIND_METHOD_TYPE.call(thread, &[result.into(), params.into()])?;
    Ok(found.object().expect("a method type is not null"))
}

fn method_handle<'t>(
    thread: &'t Thread,
    host: Class,
    handle: MethodHandle<'_>,
) -> Result<Value<'t>> {
    let (class, name) = match handle.target {
        HandleTarget::Field(field) => (field.class, field.name),
        HandleTarget::Method(method, _) => (method.class, method.name),
    };
    let holder = host.resolve_class(thread, class)?;
    // The member must be there before its type's classes are looked for (JVMS 5.4.3.5).
    let is_polymorphic = || {
        let mut declared = holder.methods().map(Method::declared);
        declared.any(|method| method.name() == name && method.is_signature_polymorphic())
    };
    let ty = match handle.target {
        HandleTarget::Field(field) if holder.find_field(name, field.ty).is_none() => {
            return Err(holder.throw_missing_field(thread, name, field.ty));
        }
        HandleTarget::Field(field) => mirror(thread, host, Some(field.ty))?,
        HandleTarget::Method(method, Some(names_interface))
            if names_interface != holder.is_interface() =>
        {
            let [found, expected] = match names_interface {
                true => ["InterfaceMethodRef", "MethodRef"],
                false => ["MethodRef", "InterfaceMethodRef"],
            };
            let message = format_args!("Method '{method}' is a {found} and should be a {expected}");
            return Err(Exception::INCOMPATIBLE_CLASS_CHANGE.throw(thread, message));
        }
        HandleTarget::Method(method, _)
            if !is_polymorphic() && holder.find_method(name, method.ty).is_none() =>
        {
            let message = format_args!("'{}'", signature(Some(holder), method));
            return Err(Exception::NO_SUCH_METHOD.throw(thread, message));
        }
        HandleTarget::Method(method, _) => method_type(thread, host, method.ty)?,
    };
    let request = [
        host.mirror(thread)?.into(),
        (handle.kind as i32).into(),
        holder.mirror(thread)?.into(),
        strings::constant(thread, name)?.into(),
        ty.into(),
    ];
    LINK_HANDLE_CONSTANT.call(thread, &request)
}

fn dynamic<'t>(
    thread: &'t Thread,
    user: Method,
    bootstrap: u16,
    name: Mutf8<'_>,
    ty: FieldType<'_>,
) -> Result<Value<'t>> {
    // A constant may be among its own arguments, which the JVMS makes a `StackOverflowError`.
    thread.check_stack()?;
    let Constants::Jvm(pool) = user.declared().class().constants() else {
        unreachable!("only class files have dynamic constants")
    };
    let bootstrap =
        pool.bootstrap(bootstrap).map_err(|error| Exception::CLASS_FORMAT.throw(thread, error))?;
    let request =
        request(thread, user, &bootstrap, name, || mirror(thread, user.class(), Some(ty)))?;
    LINKERS.constant.call(thread, &request)
}

/// What the JDK needs to run a bootstrap method, resolved in the order of JVMS 5.4.3.6.
pub(super) fn request<'t>(
    thread: &'t Thread,
    user: Method,
    bootstrap: &Bootstrap<'static>,
    name: Mutf8<'_>,
    ty: impl FnOnce() -> Result<Object<'t>>,
) -> Result<Vec<Value<'t>>> {
    let method = resolve(thread, user, Constant::MethodHandle(bootstrap.handle))?;
    let (name, ty) = (strings::constant(thread, name)?, ty()?);
    let arguments = bootstrap.arguments.iter().map(|&argument| resolve(thread, user, argument));
    let arguments = match arguments.collect::<Result<Vec<_>>>()?[..] {
        [] => None,
        [Some(only)] if only.class().element().is_none() => Some(only),
        ref all => Some(instances::new_object_array(thread, OBJECT.load(thread)?, all)?),
    };
    let mut request = vec![user.class().mirror(thread)?.into()];
    request.extend(LINKERS.take_index.then_some(Value::Int(0)));
    request.extend([method, Some(name), Some(ty), arguments].map(Value::Ref));
    Ok(request)
}
