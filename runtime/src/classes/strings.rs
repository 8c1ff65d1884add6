//! `java.lang.String`s.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use crate::classes::instances;
use crate::classes::jdk::lang::{STRING, STRING_CODER, STRING_VALUE};
use crate::classes::prelude::*;
use crate::memory::heap;
use crate::memory::object::element_offset;

/// A coder is also the logarithm of a unit's size.
const LATIN1: u8 = 0;
const UTF16: u8 = 1;

/// What a string holds. Equal strings hold the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Contents<'a> {
    coder: u8,
    bytes: &'a [u8],
}

impl<'a> Contents<'a> {
    /// They are good until the next safepoint.
    fn of(string: Address) -> Self {
        let value: Address = string.get(STRING_VALUE.offset());
        let length = if value.is_null() { 0 } else { value.length() };
        let first = value.plus(element_offset(Storage::Byte, 0)).pointer();
        // SAFETY: these are the array's elements, which a string never changes.
        let bytes = unsafe { std::slice::from_raw_parts(first, length as usize) };
        Self { coder: string.get(STRING_CODER.offset()), bytes }
    }

    /// Most text is plain ASCII, which needs no conversion.
    fn of_plain(text: Mutf8<'a>) -> Option<Self> {
        (text.0.is_ascii() && !text.0.contains(&0)).then_some(Self { coder: LATIN1, bytes: text.0 })
    }

    /// The interned string that has them, which is `candidate` if there was none.
    fn intern(self, thread: &Thread, candidate: Address) -> Option<Object> {
        let hash = FxBuildHasher.hash_one(self) as u32;
        thread.handle(heap::intern(hash, |other| Self::of(other) == self, candidate))
    }
}

pub(crate) fn new(thread: &Thread, text: &str) -> Result<Object> {
    collect(thread, || text.encode_utf16())
}

/// A `String[]`.
pub(crate) fn new_array(thread: &Thread, texts: &[impl AsRef<str>]) -> Result<Object> {
    let strings = texts.iter().map(|text| new(thread, text.as_ref()).map(Some));
    let strings = strings.collect::<Result<Vec<_>>>()?;
    instances::new_object_array(thread, STRING.load(thread)?, &strings)
}

pub(crate) fn from_mutf8(thread: &Thread, text: Mutf8<'_>) -> Result<Object> {
    match Contents::of_plain(text) {
        Some(Contents { coder, bytes }) => {
            wrap(thread, coder, instances::new_primitive_array(thread, Storage::Byte, bytes)?)
        }
        None => collect(thread, || text.units()),
    }
}

pub(crate) fn from_units(thread: &Thread, units: &[u16]) -> Result<Object> {
    collect(thread, || units.iter().copied())
}

/// The text may be huge, so it is read twice and copied only into the heap.
fn collect<Units: Iterator<Item = u16>>(
    thread: &Thread,
    units: impl Fn() -> Units,
) -> Result<Object> {
    let (count, bits) = units().fold((0_u64, 0), |(count, bits), unit| (count + 1, bits | unit));
    let (coder, storage) =
        if bits <= 0xff { (LATIN1, Storage::Byte) } else { (UTF16, Storage::Char) };
    let class = Class::primitive(Some(Storage::Byte)).array(thread)?;
    let value =
        instances::new_array(thread, class, (count << coder).try_into().unwrap_or(i32::MAX))?;
    for (index, unit) in (0..count as u32).zip(units()) {
        value.address().store(element_offset(storage, index), storage, unit.into());
    }
    wrap(thread, coder, value)
}

fn wrap(thread: &Thread, coder: u8, value: Object) -> Result<Object> {
    let string = instances::new_object(thread, STRING.load(thread)?)?;
    STRING_VALUE.set(string, value);
    STRING_CODER.set(string, i32::from(coder));
    heap::freeze();
    Ok(string)
}

/// The one string with this text, as a constant gives it.
pub(crate) fn constant(thread: &Thread, text: Mutf8<'_>) -> Result<Object> {
    match Contents::of_plain(text).and_then(|contents| contents.intern(thread, Address::NULL)) {
        Some(string) => Ok(string),
        None => Ok(intern(thread, from_mutf8(thread, text)?)),
    }
}

pub(crate) fn intern(thread: &Thread, string: Object) -> Object {
    Contents::of(string.address()).intern(thread, string.address()).unwrap_or(string)
}

/// How many UTF-16 units it has.
pub(crate) fn length(string: Object) -> u32 {
    let Contents { coder, bytes } = Contents::of(string.address());
    bytes.len() as u32 >> coder
}

/// They must be read before the next safepoint.
pub(crate) fn units(string: Object) -> impl Iterator<Item = u16> {
    units_in(string, 0..length(string))
}

/// The range must be in bounds.
pub(crate) fn units_in(string: Object, range: Range<u32>) -> impl Iterator<Item = u16> {
    let Contents { coder, bytes } = Contents::of(string.address());
    range.map(move |index| match coder {
        LATIN1 => bytes[index as usize].into(),
        _ => u16::from_ne_bytes(bytes.as_chunks().0[index as usize]),
    })
}

pub(crate) fn to_mutf8(_: &Thread, string: Object) -> Vec<u8> {
    Mutf8::encode(units(string)).collect()
}

/// A lone surrogate becomes U+FFFD.
pub(crate) fn to_rust(_: &Thread, string: Object) -> String {
    char::decode_utf16(units(string)).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}
