//! What files under `tests/files/text` cannot show.

use oatmill_model::{ClassName, FieldRef, FieldType, Mutf8};

use super::names::Symbol;
use super::parse;
use crate::Arena;

#[test]
fn every_unit_survives_in_names_and_strings() {
    let arena = Arena::new();
    let bytes: Vec<u8> = Mutf8::encode(0..=u16::MAX).collect();
    let text = Mutf8(&bytes);
    let ty = FieldType::parse(Mutf8::plain("La b:c.d;")).unwrap();
    let field = FieldRef { class: ClassName(text), name: text, ty };

    let (string, word) = (text.spelled().to_string(), field.spelled().to_string());
    assert!(!string.contains(char::is_control));
    assert!(!word.contains(|c: char| c.is_control() || c.is_whitespace()));
    assert_eq!(Mutf8::read(&arena, &string), Some(text));
    assert_eq!(FieldRef::read(&arena, &word), Some(field));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let clean = "function T.f()V static {\nb0:\n    return\n}\n";
    let saved = format!("\u{feff}{}", clean.replace('\n', " \r\n\r\n"));
    assert_eq!(parse(&Arena::new(), &saved).unwrap()[0].to_string(), clean);
}
