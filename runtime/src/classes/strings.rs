//! `java.lang.String`s.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use crate::classes::instances;
use crate::classes::jdk::lang::{STRING, STRING_CODER, STRING_VALUE};
use crate::classes::prelude::*;
use crate::memory::element_offset;
use crate::memory::heap;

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
    fn length(self) -> u32 {
        self.bytes.len() as u32 >> self.coder
    }

    /// They are good until the next safepoint.
    fn of(string: RawRef<'a>) -> Self {
        let bytes = STRING_VALUE.place(string).reference().map_or(&[][..], |value| {
            let first = value.address().advance(element_offset(Storage::Byte, 0)).pointer();
            // SAFETY: the array does not move during `'a`, and a string's never changes.
            unsafe { std::slice::from_raw_parts(first, value.length() as usize) }
        });
        Self { coder: STRING_CODER.place(string).word() as u8, bytes }
    }

    /// Most text is plain ASCII, which needs no conversion.
    fn of_plain(text: Mutf8<'a>) -> Option<Self> {
        (text.0.is_ascii() && !text.0.contains(&0)).then_some(Self { coder: LATIN1, bytes: text.0 })
    }

    /// The interned string that has them, which is `candidate` if there was none.
    fn intern<'r>(
        self,
        candidate: Option<RawRef<'r>>,
        proof: NoSafepoint<'r>,
    ) -> Option<RawRef<'r>> {
        let hash = FxBuildHasher.hash_one(self) as u32;
        heap::intern(hash, |other| Contents::of(other) == self, candidate, proof)
    }
}

pub(crate) fn new<'t>(thread: &'t Thread, text: &str) -> Result<Object<'t>> {
    collect(thread, || text.encode_utf16())
}

/// A `String[]`.
pub(crate) fn new_array<'t>(thread: &'t Thread, texts: &[impl AsRef<str>]) -> Result<Object<'t>> {
    let strings = texts.iter().map(|text| new(thread, text.as_ref()).map(Some));
    let strings = strings.collect::<Result<Vec<_>>>()?;
    instances::new_object_array(thread, STRING.load(thread)?, &strings)
}

pub(crate) fn from_mutf8<'t>(thread: &'t Thread, text: Mutf8<'_>) -> Result<Object<'t>> {
    match Contents::of_plain(text) {
        Some(Contents { coder, bytes }) => {
            wrap(thread, coder, instances::new_primitive_array(thread, Storage::Byte, bytes)?)
        }
        None => collect(thread, || text.units()),
    }
}

pub(crate) fn from_units<'t>(thread: &'t Thread, units: &[u16]) -> Result<Object<'t>> {
    collect(thread, || units.iter().copied())
}

/// The text may be huge, so it is read twice and copied only into the heap.
fn collect<Units: Iterator<Item = u16> + Threadless>(
    thread: &Thread,
    units: impl Fn() -> Units,
) -> Result<Object<'_>> {
    let (count, bits) = units().fold((0_u64, 0), |(count, bits), unit| (count + 1, bits | unit));
    let coder = if bits <= 0xff { LATIN1 } else { UTF16 };
    let class = Class::primitive(Some(Storage::Byte)).array(thread)?;
    let value =
        instances::new_array(thread, class, (count << coder).try_into().unwrap_or(i32::MAX))?;
    match coder {
        LATIN1 => value.write_bytes(units().map(|unit| unit as u8)),
        _ => value.write_bytes(units().flat_map(u16::to_ne_bytes)),
    }
    wrap(thread, coder, value)
}

fn wrap<'t>(thread: &'t Thread, coder: u8, value: Object) -> Result<Object<'t>> {
    let string = instances::new_object(thread, STRING.load(thread)?)?;
    STRING_VALUE.set(string, value);
    STRING_CODER.set(string, i32::from(coder));
    heap::freeze();
    Ok(string)
}

/// The one string with this text, as a constant gives it.
pub(crate) fn constant<'t>(thread: &'t Thread, text: Mutf8<'_>) -> Result<Object<'t>> {
    match thread.without_safepoint(|thread, proof| thread.handle(interned(text, proof))) {
        Some(string) => Ok(string),
        None => Ok(intern(thread, from_mutf8(thread, text)?)),
    }
}

/// That string, if it exists and its text is plain.
pub(crate) fn interned<'a>(text: Mutf8<'a>, proof: NoSafepoint<'a>) -> Option<RawRef<'a>> {
    Contents::of_plain(text)?.intern(None, proof)
}

pub(crate) fn intern<'t>(thread: &'t Thread, string: Object) -> Object<'t> {
    let interned = thread.without_safepoint(|thread, proof| {
        let string = string.raw(proof);
        thread.handle(Contents::of(string).intern(Some(string), proof))
    });
    interned.expect("there was a candidate")
}

/// How many UTF-16 units it has.
pub(crate) fn length(string: Object) -> u32 {
    string.with_raw(|string| Contents::of(string).length())
}

/// Its UTF-16 units.
pub(crate) fn units(string: RawRef<'_>) -> impl Iterator<Item = u16> {
    units_in(string, 0..Contents::of(string).length())
}

/// The range must be in bounds.
pub(crate) fn units_in(string: RawRef<'_>, range: Range<u32>) -> impl Iterator<Item = u16> {
    let Contents { coder, bytes } = Contents::of(string);
    range.map(move |index| match coder {
        LATIN1 => bytes[index as usize].into(),
        _ => u16::from_ne_bytes(bytes.as_chunks().0[index as usize]),
    })
}

pub(crate) fn to_mutf8(_: &Thread, string: Object) -> Vec<u8> {
    string.with_raw(|string| Mutf8::encode(units(string)).collect())
}

/// A lone surrogate becomes U+FFFD.
pub(crate) fn to_rust(_: &Thread, string: Object) -> String {
    string.with_raw(|string| {
        char::decode_utf16(units(string))
            .map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect()
    })
}
