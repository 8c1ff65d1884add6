//! The functions on strings. C always gets a copy.

use std::ffi::CStr;

use super::export::Pointer;
use crate::classes::strings;
use crate::library::prelude::*;

const STRING_INDEX: Exception =
    Exception(ClassName::plain("java/lang/StringIndexOutOfBoundsException"));

pub(super) fn new(thread: &Thread, units: Pointer, length: i32) -> Result<Object> {
    strings::from_units(thread, units.slice(length.max(0) as usize))
}

/// C often passes standard UTF-8, or worse, where modified UTF-8 is due.
pub(super) fn new_utf(thread: &Thread, text: Option<&CStr>) -> Result<Option<Object>> {
    let decode = |text: &CStr| match Mutf8(text.to_bytes()) {
        modified if modified.is_valid() => strings::from_mutf8(thread, modified),
        _ => strings::new(thread, &text.to_string_lossy()),
    };
    text.map(decode).transpose()
}

pub(super) fn chars(thread: &Thread, string: Object, is_copy: Pointer) -> Result<Pointer> {
    is_copy.write(&[1_u8]);
    let size = (strings::length(string) as usize + 1) * size_of::<u16>();
    Pointer::allocate(thread, size)
        .inspect(|copy| copy.write_each(strings::units(string).chain([0])))
}

pub(super) fn utf_length(string: Object) -> usize {
    Mutf8::encode(strings::units(string)).count()
}

pub(super) fn utf_chars(thread: &Thread, string: Object, is_copy: Pointer) -> Result<Pointer> {
    is_copy.write(&[1_u8]);
    Pointer::allocate(thread, utf_length(string) + 1)
        .inspect(|copy| copy.write_each(Mutf8::encode(strings::units(string)).chain([0])))
}

pub(super) fn release(_: &Thread, _string: Pointer, copy: Pointer) -> Result<()> {
    copy.free();
    Ok(())
}

pub(super) fn region(
    thread: &Thread,
    string: Object,
    start: i32,
    count: i32,
    out: Pointer,
) -> Result<()> {
    units(thread, string, start, count).map(|units| out.write_each(units))
}

pub(super) fn utf_region(
    thread: &Thread,
    string: Object,
    start: i32,
    count: i32,
    out: Pointer,
) -> Result<()> {
    units(thread, string, start, count).map(|units| out.write_each(Mutf8::encode(units).chain([0])))
}

fn units(
    thread: &Thread,
    string: Object,
    start: i32,
    count: i32,
) -> Result<impl Iterator<Item = u16>> {
    let range = super::arrays::range(start, count, strings::length(string));
    Ok(strings::units_in(string, range.ok_or_else(|| STRING_INDEX.throw_bare(thread))?))
}
