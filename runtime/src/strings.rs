//! `java.lang.String`s.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Mutex;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::boot_image::{Reader, Writer};
use crate::heap;
use crate::jdk::lang::{STRING, STRING_CODER, STRING_VALUE};
use crate::object::element_offset;
use crate::prelude::*;

const LATIN1: i32 = 0;
const UTF16: i32 = 1;

static INTERNED: Mutex<Interned> = Mutex::new(Interned(FxHashMap::with_hasher(FxBuildHasher)));

/// The interned strings, by the hash of their *key*: the coder in one byte, and then the value. The
/// text itself is only in the heap. A string whose hash is taken has the next number that is free.
struct Interned(FxHashMap<u32, Global>);

impl Interned {
    /// The place for a key, and the string that is there.
    fn find(&self, key: &[u8]) -> (u32, Option<Global>) {
        let mut place = FxBuildHasher.hash_one(key) as u32;
        while self.0.get(&place).is_some_and(|other| !has_key(other.address(), key)) {
            place = place.wrapping_add(1);
        }
        (place, self.0.get(&place).copied())
    }
}

fn has_key(string: Address, key: &[u8]) -> bool {
    let value: Address = string.get(STRING_VALUE.offset());
    let length = if value.is_null() { 0 } else { value.length() };
    let byte = |index| value.get::<u8>(element_offset(Storage::Byte, index));
    string.get::<u8>(STRING_CODER.offset()) == key[0]
        && (0..length).map(byte).eq(key[1..].iter().copied())
}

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
    from_key(thread, &key_of_text(text))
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

fn key_of_text(text: Mutf8<'_>) -> Vec<u8> {
    match text.0.is_ascii() && !text.0.contains(&0) {
        true => [&[LATIN1 as u8], text.0].concat(),
        false => key(&text.units().collect::<Vec<_>>()),
    }
}

fn from_key(thread: &Thread, key: &[u8]) -> Result<Object> {
    let value = heap::new_primitive_array(thread, Storage::Byte, &key[1..])?;
    let string = heap::new_object(thread, STRING.load(thread)?)?;
    STRING_VALUE.set(string, value);
    STRING_CODER.set(string, i32::from(key[0]));
    heap::freeze();
    Ok(string)
}

/// The one string with this text, as a constant gives it.
pub(crate) fn constant(thread: &Thread, text: Mutf8<'_>) -> Result<Object> {
    let key = key_of_text(text);
    let known = INTERNED.lock().unwrap().find(&key).1;
    match known.and_then(|string| string.get(thread)) {
        Some(string) => Ok(string),
        None => Ok(intern_as(thread, from_key(thread, &key)?, &key)),
    }
}

pub(crate) fn intern(thread: &Thread, string: Object) -> Object {
    intern_as(thread, string, &key(&units(thread, string)))
}

fn intern_as(thread: &Thread, string: Object, key: &[u8]) -> Object {
    let mut interned = INTERNED.lock().unwrap();
    let (place, known) = interned.find(key);
    let known =
        known.unwrap_or_else(|| *interned.0.entry(place).or_insert(Global::new(Some(string))));
    known.get(thread).expect("an interned string is not null")
}

pub(crate) fn store(out: &mut Writer) {
    out.list(INTERNED.lock().unwrap().0.clone());
}

pub(crate) fn restore(input: &mut Reader) {
    INTERNED.lock().unwrap().0 = input.list().collect();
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
