//! `JNINativeInterface`: the functions behind a `JNIEnv`.

use std::ffi::CStr;
use std::sync::LazyLock;

use jni_sys::{JNI_ERR, JNI_OK, JNINativeInterface__24};

use super::arch::VaList;
use super::export::{Pointer, bare, with_env as jni};
use super::interface::interface;
use super::members::{Dispatch, Form};
use super::references::{Owner, Reference};
use super::{arrays, invocation, link, members, objects, references, text, transition};
use crate::classes::strings;
use crate::library::jdk::jni::{GET_MODULE, NEWEST_VERSION};
use crate::library::jdk::threads::ANY_VIRTUAL_THREAD;
use crate::library::prelude::*;
use crate::library::reflect;
use crate::memory::heap::Hold;

/// In the order in which the table has a function for each.
const PRIMITIVES: [Storage; 8] = {
    use Storage::*;
    [Boolean, Byte, Char, Short, Int, Long, Float, Double]
};

/// The `JNIEnv *`. One serves all threads, since each function asks which is calling.
pub(super) fn env() -> Pointer {
    static ENV: LazyLock<Pointer> = LazyLock::new(|| Pointer::to(functions().leak().as_ptr()));
    Pointer::to(&raw const *ENV)
}

/// One function serves the calls and fields of every type, since the id tells the type.
fn functions() -> Vec<usize> {
    interface! { JNINativeInterface__24, from GetVersion:
        GetVersion => bare(|_| *NEWEST_VERSION as u64),
        GetJavaVM => jni(|_: &Thread, out: Pointer| {
            out.write(&[invocation::vm()]);
            Ok(JNI_OK)
        }),

        DefineClass => jni(objects::define_class),
        FindClass => jni(objects::find_class),
        GetSuperclass => jni(objects::superclass),
        IsAssignableFrom => jni(|_: &Thread, from: Class, to| Ok(from.is_subtype_of(to))),
        GetModule => jni(|thread: &'static Thread, class: Object| {
            GET_MODULE.call(thread, &[class.into()])
        }),
        RegisterNatives => jni(|thread: &Thread, class, entries, count| {
            status(link::register(thread, class, entries, count))
        }),
        UnregisterNatives => jni(link::unregister),

        FromReflectedMethod => jni(|thread: &Thread, method| {
            Ok(members::method_id(reflect::method_of(thread, method)))
        }),
        FromReflectedField => jni(|thread: &Thread, field| {
            Ok(members::field_id(reflect::field_of(thread, field)))
        }),
        ToReflectedMethod => jni(|thread: &'static Thread, _: Pointer, method| {
            reflect::method_object(thread, method)
        }),
        ToReflectedField => jni(|thread: &'static Thread, _: Pointer, field| {
            reflect::field_object(thread, field)
        }),

        Throw => jni(|thread: &Thread, exception| Err::<(), _>(thread.throw(exception))),
        ThrowNew => jni(objects::throw_new),
        ExceptionCheck => jni(|thread: &Thread| Ok(objects::pending_exception(thread).is_some())),
        ExceptionOccurred => jni(|thread: &'static Thread| Ok(objects::pending_exception(thread))),
        ExceptionDescribe => jni(objects::describe_exception),
        ExceptionClear => jni(|thread: &Thread| Ok(thread.take_exception().is_some())),
        FatalError => jni(objects::fatal_error),

        EnsureLocalCapacity => jni(|_: &Thread, capacity: i32| Ok(capacity_status(capacity))),
        PushLocalFrame => jni(|thread: &'static Thread, capacity: i32| {
            if capacity_status(capacity) == JNI_OK {
                references::push_frame(thread, Owner::Library);
            }
            Ok(capacity_status(capacity))
        }),
        PopLocalFrame => bare(|args| {
            let (_env, kept) = (args.pointer(), Reference(args.next(false)));
            transition::from_c(|thread| references::pop_frame(thread, kept).0)
        }),
        NewLocalRef => jni(|_: &Thread, object: Option<Object<'static>>| Ok(object)),
        DeleteLocalRef => jni(references::delete_local),
        NewGlobalRef => jni(|_: &Thread, object| Ok(references::new_global(object, Hold::Strong))),
        DeleteGlobalRef => jni(references::delete_global),
        NewWeakGlobalRef => jni(references::new_weak),
        DeleteWeakGlobalRef => jni(references::delete_global),
        GetObjectRefType => jni(|_: &Thread, reference: Reference| Ok(reference.strength() as i32)),
        IsSameObject => jni(|_: &Thread, one: Reference, other: Reference| {
            Ok(one.compressed() == other.compressed())
        }),

        AllocObject => jni(reflect::allocate),
        NewObject..=NewObjectA => calls(Dispatch::Construct),
        GetObjectClass => jni(|thread: &'static Thread, object: Object| object.class().mirror(thread)),
        IsInstanceOf => jni(|_: &Thread, object: Option<Object>, class| {
            Ok(object.is_none_or(|object| object.class().is_subtype_of(class)))
        }),
        IsVirtualThread => jni(|_: &Thread, object: Option<Object>| {
            Ok(object.is_some_and(|object| ANY_VIRTUAL_THREAD.has_instance(object)))
        }),
        MonitorEnter => jni(|thread: &Thread, object| status(thread.lock_unscoped(object))),
        MonitorExit => jni(|thread: &Thread, object| status(thread.unlock_unscoped(object))),

        GetMethodID => finder(members::find_method, false),
        CallObjectMethod..=CallVoidMethodA => calls(Dispatch::Virtual),
        CallNonvirtualObjectMethod..=CallNonvirtualVoidMethodA => calls(Dispatch::Nonvirtual),
        GetStaticMethodID => finder(members::find_method, true),
        CallStaticObjectMethod..=CallStaticVoidMethodA => calls(Dispatch::Static),

        GetFieldID => finder(members::find_field, false),
        GetObjectField..=GetDoubleField => jni(members::get_field),
        SetObjectField..=SetDoubleField => jni(members::set_field),
        GetStaticFieldID => finder(members::find_field, true),
        GetStaticObjectField..=GetStaticDoubleField => jni(members::get_field),
        SetStaticObjectField..=SetStaticDoubleField => jni(members::set_field),

        NewString => jni(text::new),
        GetStringLength => jni(|_: &Thread, string| Ok(strings::length(string) as i32)),
        GetStringChars => jni(text::chars),
        ReleaseStringChars => jni(text::release),
        GetStringCritical => jni(text::chars),
        ReleaseStringCritical => jni(text::release),
        GetStringRegion => jni(text::region),
        NewStringUTF => jni(text::new_utf),
        GetStringUTFLength => jni(|_: &Thread, string| {
            Ok(text::utf_length(string).try_into().unwrap_or(i32::MAX))
        }),
        GetStringUTFLengthAsLong => jni(|_: &Thread, string| Ok(text::utf_length(string) as i64)),
        GetStringUTFChars => jni(text::utf_chars),
        ReleaseStringUTFChars => jni(text::release),
        GetStringUTFRegion => jni(text::utf_region),

        GetArrayLength => jni(|_: &Thread, array: Object| Ok(array.length() as i32)),
        NewObjectArray => jni(arrays::new),
        GetObjectArrayElement => jni(arrays::element),
        SetObjectArrayElement => jni(arrays::set_element),
        NewBooleanArray..=NewDoubleArray => PRIMITIVES.map(|element| {
            jni(move |thread: &'static Thread, length| arrays::new_primitive(thread, element, length))
        }),
        GetBooleanArrayElements..=GetDoubleArrayElements => jni(arrays::elements),
        ReleaseBooleanArrayElements..=ReleaseDoubleArrayElements => jni(arrays::release_elements),
        GetBooleanArrayRegion..=GetDoubleArrayRegion => jni(arrays::get_region),
        SetBooleanArrayRegion..=SetDoubleArrayRegion => jni(arrays::set_region),
        GetPrimitiveArrayCritical => jni(arrays::critical),
        ReleasePrimitiveArrayCritical => jni(|_: &Thread| {
            transition::end_critical();
            Ok(())
        }),

        NewDirectByteBuffer => jni(objects::new_direct_buffer),
        GetDirectBufferAddress => jni(objects::direct_buffer_address),
        GetDirectBufferCapacity => jni(objects::direct_buffer_capacity),
    }
}

fn status(result: Result<()>) -> Result<i32> {
    Ok(result.map_or(JNI_ERR, |()| JNI_OK))
}

fn capacity_status(capacity: i32) -> i32 {
    match crate::ground::config::config().flags.max_jni_local_capacity.get() {
        most if capacity >= 0 && (most <= 0 || i64::from(capacity) <= most) => JNI_OK,
        _ => JNI_ERR,
    }
}

fn calls(dispatch: Dispatch) -> [usize; 3] {
    [Form::Variadic, Form::List, Form::Array].map(|form| {
        jni(move |thread: &'static Thread, target: Object, rest: VaList| {
            members::call(thread, dispatch, form, target, rest)
        })
    })
}

fn finder(
    find: fn(&Thread, Class, &CStr, &CStr, bool) -> Result<Pointer>,
    is_static: bool,
) -> usize {
    jni(move |thread: &Thread, class: Class, name: &'static CStr, descriptor: &'static CStr| {
        find(thread, class, name, descriptor, is_static)
    })
}
