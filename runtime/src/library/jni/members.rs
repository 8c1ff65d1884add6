//! The functions on fields and methods.
//!
//! A `jmethodID` is the address of the method's record. A `jfieldID` is that of the class's record
//! in its high half, and the field's index in the low.

use std::ffi::CStr;

use oatmill_model::{FieldType, MethodType};

use super::arch::VaList;
use super::export::Pointer;
use super::references::Reference;
use super::transition;
use crate::execution::call;
use crate::library::prelude::*;
use crate::library::reflect;

/// The three forms in which C passes a method's arguments.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Variadic,
    List,
    Array,
}

/// How a call finds its receiver and its method.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dispatch {
    Virtual,
    Nonvirtual,
    Static,
    Construct,
}

pub(super) fn method_id(method: Method) -> Pointer {
    Pointer(method.record().bits().into())
}

pub(super) fn field_id(field: Field) -> Pointer {
    Pointer(u64::from(field.class.record().bits()) << 32 | u64::from(field.index))
}

pub(super) fn field_of_id(id: u64) -> Field {
    Field { class: Class::of_record(record_of_id(id >> 32)), index: id as u32 }
}

pub(super) fn method_of_id(id: u64) -> Method {
    Method::of_record(record_of_id(id))
}

fn record_of_id(id: u64) -> RecordAddress {
    // SAFETY: JNI has C pass only the IDs that it was given.
    unsafe { RecordAddress::from_bits(id as u32) }
}

/// The Java value of C's bits, of which only the type's own width is defined.
pub(super) fn value_from_c(thread: &Thread, storage: Storage, bits: u64) -> Value<'_> {
    match storage {
        Storage::Boolean => (bits as u8 != 0).into(),
        Storage::Byte => (bits as i8).into(),
        Storage::Char => (bits as u16).into(),
        Storage::Short => (bits as i16).into(),
        Storage::Ref => Reference(bits).get(thread).into(),
        // SAFETY: it is no reference.
        _ => unsafe { Value::from_word(thread, Some(storage.kind()), bits) },
    }
}

pub(super) fn find_method(
    thread: &Thread,
    class: Class,
    name: &CStr,
    descriptor: &CStr,
    is_static: bool,
) -> Result<Pointer> {
    transition::keeping_exception(thread, || class.initialize(thread))?;
    let (name, descriptor) = (Mutf8(name.to_bytes()), Mutf8(descriptor.to_bytes()));
    let is_inherited = !name.0.starts_with(b"<");
    let method = MethodType::parse(descriptor)
        .and_then(|ty| class.find_method(name, ty))
        .filter(|method| method.is_static() == is_static)
        .filter(|method| is_inherited || method.class() == class);
    method.map(method_id).ok_or_else(|| {
        let prefix = if is_static { "static " } else { "" };
        let message = format_args!("{prefix}L{};.{name}{descriptor}", class.name());
        Exception::NO_SUCH_METHOD.throw(thread, message)
    })
}

pub(super) fn find_field(
    thread: &Thread,
    class: Class,
    name: &CStr,
    descriptor: &CStr,
    is_static: bool,
) -> Result<Pointer> {
    transition::keeping_exception(thread, || class.initialize(thread))?;
    let (name, descriptor) = (Mutf8(name.to_bytes()), Mutf8(descriptor.to_bytes()));
    let field = FieldType::parse(descriptor)
        .and_then(|ty| class.find_field(name, ty))
        .filter(|field| field.declared().is_static() == is_static);
    field.map(field_id).ok_or_else(|| match is_static {
        true => Exception::NO_SUCH_FIELD.throw(thread, name),
        false => Exception::NO_SUCH_FIELD
            .throw(thread, format_args!("{}.{name} {descriptor}", class.java_name())),
    })
}

pub(super) fn get_field<'t>(thread: &'t Thread, holder: Object, field: Field) -> Result<Value<'t>> {
    Ok(thread.without_safepoint(|thread, proof| {
        let place = field.place(holder.raw(proof));
        if field.is_volatile() { place.get_volatile(thread) } else { place.get(thread) }
    }))
}

pub(super) fn set_field(
    thread: &Thread,
    holder: Object,
    field: Field,
    mut rest: VaList,
) -> Result<()> {
    field.expose(thread);
    let storage = field.storage();
    let value = value_from_c(thread, storage, rest.next(storage.kind().is_floating()));
    holder.with_raw(|holder| {
        let place = field.place(holder);
        if field.is_volatile() { place.set_volatile(value) } else { place.set(value) }
    });
    Ok(())
}

/// Any of the `Call*Method*` and `NewObject*` functions. `target` is the receiver or the class.
pub(super) fn call<'t>(
    thread: &'t Thread,
    dispatch: Dispatch,
    form: Form,
    target: Object,
    mut rest: VaList,
) -> Result<Value<'t>> {
    if dispatch == Dispatch::Nonvirtual {
        let _class = rest.pointer();
    }
    let method = method_of_id(rest.next(false));
    let mut args = arguments(thread, method, form, rest);
    transition::keeping_exception(thread, || match dispatch {
        Dispatch::Static => {
            method.class().initialize(thread)?;
            call::call(thread, method, &args)
        }
        Dispatch::Construct => {
            let object = reflect::allocate(thread, Class::of_mirror(target))?;
            args.insert(0, object.into());
            call::call(thread, method, &args).map(|_| object.into())
        }
        Dispatch::Virtual | Dispatch::Nonvirtual => {
            args.insert(0, target.into());
            let is_exact =
                dispatch == Dispatch::Nonvirtual || method.reference().name.0 == b"<init>";
            (if is_exact { call::call } else { call::call_virtual })(thread, method, &args)
        }
    })
}

fn arguments(thread: &Thread, method: Method, form: Form, mut rest: VaList) -> Vec<Value<'_>> {
    let params = method.reference().ty.params().map(FieldType::storage);
    let mut list = match form {
        Form::Variadic => rest,
        // SAFETY: C passes a `va_list` as a pointer to it.
        Form::List => unsafe { rest.pointer().raw::<VaList>().read() },
        Form::Array => {
            let values = rest.pointer().slice(params.clone().count());
            return params.zip(values).map(|(ty, &bits)| value_from_c(thread, ty, bits)).collect();
        }
    };
    let take = |storage: Storage| match (storage, list.next(storage.kind().is_floating())) {
        // C has promoted it.
        (Storage::Float, bits) => Value::Float(f64::from_bits(bits) as f32),
        (_, bits) => value_from_c(thread, storage, bits),
    };
    params.map(take).collect()
}
