//! `java.lang.String`s.

use std::ops::Range;
use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashMap;

use crate::heap;
use crate::jdk::lang::{STRING, STRING_CODER, STRING_VALUE};
use crate::object::element_offset;
use crate::prelude::*;

const LATIN1: i32 = 0;
const UTF16: i32 = 1;

/// Each interned string by its coder, which is the first byte, and its value.
static INTERNED: LazyLock<Mutex<FxHashMap<Box<[u8]>, Global>>> = LazyLock::new(Mutex::default);

pub(crate) fn new(thread: &Thread, text: &str) -> Result<Object> {
    from_units(thread, &text.encode_utf16().collect::<Vec<_>>())
}

/// A `String[]`.
pub(crate) fn new_array(thread: &Thread, texts: &[impl AsRef<str>]) -> Result<Object> {
    let strings = texts.iter().map(|text| new(thread, text.as_ref()).map(Some));
    let strings = strings.collect::<Result<Vec<_>>>()?;
    heap::new_object_array(thread, STRING.load(thread)?, &strings)
}

pub(crate) fn from_mutf8(thread: &Thread, text: Mutf8<'_>) -> Result<Object> {
    from_units(thread, &text.units().collect::<Vec<_>>())
}

pub(crate) fn from_units(thread: &Thread, units: &[u16]) -> Result<Object> {
    from_key(thread, &key(units))
}

fn key(units: &[u16]) -> Vec<u8> {
    if units.iter().all(|&unit| unit <= 0xff) {
        [LATIN1 as u8].into_iter().chain(units.iter().map(|&unit| unit as u8)).collect()
    } else {
        [UTF16 as u8].into_iter().chain(units.iter().flat_map(|unit| unit.to_ne_bytes())).collect()
    }
}

fn from_key(thread: &Thread, key: &[u8]) -> Result<Object> {
    let value = heap::new_primitive_array(thread, Storage::Byte, &key[1..])?;
    let string = heap::new_object(thread, STRING.load(thread)?)?;
    STRING_VALUE.set(string, value);
    STRING_CODER.set(string, i32::from(key[0]));
    Ok(string)
}

/// The one string with this text, as a constant gives it.
pub(crate) fn constant(thread: &Thread, text: Mutf8<'_>) -> Result<Object> {
    let key = key(&text.units().collect::<Vec<_>>());
    let known = INTERNED.lock().unwrap().get(&*key).copied();
    match known.and_then(|string| string.get(thread)) {
        Some(string) => Ok(string),
        None => Ok(intern(thread, from_key(thread, &key)?)),
    }
}

pub(crate) fn intern(thread: &Thread, string: Object) -> Object {
    let key = key(&units(thread, string)).into();
    let interned =
        *INTERNED.lock().unwrap().entry(key).or_insert_with(|| Global::new(Some(string)));
    interned.get(thread).expect("an interned string is not null")
}

/// How many UTF-16 units it has.
pub(crate) fn length(thread: &Thread, string: Object) -> u32 {
    let value: Address = string.get(STRING_VALUE.offset());
    if value.is_null() { 0 } else { value.length() >> STRING_CODER.get(thread, string).int() }
}

pub(crate) fn units(thread: &Thread, string: Object) -> Vec<u16> {
    units_in(thread, string, 0..length(thread, string))
}

/// The range must be in bounds.
pub(crate) fn units_in(thread: &Thread, string: Object, range: Range<u32>) -> Vec<u16> {
    let value: Address = string.get(STRING_VALUE.offset());
    match STRING_CODER.get(thread, string).int() {
        LATIN1 => {
            range.map(|at| value.get::<u8>(element_offset(Storage::Byte, at)).into()).collect()
        }
        _ => range.map(|at| value.get(element_offset(Storage::Char, at))).collect(),
    }
}

pub(crate) fn to_mutf8(thread: &Thread, string: Object) -> Vec<u8> {
    Mutf8::encode(units(thread, string)).collect()
}

/// A lone surrogate becomes U+FFFD.
pub(crate) fn to_rust(thread: &Thread, string: Object) -> String {
    String::from_utf16_lossy(&units(thread, string))
}
