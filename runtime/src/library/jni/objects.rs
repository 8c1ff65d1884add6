//! The functions on classes, exceptions and direct buffers.

use std::ffi::CStr;
use std::io::{self, Write};
use std::ops::ControlFlow;

use super::export::Pointer;
use super::{text, transition};
use crate::classes::instances;
use crate::classes::jdk::lang::{direct_buffer, thread_name};
use crate::library::jdk::heap::DEFINE_CLASS;
use crate::library::jdk::jni::*;
use crate::library::prelude::*;

pub(super) fn find_class<'t>(thread: &'t Thread, name: Option<&CStr>) -> Result<Object<'t>> {
    transition::keeping_exception(thread, || {
        let name =
            name.ok_or_else(|| Exception::NO_CLASS_DEF_FOUND.throw(thread, "No class name given"))?;
        let name = Mutf8(name.to_bytes());
        if name.0.contains(&b'.') || !name.is_valid() {
            return Err(Exception::NO_CLASS_DEF_FOUND.throw(thread, name.0.escape_ascii()));
        }
        let class = callers_loader(thread)?.load(thread, ClassName(name))?;
        class.initialize(thread)?;
        class.mirror(thread)
    })
}

/// The loader of the running native method. In `JNI_OnLoad` it is that of the class that asked for
/// the library, and on a thread that C attached it is the system's.
fn callers_loader(thread: &Thread) -> Result<Loader> {
    let Some(caller) = thread.walk(|frame| ControlFlow::Break(frame.method.class())) else {
        return Ok(Loader::of(thread, SYSTEM_CLASS_LOADER.call(thread, &[])?.object()));
    };
    if NATIVE_LIBRARIES.loaded() != Some(caller) {
        return Ok(caller.loader());
    }
    let requester = LIBRARY_REQUESTER.call(thread, &[])?.object();
    Ok(requester.map_or(Loader::boot(), |mirror| Class::of_mirror(mirror).loader()))
}

pub(super) fn define_class<'t>(
    thread: &'t Thread,
    name: Option<&CStr>,
    loader: Option<Object>,
    bytes: Pointer,
    length: i32,
) -> Result<Value<'t>> {
    let name = text::new_utf(thread, name)?;
    let bytes = bytes.slice::<u8>(length.max(0) as usize);
    let bytes = instances::new_primitive_array(thread, Storage::Byte, bytes)?;
    let (domain, source) = (Value::NULL, Value::NULL);
    let args = [loader.into(), name.into(), bytes.into(), 0.into(), length.into(), domain, source];
    DEFINE_CLASS.call(thread, &args)
}

pub(super) fn superclass(thread: &Thread, class: Class) -> Result<Option<Object<'_>>> {
    let superclass = class.superclass().filter(|_| !class.is_interface() && !class.is_primitive());
    superclass.map(|class| class.mirror(thread)).transpose()
}

pub(super) fn throw_new(thread: &Thread, class: Class, message: Option<&CStr>) -> Result<()> {
    thread.take_exception();
    let exception = match text::new_utf(thread, message)? {
        Some(message) => {
            instances::construct(thread, class, "(Ljava/lang/String;)V", &[message.into()])
        }
        None => instances::construct(thread, class, "()V", &[]),
    };
    Err(thread.throw(exception?))
}

pub(super) fn pending_exception(thread: &Thread) -> Option<Object<'_>> {
    thread.take_exception().inspect(|&exception| _ = thread.throw(exception))
}

pub(super) fn describe_exception(thread: &Thread) -> Result<()> {
    let Some(exception) = thread.take_exception() else { return Ok(()) };
    let name = thread.java_thread(thread).map(|java| thread_name(thread, java)).unwrap_or_default();
    _ = write!(io::stderr(), "Exception in thread \"{name}\" ");
    if let Err(thrown) = PRINT_STACK_TRACE.call_virtual(thread, &[exception.into()]) {
        thread.catch(thrown);
    }
    Ok(())
}

pub(super) fn fatal_error(_: &Thread, message: &CStr) -> Result<()> {
    _ = writeln!(io::stdout(), "FATAL ERROR in native method: {}", message.to_string_lossy());
    std::process::abort()
}

pub(super) fn new_direct_buffer(
    thread: &Thread,
    address: Pointer,
    capacity: i64,
) -> Result<Object<'_>> {
    let capacity = i32::try_from(capacity).map_err(|_| {
        Exception::ILLEGAL_ARGUMENT.throw(thread, format_args!("no buffer has capacity {capacity}"))
    })?;
    direct_buffer(thread, address.0.cast_signed(), capacity)
}

pub(super) fn direct_buffer_address(thread: &Thread, buffer: Option<Object>) -> Result<i64> {
    Ok(direct(buffer).map_or(0, |buffer| BUFFER_ADDRESS.get(thread, buffer).long()))
}

pub(super) fn direct_buffer_capacity(thread: &Thread, buffer: Option<Object>) -> Result<i64> {
    Ok(direct(buffer).map_or(-1, |buffer| BUFFER_CAPACITY.get(thread, buffer).int().into()))
}

fn direct(buffer: Option<Object<'_>>) -> Option<Object<'_>> {
    buffer.filter(|&buffer| DIRECT_BUFFER.has_instance(buffer))
}
