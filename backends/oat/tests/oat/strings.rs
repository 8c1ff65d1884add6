//! Strings come back whole from each of their forms, and symbols have their full names.

use std::fs;

use oatmill_model::{Isa, Mutf8, Slot};
use oatmill_oat::{Blob, OatFile, RelocationTarget, SlotKind};
use proptest::prelude::*;

use crate::container::run;
use crate::support::{Code, library, method, write};

const ISA: Isa = Isa::X86_64;

fn user_of<'a>(slots: impl IntoIterator<Item = Slot<'a>>) -> Blob {
    let code = slots
        .into_iter()
        .fold(Code::new(ISA), |code, slot| code.address(RelocationTarget::Slot(slot)));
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
fn descriptors_come_back_and_the_index_has_their_classes_once() {
    let huge = format!("b/B.g({})V", format!("L{};", "x".repeat(40_000)).repeat(2));
    let names = ["b/B.g(I[[LL;Lb/Peculiar;)Lb/Peculiar;", "b/B.g(Lb/Peculiar;)V", &huge];
    let blobs =
        names.map(|name| Code::new(ISA).raw(name.as_bytes().get(6..8).unwrap()).finish(name));
    let written = write(ISA, &blobs);
    let stored = written.file.methods().map(|method| method.reference().unwrap());
    assert!(stored.eq(blobs.iter().map(|blob| blob.method())));
    let bytes = fs::read(&written.path).unwrap();
    let in_symbols = 3;
    assert_eq!(String::from_utf8_lossy(&bytes).matches("Peculiar").count(), in_symbols + 1);
}

#[test]
fn symbols_have_their_full_names_however_large_the_file() {
    let names = [
        "java/lang/String.indexOf(Ljava/lang/String;)I",
        "java/lang/String.indexOf(Ljava/lang/String;I)I",
        "java/lang/String.indexOf(Ljava/lang/Str;)I",
        "a/AnOuterClassWhoseNameGoesOnAndOnAndOn$1.get()I",
        "a/B.\x1b()V",
    ];
    let mut blobs = library(ISA, 1100);
    blobs.extend(names.map(|name| Code::new(ISA).raw(name.as_bytes()).finish(name)));
    let written = write(ISA, &blobs);

    let (file, symbols) = (&written.file, run("objdump", &["-t"], &written.path));
    assert_eq!(symbols.matches(" F .text ").count(), blobs.len() + 1);
    for blob in &blobs {
        assert_eq!(file.method(blob.method()).unwrap().reference().unwrap(), blob.method());
    }
    for absent in ["(Ljava/lang/String;)J", "(Ljava/lang/S;)I", "(Ljava/lang/String;II)I"] {
        assert!(file.method(method(&format!("java/lang/String.indexOf{absent}"))).is_none());
    }
    for name in names {
        let (address, size) = (file.method(method(name)).unwrap().address(), name.len());
        let line = format!("{address:016x} g F .text {size:016x} {}\n", method(name));
        assert!(symbols.contains(&line), "{line}");
    }
}
