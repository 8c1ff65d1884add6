//! The text of a method.

use oatmill_model::{Helper, Isa};
use oatmill_oat::{Blob, RelocationTarget, disassemble};
use proptest::prelude::*;

use crate::support::{Code, all_slots, class_slot, method, sample, write};

fn text(blobs: &[Blob], name: &str) -> String {
    disassemble(write(blobs[0].isa(), blobs).file.method(method(name)).unwrap()).unwrap()
}

#[test]
fn targets_are_named_and_sites_shown_at_their_instructions() {
    let expected = r#"a.Main.run()V
  frame size 32, roots at 8
  0000  lea rsi, [<string "\u001b\u0000\ud800">]
  0007  call <a.Leaf.get()I>  ; call at bytecode 0
  000c  call <thunk static b.Far.h()V>  ; call at bytecode 3, handler 0x0, roots [0, 40]
  0011  lea rsi, [0x20]  ; null_fault at bytecode 6
  0018  call <helper Throw>  ; call at bytecode 9, roots [1]
  001d  .byte 00 00 00 30 31 32 33 34
  0025  .byte 35 36 37 38 39
"#;
    assert_eq!(text(&sample(Isa::X86_64), "a/Main.run()V"), expected);
}

/// The instructions of the only method, on one line.
fn instructions(code: Code<'_>) -> String {
    let text = text(&[code.finish("a/A.f()V")], "a/A.f()V");
    Vec::from_iter(text.lines().skip(2).map(|line| &line["  0000  ".len()..])).join("; ")
}

#[test]
fn every_form_of_address_is_named() {
    let expected = [
        "lea rsi, [<class c.C>]; call <helper Link>",
        "adrp x1, %hi(<class c.C>); add x1, x1, %lo(<class c.C>); bl <helper Link>",
        "auipc a1, %hi(<class c.C>); addi a1, a1, %lo(<class c.C>); \
         auipc ra, %hi(<helper Link>); jalr ra, ra, %lo(<helper Link>)",
        "larl %r3, <class c.C>; brasl %r14, <helper Link>",
    ];
    for (isa, expected) in Isa::ALL.into_iter().zip(expected) {
        let code = Code::new(isa).address(RelocationTarget::Slot(class_slot("c/C")));
        assert_eq!(instructions(code.call(RelocationTarget::Helper(Helper::Link))), expected);
    }
}

#[test]
fn every_kind_of_slot_is_named() {
    let text = text(&sample(Isa::S390x), "a/Main.<clinit>()V");
    let names = Vec::from_iter(text.lines().filter_map(|line| Some(line.split_once("%r3, ")?.1)));
    let expected = [
        "<dynamic a.Main.run()V at 70000>",
        r#"<string "">"#,
        "<interface b.Far.g(I)I from a.Main>",
        "<class [I from a.Main>",
        "<put_static b.Far.x:[J from a.Main>",
        r#"<string "\u001b\u0000\ud800">"#,
        "<static b.Far.h()V>",
        "<class b.Far>",
    ];
    assert_eq!(names, expected);
}

#[test]
fn jump_tables_constants_and_unknown_instructions_are_stepped_over() {
    let cases = [
        (
            "488d0502000000 ffe0 08000000 f7ffffff f20f10050d000000 06 48b80004000078563412 ebeb 0000f03f",
            "lea rax, [0x9]; jmp rax; .case 0x11; .case 0x0; movsd xmm0, qword ptr [0x26]; .byte 06; \
             movabs rax, 0x1234567800000400; jmp 0x11; .byte 00 00 f0 3f",
        ),
        (
            "41000010 20001fd6 08000000 f8ffffff 60000058 ffffffff c0ffff35 1f2003d5",
            "adr x1, 0x8; br x1; .case 0x10; .case 0x0; ldr x0, 0x1c; .byte ff ff ff ff; \
             cbnz w0, 0x10; .byte 1f 20 03 d5",
        ),
        (
            "19c5 97050000 83b52501 d7802002 e349b5fe fdb7 13000000",
            "c.beqz a0, 0xe; auipc a1, %hi(0x14); ld a1, %lo(0x14)(a1); .byte d7 80 20 02; \
             blt a0, a1, 0x0; c.j 0x0; .byte 13 00 00 00",
        ),
        (
            "c01000000004 07f1 00000008 fffffff8 c42800000006 0000 a784fffc 07fe07fe",
            "larl %r1, 0x8; br %r1; .case 0x10; .case 0x0; lgrl %r2, 0x1c; .byte 00 00; je 0x10; \
             .byte 07 fe 07 fe",
        ),
    ];
    for (isa, (hex, expected)) in Isa::ALL.into_iter().zip(cases) {
        let hex = hex.replace(' ', "");
        let byte = |start| u8::from_str_radix(&hex[start..][..2], 16).unwrap();
        let code = Vec::from_iter((0..hex.len()).step_by(2).map(byte));
        assert_eq!(instructions(Code::new(isa).raw(&code)), expected);
    }
}

proptest! {
    #[test]
    fn any_bytes_are_listed_in_order(isa in prop::sample::select(&Isa::ALL[..]), code: Vec<u8>) {
        let text = text(&[Code::new(isa).raw(&code).ret().finish("a/A.f()V")], "a/A.f()V");
        let offsets = Vec::from_iter(text.lines().skip(2).map(|line| &line[2..6]));
        prop_assert!(offsets[0] == "0000" && offsets.is_sorted_by(|a, b| a < b), "{text}");
    }
}

/// Page offsets, signs and low parts of zero all occur among these.
#[test]
fn the_text_does_not_depend_on_where_things_lie() {
    for isa in Isa::ALL {
        let expected = text(&sample(isa), "a/Main.run()V");
        for gap in (0..4200).step_by(28).chain([70_000]) {
            let filler =
                Code::new(isa).address(RelocationTarget::Slot(all_slots()[1])).raw(&vec![0; gap]);
            let mut blobs = sample(isa);
            blobs.insert(1, filler.finish("z/Z.filler()V"));
            assert_eq!(text(&blobs, "a/Main.run()V"), expected, "{gap} between");
            blobs.rotate_left(1);
            assert_eq!(text(&blobs, "a/Main.run()V"), expected, "{gap} before");
        }
    }
}
