//! The objects in which a `StackWalker` is given frames.

use crate::classes::exception::non_null;
use crate::classes::{instances, strings};
use crate::execution::stack::JavaFrame;
use crate::library::invoke::member;
use crate::library::jdk::invoke::flags;
use crate::library::jdk::stack_trace::*;
use crate::library::prelude::*;
use crate::library::reflect;

/// Describes a frame in an element of a walker's buffer, or only its class.
pub(crate) fn store(
    thread: &Thread,
    (buffer, index): (Object, u32),
    frame: JavaFrame,
    is_class_only: bool,
) -> Result<()> {
    let method = frame.method;
    if is_class_only && !*HAS_CLASS_FRAMES {
        buffer.set_element(index, Some(method.class().mirror(thread)?));
        return Ok(());
    }
    let info = non_null(thread, buffer.element(thread, index))?;
    if *HAS_CLASS_FRAMES {
        fill_fields(thread, info, method, is_class_only)?;
    } else {
        member::bind_method(thread, member_of(thread, info)?, method)?;
    }
    if !is_class_only {
        FRAME_POSITION.set(info, frame.position.unwrap_or(0).cast_signed());
    }
    Ok(())
}

fn fill_fields(thread: &Thread, info: Object, method: Method, is_class_only: bool) -> Result<()> {
    let mut bits = FRAME_FLAGS.get(thread, info).int() | reflect::method_modifiers(method);
    if method.is_marked(CALLER_SENSITIVE) {
        bits |= flags::CALLER_SENSITIVE;
    }
    if method.is_hidden() {
        bits |= flags::HIDDEN;
    }
    FRAME_FLAGS.set(info, bits);
    let mirror = method.class().mirror(thread)?;
    if is_class_only {
        FRAME_OWNER.set(info, mirror);
        return Ok(());
    }
    let resolved = instances::new_object(thread, RESOLVED_METHOD.initialize(thread)?)?;
    RESOLVED_CLASS.set(resolved, mirror);
    FRAME_OWNER.set(info, resolved);
    FRAME_METHOD.set(
        info,
        instances::new_primitive_array(thread, Storage::Int, &[method.record().bits()])?,
    );
    Ok(())
}

/// The frame that a `StackFrameInfo` describes.
pub(crate) fn load(thread: &Thread, info: Object) -> Result<JavaFrame> {
    let method = if *HAS_CLASS_FRAMES {
        let record = non_null(thread, FRAME_METHOD.get(thread, info).object())?;
        // SAFETY: only `fill_fields` sets it.
        Method::of_record(unsafe { RecordAddress::from_bits(record.to_vec::<u32>()[0]) })
    } else {
        member_of(thread, info)?.with_raw(member::method)
    };
    Ok(JavaFrame { method, position: Some(FRAME_POSITION.get(thread, info).int().cast_unsigned()) })
}

/// Gives a `StackFrameInfo` its method's name and descriptor.
pub(crate) fn expand(thread: &Thread, info: Object) -> Result<()> {
    let method = load(thread, info)?.method.reference();
    FRAME_NAME.set(info, strings::constant(thread, method.name)?);
    if FRAME_TYPE.get(thread, info).object().is_none() {
        FRAME_TYPE.set(info, strings::constant(thread, method.ty.text())?);
    }
    Ok(())
}

fn member_of<'t>(thread: &'t Thread, info: Object) -> Result<Object<'t>> {
    non_null(thread, FRAME_MEMBER.get(thread, info).object())
}
