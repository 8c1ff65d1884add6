//! What makes names and descriptors legal (JVMS 4.2 and 4.3).

use oatmill_model::{ClassName, FieldType, MethodType, Mutf8};

use crate::reader::{Result, ensure, malformed};

/// Looks at every byte, which unlike an early exit compiles to vector instructions.
fn lacks(text: Mutf8<'_>, is_banned: impl Fn(u8) -> bool) -> bool {
    !text.0.is_empty() && !text.0.iter().fold(false, |found, &byte| found | is_banned(byte))
}

pub(crate) fn class(text: Mutf8<'_>) -> Result<ClassName<'_>> {
    let is_legal = match text.0 {
        [b'[', ..] => FieldType::parse(text).is_some(),
        _ => lacks(text, |byte| matches!(byte, b'.' | b';' | b'[')),
    };
    ensure!(is_legal, "{text:?} is not a class name");
    Ok(ClassName(text))
}

/// Whether no part before, between or after its slashes is empty.
pub(crate) fn has_whole_parts(Mutf8(text): Mutf8<'_>) -> bool {
    let (Some((&first, later)), Some(&last)) = (text.split_first(), text.last()) else {
        return false;
    };
    let is_gap = |a: u8, b: u8| (a == b'/') & (b == b'/');
    !text.iter().zip(later).fold(first == b'/' || last == b'/', |gap, (&a, &b)| gap | is_gap(a, b))
}

pub(crate) fn field(text: Mutf8<'_>) -> Result<Mutf8<'_>> {
    let is_legal = lacks(text, |byte| matches!(byte, b'.' | b';' | b'[' | b'/'));
    ensure!(is_legal, "{text:?} is not a field name");
    Ok(text)
}

pub(crate) fn method(text: Mutf8<'_>) -> Result<Mutf8<'_>> {
    let is_ordinary = lacks(text, |byte| matches!(byte, b'.' | b';' | b'[' | b'/' | b'<' | b'>'));
    ensure!(is_ordinary || text == "<init>" || text == "<clinit>", "{text:?} is not a method name");
    Ok(text)
}

pub(crate) fn field_type(text: Mutf8<'_>) -> Result<FieldType<'_>> {
    FieldType::parse(text).ok_or_else(|| malformed!("{text:?} is not a field descriptor"))
}

pub(crate) fn method_type(text: Mutf8<'_>) -> Result<MethodType<'_>> {
    MethodType::parse(text).ok_or_else(|| malformed!("{text:?} is not a method descriptor"))
}
