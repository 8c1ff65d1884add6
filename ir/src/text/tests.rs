//! What files under `tests/files/text` cannot show.

use oatmill_model::{ClassName, FieldRef, FieldType, Mutf8};

use super::names::Symbol;
use super::parse;
use crate::{Arena, BinaryOp, Opcode};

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
fn byte_order_marks_and_line_ends_change_nothing() {
    let clean = "function T.f()V static {\nb0:\n    return\n}\n";
    let saved = format!("\u{feff}{}", clean.replace('\n', " \r\n\r\n"));
    assert_eq!(parse(&Arena::new(), &saved).unwrap()[0].to_string(), clean);
    let joined = format!("; a comment\r{}{saved}", clean.replace('\n', "\r"));
    assert_eq!(parse(&Arena::new(), &joined).unwrap().len(), 2);
    assert_eq!(parse(&Arena::new(), &format!("{joined}wrong")).unwrap_err().line, 14);
}

const GUIDE: &str = include_str!("../../../docs/ir.md");

#[test]
fn the_guides_example_is_valid_and_as_it_would_print() {
    let example = GUIDE.split("```").find_map(|block| block.strip_prefix("mir\n")).unwrap();
    let arena = Arena::new();
    let function = &parse(&arena, example).unwrap()[0];
    assert_eq!(crate::verify(function), Ok(()));
    let code = example.lines().map(|line| line.split(" ; ").next().unwrap().trim_end());
    assert!(function.to_string().lines().eq(code), "{function}");
}

#[test]
fn every_operation_is_in_the_guide_and_in_a_file_test() {
    let test = include_str!("../../../tests/files/text/every-operation.mir");
    let written =
        Opcode::ALL.iter().filter(|opcode| !matches!(opcode, Opcode::Nop | Opcode::Binary));
    for name in written.map(|opcode| opcode.name()).chain(BinaryOp::ALL.map(BinaryOp::name)) {
        assert!(GUIDE.contains(&format!("`{name}`")), "{name}");
        assert!(test.split_whitespace().any(|word| word == name), "{name}");
    }
}

/// Drops or doubles each word of a file in turn. Whatever still parses must not upset the verifier
/// or the printer, and whatever verifies must read back as itself.
#[test]
fn damaged_text_is_refused_or_round_trips() {
    let text = include_str!("../../../tests/files/text/every-operation.mir");
    let (mut arena, mut accepted) = (Arena::new(), 0);
    let words: Vec<_> = text.split_inclusive([' ', '\n', '(', '{', ':']).collect();
    for (index, word) in words.iter().enumerate() {
        for replacement in ["", &word.repeat(2), "v0 ", "b1 ", "é"] {
            arena.reset();
            let damaged = [&words[..index], &[replacement], &words[index + 1..]].concat().concat();
            for function in parse(&arena, &damaged).unwrap_or_default() {
                let printed = function.to_string();
                if crate::verify(&function).is_ok() {
                    assert_eq!(parse(&arena, &printed).unwrap()[0].to_string(), printed);
                    accepted += 1;
                }
            }
        }
    }
    assert!(accepted > 0);
}
