//! `java.lang.StackTraceElement`s.

use crate::classes::{instances, strings};
use crate::execution::stack::JavaFrame;
use crate::library::jdk::stack_trace as jdk;
use crate::library::jdk::stack_trace::{ELEMENT, LOADER_NAME, NATIVE_LINE, UNKNOWN_LINE};
use crate::library::prelude::*;
use crate::library::reflect;

/// A `StackTraceElement[]`.
pub(crate) fn elements<'t>(thread: &'t Thread, frames: &[JavaFrame]) -> Result<Object<'t>> {
    let class = ELEMENT.initialize(thread)?;
    reflect::array_of(thread, class, frames, |thread, &frame| {
        let element = instances::new_object(thread, class)?;
        fill_element(thread, element, frame).map(|()| element)
    })
}

pub(crate) fn fill_element(thread: &Thread, element: Object, frame: JavaFrame) -> Result<()> {
    let (class, declared) = (frame.method.class(), frame.method.declared());
    let interned = |text: Option<_>| text.map(|text| strings::constant(thread, text)).transpose();
    jdk::ELEMENT_MIRROR.set(element, class.mirror(thread)?);
    jdk::ELEMENT_CLASS.set(element, reflect::class_name(thread, class)?);
    jdk::ELEMENT_METHOD.set(element, strings::constant(thread, declared.name())?);
    jdk::ELEMENT_FILE.set(element, interned(declared.class().source_file())?);
    jdk::ELEMENT_LINE.set(element, line(frame));
    if let Some(loader) = class.loader().object(thread) {
        jdk::ELEMENT_LOADER.set(element, LOADER_NAME.get(thread, loader));
    }
    let module = class.module();
    jdk::ELEMENT_MODULE.set(element, interned(module.name().map(Mutf8::plain))?);
    jdk::ELEMENT_VERSION.set(element, interned(module.version().map(Mutf8::plain))?);
    Ok(())
}

/// As a `StackTraceElement` gives it.
pub(crate) fn line(frame: JavaFrame) -> i32 {
    let declared = frame.method.declared();
    if !declared.has_code() {
        return NATIVE_LINE;
    }
    let code = declared.code().ok().flatten();
    let line = code.and_then(|code| code.line(frame.position.unwrap_or(0)));
    line.map_or(UNKNOWN_LINE, u32::cast_signed)
}
