//! The functions on arrays. Each serves every element type, which the array itself tells.

use std::ops::Range;

use super::export::Pointer;
use super::transition;
use crate::classes::exception::throw_bounds;
use crate::classes::instances;
use crate::library::prelude::*;
use crate::memory::element_offset;

/// Release modes: copy back and keep the copy, or drop it unread.
const COMMIT: i32 = 1;
const ABORT: i32 = 2;

/// `count` indices from `start`, if all are below `length`.
pub(super) fn range(start: i32, count: i32, length: u32) -> Option<Range<u32>> {
    let start = u32::try_from(start).ok()?;
    Some(start..start + u32::try_from(count).ok()?).filter(|range| range.end <= length)
}

pub(super) fn new_primitive(thread: &Thread, element: Storage, length: i32) -> Result<Object<'_>> {
    instances::new_array(thread, Class::primitive(Some(element)).array(thread)?, length)
}

pub(super) fn new<'t>(
    thread: &'t Thread,
    length: i32,
    component: Class,
    initial: Option<Object>,
) -> Result<Object<'t>> {
    component.initialize(thread)?;
    let array = instances::new_array(thread, component.array(thread)?, length)?;
    if initial.is_some() {
        (0..array.length()).for_each(|index| array.set_element(index, initial));
    }
    Ok(array)
}

fn checked(thread: &Thread, array: Object, index: i32) -> Result<u32> {
    let length = array.length();
    let range =
        range(index, 1, length).ok_or_else(|| throw_bounds(thread, index, length as i32))?;
    Ok(range.start)
}

pub(super) fn element<'t>(
    thread: &'t Thread,
    array: Object,
    index: i32,
) -> Result<Option<Object<'t>>> {
    Ok(array.element(thread, checked(thread, array, index)?))
}

pub(super) fn set_element(
    thread: &Thread,
    array: Object,
    index: i32,
    value: Option<Object>,
) -> Result<()> {
    let index = checked(thread, array, index)?;
    let component = array.class().component().expect("an array");
    if let Some(class) = value.map(Object::class).filter(|class| !class.is_subtype_of(component)) {
        let (from, to) = (class.java_name(), component.java_name());
        let message = format_args!("type mismatch: can not store {from} to {to}[{index}]");
        return Err(Exception::ARRAY_STORE.throw(thread, message));
    }
    array.set_element(index, value);
    Ok(())
}

/// Where these elements are until the next safepoint, and their size in bytes.
fn place(array: Object, range: Range<u32>) -> (Pointer, usize) {
    let element = array.class().element().expect("an array");
    let start = array.address().advance(element_offset(element, range.start));
    (Pointer(start.bits()), range.len() * element.size() as usize)
}

fn whole(array: Object) -> (Pointer, usize) {
    place(array, 0..array.length())
}

fn region(thread: &Thread, array: Object, start: i32, count: i32) -> Result<(Pointer, usize)> {
    let length = array.length();
    let range = range(start, count, length).ok_or_else(|| {
        let end = i64::from(start) + i64::from(count);
        let message = match count {
            ..0 => format!("Length {count} is negative"),
            _ => format!("Array region {start}..{end} out of bounds for length {length}"),
        };
        Exception::ARRAY_INDEX.throw(thread, message)
    })?;
    Ok(place(array, range))
}

pub(super) fn get_region(
    thread: &Thread,
    array: Object,
    start: i32,
    count: i32,
    out: Pointer,
) -> Result<()> {
    region(thread, array, start, count).map(|(data, size)| out.write(data.slice::<u8>(size)))
}

pub(super) fn set_region(
    thread: &Thread,
    array: Object,
    start: i32,
    count: i32,
    from: Pointer,
) -> Result<()> {
    region(thread, array, start, count).map(|(data, size)| data.write(from.slice::<u8>(size)))
}

pub(super) fn elements(thread: &Thread, array: Object, is_copy: Pointer) -> Result<Pointer> {
    is_copy.write(&[1_u8]);
    let (data, size) = whole(array);
    Pointer::allocate(thread, size).inspect(|copy| copy.write(data.slice::<u8>(size)))
}

pub(super) fn release_elements(_: &Thread, array: Object, copy: Pointer, mode: i32) -> Result<()> {
    if mode != ABORT {
        let (data, size) = whole(array);
        data.write(copy.slice::<u8>(size));
    }
    if mode != COMMIT {
        copy.free();
    }
    Ok(())
}

pub(super) fn critical(_: &Thread, array: Object, is_copy: Pointer) -> Result<Pointer> {
    is_copy.write(&[0_u8]);
    transition::begin_critical();
    Ok(whole(array).0)
}
