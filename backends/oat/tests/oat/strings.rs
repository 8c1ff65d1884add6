//! Strings come back whole from each of their forms, and symbols are brief in a large file.

use std::fs;

use oatmill_model::{Isa, Mutf8, Slot};
use oatmill_oat::{Blob, OatFile, SlotKind, Target};
use proptest::prelude::*;

use crate::container::run;
use crate::support::{Code, header, library, method, static_slot, write};

const ISA: Isa = Isa::X86_64;

fn user_of<'a>(slots: impl IntoIterator<Item = Slot<'a>>) -> Blob {
    let code =
        slots.into_iter().fold(Code::new(ISA), |code, slot| code.address(Target::Slot(slot)));
    code.ret().finish("a/A.f()V")
}

fn slots(file: &OatFile, kind: SlotKind) -> Vec<Slot<'_>> {
    file.slots(kind).map(|index| file.slot(index).unwrap()).collect()
}

fn constant() -> impl Strategy<Value = Vec<u8>> {
    let table = (any::<u16>(), 0..3000u16).prop_map(|(first, count)| {
        Mutf8::encode((0..count).map(|n| first.wrapping_add(n))).collect()
    });
    prop_oneof![any::<Vec<u8>>(), "[a-z ]{0,9}".prop_map(String::into_bytes), table]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    #[test]
    fn any_constants_come_back(texts in prop::collection::hash_set(constant(), 0..40)) {
        let given = Vec::from_iter(texts.iter().map(|text| Slot::String(Mutf8(text))));
        let file = write(ISA, &[user_of(given.iter().copied())]).file;
        prop_assert_eq!(slots(&file, SlotKind::String), given);
    }
}

#[test]
fn a_table_of_ascending_characters_takes_little_space() {
    let table = Vec::from_iter(Mutf8::encode(0x4e00..0x9e00));
    let file = write(ISA, &[user_of([Slot::String(Mutf8(&table))])]).file;
    let bytes = file.sizes().unwrap().child("Literals").unwrap().bits / 8;
    assert!(bytes < table.len() as u64 / 100, "{bytes}");
}

#[test]
fn descriptors_come_back_and_their_classes_are_stored_once() {
    let huge = format!("b/B.g({})V", format!("L{};", "x".repeat(40_000)).repeat(2));
    let names = ["b/B.g(Lb/Peculiar;)V", "b/B.g(I[[LL;Lb/Peculiar;)Lb/Peculiar;", &huge];
    let given = names.map(static_slot);
    let written = write(ISA, &[user_of(given)]);
    assert_eq!(slots(&written.file, SlotKind::Method), given);
    let bytes = fs::read(written.path).unwrap();
    assert_eq!(String::from_utf8_lossy(&bytes).matches("Peculiar").count(), 1);
}

#[test]
fn a_large_file_has_brief_symbols_until_it_is_symbolized() {
    let cases = [
        ("java/lang/String.length()I", "String.length"),
        ("java/lang/String.indexOf(Ljava/lang/String;)I", "String.indexOf"),
        ("java/lang/String.indexOf(Ljava/lang/String;I)I", "String.indexOf"),
        ("java/lang/String.indexOf(Ljava/lang/Str;)I", "String.indexOf"),
        ("a/Map$Entry.get()I", "Map$Entry.get"),
        ("a/AnOuterClassWhoseNameGoesOnAndOnAndOn$Entry.get()I", "Entry.get"),
        ("a/AnOuterClassWhoseNameGoesOnAndOnAndOn$1.get()I", "get"),
        ("a/AnOuterClassWhoseNameGoesOnAndOnAndOn.alone()I", "alone"),
        ("a/B.build()V", "B.build"),
        ("a/B.\x1b()V", r"a.B.\u001b()V"),
    ];
    let mut blobs = library(ISA, 1100);
    blobs.extend(cases.map(|(name, _)| Code::new(ISA).raw(name.as_bytes()).finish(name)));
    // A constant, like a string of the header, may be the same as a name that only a symbol holds.
    let constant = Slot::String(Mutf8::plain("alone"));
    blobs.push(user_of([constant]));
    let written = write(ISA, &blobs);
    assert_eq!(
        (slots(&written.file, SlotKind::String), written.file.header()),
        (vec![constant], &header())
    );
    let copy = written.folder.path().join("copy.oat");
    written.file.symbolize().unwrap().write(&copy).unwrap();

    for (path, is_brief) in [(&written.path, true), (&copy, false)] {
        let (file, symbols) = (OatFile::open(path).unwrap(), run("objdump", &["-t"], path));
        file.verify().unwrap();
        assert_eq!(symbols.matches(" F .text ").count(), blobs.len() + 1);
        for blob in &blobs {
            assert_eq!(file.method(blob.method()).unwrap().reference().unwrap(), blob.method());
        }
        for absent in ["(Ljava/lang/String;)J", "(Ljava/lang/S;)I", "(Ljava/lang/String;II)I"] {
            assert!(file.method(method(&format!("java/lang/String.indexOf{absent}"))).is_none());
        }
        for (name, brief) in cases {
            let (address, size) = (file.method(method(name)).unwrap().address(), name.len());
            let shown = if is_brief { brief.into() } else { method(name).to_string() };
            let line = format!("{address:016x} g F .text {size:016x} {shown}\n");
            assert!(symbols.contains(&line), "{line}");
        }
    }
}
