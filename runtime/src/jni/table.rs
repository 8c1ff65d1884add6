//! `JNINativeInterface`, in the order of `jni.h`.

use std::ffi::CStr;
use std::sync::LazyLock;

use super::arch::VaList;
use super::export::{Pointer, bare, with_env as jni};
use super::members::{self, Dispatch, Form};
use super::references::{self, Owner, Reference};
use super::{ERROR, OK, arrays, invocation, link, objects, text, transition};
use crate::heap::Hold;
use crate::jdk::jni::{GET_MODULE, NEWEST_VERSION};
use crate::jdk::threads::VIRTUAL_THREAD;
use crate::prelude::*;
use crate::{call, reflect, strings};

const RESERVED: usize = 4;
const LENGTH: usize = 236;
const PRIMITIVES: [Storage; 8] = {
    use Storage::*;
    [Boolean, Byte, Char, Short, Int, Long, Float, Double]
};
/// The types of fields: the primitive ones and `Object`.
const FIELD_TYPES: usize = PRIMITIVES.len() + 1;
/// Those and `void`.
const RESULT_TYPES: usize = FIELD_TYPES + 1;

/// The `JNIEnv *`. One serves all threads, since each function asks which is calling.
pub(super) fn env() -> Pointer {
    static ENV: LazyLock<Pointer> = LazyLock::new(|| Pointer::to(functions().leak().as_ptr()));
    Pointer::to(&raw const *ENV)
}

fn functions() -> Vec<usize> {
    let each_primitive = |function| vec![function; PRIMITIVES.len()];
    let new_array = |element| {
        jni(move |thread: &Thread, length| arrays::new_primitive(thread, element, length))
    };
    let functions = [
        vec![0; RESERVED],
        classes_and_exceptions(),
        references_and_objects(),
        members(false),
        members(true),
        strings(),
        vec![
            jni(|_: &Thread, array: Object| Ok(array.length() as i32)),
            jni(arrays::new),
            jni(arrays::element),
            jni(arrays::set_element),
        ],
        PRIMITIVES.map(new_array).into(),
        each_primitive(jni(arrays::elements)),
        each_primitive(jni(arrays::release_elements)),
        each_primitive(jni(arrays::get_region)),
        each_primitive(jni(arrays::set_region)),
        remainder(),
    ]
    .concat();
    assert_eq!(functions.len(), LENGTH);
    functions
}

/// From `GetVersion` to `FatalError`.
fn classes_and_exceptions() -> Vec<usize> {
    vec![
        bare(|_| *NEWEST_VERSION as u64),
        jni(objects::define_class),
        jni(objects::find_class),
        jni(|thread: &Thread, method| Ok(members::method_id(reflect::method_of(thread, method)))),
        jni(|thread: &Thread, field| Ok(members::field_id(reflect::field_of(thread, field)))),
        jni(|thread: &Thread, _: Pointer, method| reflect::method_object(thread, method)),
        jni(objects::superclass),
        jni(|_: &Thread, from: Class, to| Ok(from.is_subtype_of(to))),
        jni(|thread: &Thread, _: Pointer, field| reflect::field_object(thread, field)),
        jni(|thread: &Thread, exception| Err::<(), _>(thread.throw(exception))),
        jni(objects::throw_new),
        jni(|thread: &Thread| Ok(objects::pending_exception(thread))),
        jni(objects::describe_exception),
        jni(|thread: &Thread| Ok(thread.take_exception().is_some())),
        jni(objects::fatal_error),
    ]
}

/// From `PushLocalFrame` to `IsInstanceOf`.
fn references_and_objects() -> Vec<usize> {
    let status = |capacity: i32| match crate::config::config().flags.max_jni_local_capacity.get() {
        most if capacity >= 0 && (most <= 0 || i64::from(capacity) <= most) => OK,
        _ => ERROR,
    };
    let [new_object, new_object_v, new_object_a] = calls(Dispatch::Construct);
    vec![
        jni(move |thread: &Thread, capacity: i32| {
            if status(capacity) == OK {
                references::push_frame(thread, Owner::Library);
            }
            Ok(status(capacity))
        }),
        bare(|args| {
            let (_env, kept) = (args.pointer(), Reference(args.next(false)));
            transition::from_c(|thread| references::pop_frame(thread, kept).0)
        }),
        jni(|_: &Thread, object| Ok(references::new_global(object, Hold::Strong))),
        jni(references::delete_global),
        jni(references::delete_local),
        jni(|_: &Thread, one: Reference, other: Reference| Ok(one.address() == other.address())),
        jni(|_: &Thread, object: Option<Object>| Ok(object)),
        jni(move |_: &Thread, capacity: i32| Ok(status(capacity))),
        jni(call::allocate),
        new_object,
        new_object_v,
        new_object_a,
        jni(|thread: &Thread, object: Object| object.class().mirror(thread)),
        jni(|_: &Thread, object: Option<Object>, class| {
            Ok(object.is_none_or(|object| object.class().is_subtype_of(class)))
        }),
    ]
}

fn calls(dispatch: Dispatch) -> [usize; 3] {
    [Form::Variadic, Form::List, Form::Array].map(|form| {
        jni(move |thread: &Thread, target: Object, rest: VaList| {
            members::call(thread, dispatch, form, target, rest)
        })
    })
}

/// From `GetMethodID` to `SetDoubleField`, or their static twins. One function serves every type,
/// which the id tells.
fn members(is_static: bool) -> Vec<usize> {
    let dispatches: &[_] =
        if is_static { &[Dispatch::Static] } else { &[Dispatch::Virtual, Dispatch::Nonvirtual] };
    type Find = fn(&Thread, Class, &CStr, &CStr, bool) -> Result<Pointer>;
    let finder = |find: Find| {
        vec![jni(
            move |thread: &Thread, class: Class, name: &'static CStr, descriptor: &'static CStr| {
                find(thread, class, name, descriptor, is_static)
            },
        )]
    };
    [
        finder(members::find_method),
        dispatches.iter().flat_map(|&dispatch| calls(dispatch).repeat(RESULT_TYPES)).collect(),
        finder(members::find_field),
        vec![jni(members::get_field); FIELD_TYPES],
        vec![jni(members::set_field); FIELD_TYPES],
    ]
    .concat()
}

/// From `NewString` to `ReleaseStringUTFChars`.
fn strings() -> Vec<usize> {
    vec![
        jni(text::new),
        jni(|_: &Thread, string| Ok(strings::length(string) as i32)),
        jni(text::chars),
        jni(text::release),
        jni(text::new_utf),
        jni(|_: &Thread, string| Ok(text::utf_length(string).try_into().unwrap_or(i32::MAX))),
        jni(text::utf_chars),
        jni(text::release),
    ]
}

/// From `RegisterNatives` to `GetStringUTFLengthAsLong`.
fn remainder() -> Vec<usize> {
    let status = |result: Result<()>| Ok(result.map_or(ERROR, |()| OK));
    vec![
        jni(move |thread: &Thread, class, entries, count| {
            status(link::register(thread, class, entries, count))
        }),
        jni(link::unregister),
        jni(move |thread: &Thread, object| status(thread.lock_unscoped(object))),
        jni(move |thread: &Thread, object| status(thread.unlock_unscoped(object))),
        jni(|_: &Thread, out: Pointer| {
            out.write(&[invocation::vm()]);
            Ok(OK)
        }),
        jni(text::region),
        jni(text::utf_region),
        jni(arrays::critical),
        jni(|_: &Thread| {
            transition::end_critical();
            Ok(())
        }),
        jni(text::chars),
        jni(text::release),
        jni(references::new_weak),
        jni(references::delete_global),
        jni(|thread: &Thread| Ok(objects::pending_exception(thread).is_some())),
        jni(objects::new_direct_buffer),
        jni(objects::direct_buffer_address),
        jni(objects::direct_buffer_capacity),
        jni(|_: &Thread, reference: Reference| Ok(reference.strength() as i32)),
        jni(|thread: &Thread, class: Object| GET_MODULE.call(thread, &[class.into()])),
        jni(|_: &Thread, object: Option<Object>| {
            Ok(object.is_some_and(|object| VIRTUAL_THREAD.has_instance(object)))
        }),
        jni(|_: &Thread, string| Ok(text::utf_length(string) as i64)),
    ]
}
