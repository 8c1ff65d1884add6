//! The functions on strings. C always gets a copy.

use std::ffi::CStr;
use std::ops::Range;

use super::export::Pointer;
use crate::classes::strings;
use crate::library::prelude::*;

const STRING_INDEX: Exception =
    Exception(ClassName::plain("java/lang/StringIndexOutOfBoundsException"));

pub(super) fn new(thread: &Thread, units: Pointer, length: i32) -> Result<Object<'_>> {
    strings::from_units(thread, units.slice(length.max(0) as usize))
}

/// C often passes standard UTF-8, or worse, where modified UTF-8 is due.
pub(super) fn new_utf<'t>(thread: &'t Thread, text: Option<&CStr>) -> Result<Option<Object<'t>>> {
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
        .inspect(|copy| string.with_raw(|it| copy.write_each(strings::units(it).chain([0]))))
}

pub(super) fn utf_length(string: Object) -> usize {
    string.with_raw(|it| Mutf8::encode(strings::units(it)).count())
}

pub(super) fn utf_chars(thread: &Thread, string: Object, is_copy: Pointer) -> Result<Pointer> {
    is_copy.write(&[1_u8]);
    Pointer::allocate(thread, utf_length(string) + 1).inspect(|copy| {
        string.with_raw(|it| copy.write_each(Mutf8::encode(strings::units(it)).chain([0])))
    })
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
    let range = range(thread, string, start, count)?;
    string.with_raw(|it| out.write_each(strings::units_in(it, range)));
    Ok(())
}

pub(super) fn utf_region(
    thread: &Thread,
    string: Object,
    start: i32,
    count: i32,
    out: Pointer,
) -> Result<()> {
    let range = range(thread, string, start, count)?;
    string.with_raw(|it| out.write_each(Mutf8::encode(strings::units_in(it, range)).chain([0])));
    Ok(())
}

fn range(thread: &Thread, string: Object, start: i32, count: i32) -> Result<Range<u32>> {
    let range = super::arrays::range(start, count, strings::length(string));
    range.ok_or_else(|| STRING_INDEX.throw_bare(thread))
}
