//! What `Unsafe` tells of classes and does with them, and the closing of shared memory scopes.

use std::ops::ControlFlow;

use oatmill_model::layout;

use super::unsafe_access::This;
use super::{Native, natives};
use crate::classes::strings;
use crate::execution::stack::JavaFrame;
use crate::library::jdk::heap::{DEFINE_CLASS, SCOPED_MEMORY_ACCESS};
use crate::library::prelude::*;
use crate::library::reflect;

pub(super) const NATIVES: &[Native] = natives! {
    "jdk/internal/misc/Unsafe" {
        "registerNatives" => |_: &Thread| Ok(()),
        "objectFieldOffset0" => instance_offset,
        "objectFieldOffset1" => offset_by_name,
        "staticFieldOffset0" => static_offset,
        "staticFieldBase0" => static_base,
        "arrayBaseOffset0" => array_base,
        "arrayIndexScale0" => array_scale,
        "shouldBeInitialized0" => |_: &Thread, _: This, class: Class| Ok(!class.is_initialized()),
        "ensureClassInitialized0" => |thread: &Thread, _: This, class: Class| class.initialize(thread),
        "allocateInstance" => |thread: &'t Thread, _: This, class| reflect::allocate(thread, class),
        "defineClass0" => define_class,
        "throwException" => throw,
        "getLoadAverage0" => load_average,
    }
    "jdk/internal/misc/ScopedMemoryAccess" {
        "registerNatives" => |_: &Thread| Ok(()),
        "closeScope0" => close_scope,
    }
};

/// A static field's offset is its address, marked as such.
pub(super) fn offset(thread: &Thread, field: Field) -> i64 {
    field.expose(thread);
    match field.declared().is_static() {
        true => i64::from(field.static_address().0) | layout::STATIC_OFFSET,
        false => field.offset().into(),
    }
}

fn reflected(thread: &Thread, field: Object, must_be_static: bool) -> Result<Field> {
    let field = reflect::field_of(thread, field);
    if field.declared().is_static() != must_be_static {
        return Err(Exception::ILLEGAL_ARGUMENT.throw_bare(thread));
    }
    Ok(field)
}

fn instance_offset(thread: &Thread, _: This, field: Object) -> Result<i64> {
    reflected(thread, field, false).map(|field| offset(thread, field))
}

fn static_offset(thread: &Thread, _: This, field: Object) -> Result<i64> {
    reflected(thread, field, true).map(|field| offset(thread, field))
}

fn static_base<'t>(thread: &'t Thread, _: This, field: Object) -> Result<Object<'t>> {
    reflected(thread, field, true)?.class.mirror(thread)
}

fn offset_by_name(thread: &Thread, _: This, class: Class, name: Object) -> Result<i64> {
    let field = class.declared_field(&strings::to_rust(thread, name));
    field.map(|field| offset(thread, field)).ok_or_else(|| Exception::INTERNAL.throw_bare(thread))
}

fn element(thread: &Thread, array: Class) -> Result<Storage> {
    // HotSpot means to throw this class, which the JDK does not have.
    let missing = || Exception::NO_CLASS_DEF_FOUND.throw(thread, "java/lang/InvalidClassException");
    array.element().ok_or_else(missing)
}

fn array_base(thread: &Thread, _: This, array: Class) -> Result<i32> {
    Ok(layout::array_data(element(thread, array)?).cast_signed())
}

fn array_scale(thread: &Thread, _: This, array: Class) -> Result<i32> {
    Ok(element(thread, array)?.size().cast_signed())
}

#[expect(clippy::too_many_arguments, reason = "the JDK declares them")]
fn define_class<'t>(
    thread: &'t Thread,
    _: This,
    name: Option<Object>,
    bytes: Object,
    start: i32,
    length: i32,
    loader: Option<Object>,
    domain: Option<Object>,
) -> Result<Value<'t>> {
    let (start, length) = (start.into(), length.into());
    let source = Value::NULL;
    DEFINE_CLASS.call(
        thread,
        &[loader.into(), name.into(), bytes.into(), start, length, domain.into(), source],
    )
}

fn throw(thread: &Thread, _: This, exception: Object) -> Result<()> {
    Err(thread.throw(exception))
}

/// The JDK has checked `count` against the array and against three.
fn load_average(_: &Thread, _: This, averages: Object, count: i32) -> Result<i32> {
    let mut values = [0.0; 3];
    // SAFETY: it writes no more than the three values.
    let found = unsafe { libc::getloadavg(values.as_mut_ptr(), count.min(3)) };
    averages.write(&values[..found.max(0) as usize]);
    Ok(found)
}

/// The scope already refuses new accesses, so it is safe to free once each other thread has been
/// seen outside all scoped accesses.
fn close_scope(thread: &Thread) -> Result<bool> {
    let scoped = SCOPED_MEMORY_ACCESS.load(thread)?;
    let is_access = |frame: JavaFrame| {
        let is_closing = frame.method.reference().name.0.starts_with(b"closeScope");
        match frame.method.class() == scoped && !is_closing {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    };
    let find_accessing = || {
        thread.stop_the_world(|threads| -> Vec<*const Thread> {
            let accessing =
                threads.iter().filter(|other| CallStack::Whole(other).walk(is_access).is_some());
            accessing.map(|&other| std::ptr::from_ref(other)).collect()
        })
    };
    let mut awaited = find_accessing();
    while !awaited.is_empty() {
        thread.blocking(std::thread::yield_now);
        let accessing = find_accessing();
        awaited.retain(|other| accessing.contains(other));
    }
    Ok(true)
}
