//! Sites lead back to the bytecode, through inlined calls.

use oatmill_model::Isa;
use oatmill_oat::{
    Blob, BlobBuilder, Frame, InlinedCall, OatFile, RelocationTarget, Tier, disassemble, site_notes,
};

use crate::support::{Code, call_site, method, static_slot, write};

/// A method with a site at each position. A call is its start, its callee and its own position.
/// Offset 0 has no line, and offset 1 has line 100.
pub(crate) fn inlining(
    isa: Isa,
    name: &str,
    positions: &[u32],
    calls: &[(u32, &str, u32)],
) -> Blob {
    let sites = (1..).zip(positions).map(|(pc, &position)| call_site(4 * pc, position));
    let calls =
        calls.iter().map(|&(start, name, call)| InlinedCall { start, method: method(name), call });
    let mut builder = BlobBuilder::new(isa);
    builder.start(&vec![0x90; 4 * positions.len()], 1, Frame::default());
    builder.pc_table(&Vec::from_iter(sites), &Vec::from_iter(calls));
    builder.lines(|offset| offset.checked_sub(1).map(|offset| 100 + offset));
    builder.finish(method(name), Tier::Optimized, 100)
}

fn chains(file: &OatFile, name: &str) -> Vec<String> {
    let tables = file.method(method(name)).unwrap().tables().unwrap();
    let callee = |index| file.inlined_method(index).unwrap().name.to_string();
    let chains = tables.sites().map(|(site, _)| {
        let frames = tables.locations(site);
        let frames =
            frames.map(|at| format!("{}@{}", at.inlined.map_or("".into(), callee), at.offset));
        Vec::from_iter(frames).join(" ")
    });
    chains.collect()
}

#[test]
fn a_site_gives_its_frames_innermost_first_and_idle_calls_are_left_out() {
    let calls = [
        (100, "a/B.getter()I", 90),
        (200, "a/B.outer()V", 9),
        (300, "a/B.idle()V", 250),
        (400, "a/C.inner()V", 204),
        (500, "a/C.inner()V", 0),
    ];
    let blobs = [
        inlining(Isa::X86_64, "a/A.f()V", &[3, 400, 407, 502], &calls),
        inlining(Isa::X86_64, "a/A.g()V", &[11], &[(10, "a/C.inner()V", 2)]),
        inlining(Isa::X86_64, "a/A.h()V", &[11], &[(10, "a/B.outer()V", 2)]),
    ];
    let file = write(Isa::X86_64, &blobs).file;
    let expected = ["@3", "inner@0 outer@4 @9", "inner@7 outer@4 @9", "inner@2 @0"];
    assert_eq!(chains(&file, "a/A.f()V"), expected);
    assert_eq!(chains(&file, "a/A.g()V"), ["inner@1 @2"]);
    assert_eq!(chains(&file, "a/A.h()V"), ["outer@1 @2"]);
    assert_eq!(file.inlined_method_count(), 2);
    assert_eq!(blobs[0].tables().sites().last().unwrap().0.bytecode_pc, 10 + 5 + 8 + 2);
}

#[test]
fn a_frame_has_the_line_of_its_offset_in_its_own_method() {
    let calls = [(10, "a/B.near()V", 5), (20, "b/B.far()V", 12)];
    let blobs = [
        inlining(Isa::X86_64, "a/A.f()V", &[8, 0, 8, 13, 21], &calls),
        inlining(Isa::X86_64, "a/B.near()V", &[3, 1], &[]),
    ];
    let file = write(Isa::X86_64, &blobs).file;
    let notes = site_notes(file.method(method("a/A.f()V")).unwrap()).unwrap();
    let expected = [
        "call at bytecode 8 (line 107)",
        "call at bytecode 0",
        "call at bytecode 8 (line 107)",
        "call at bytecode 3 (line 102) of a.B.near()V, inlined at bytecode 5 (line 104)",
        "call at bytecode 1 of b.B.far()V, inlined at bytecode 2 of a.B.near()V, \
         inlined at bytecode 5 (line 104)",
    ];
    assert_eq!(Vec::from_iter(notes.iter().map(|note| format!("{note:#}"))), expected);
}

#[test]
fn the_address_of_a_method_is_its_code_or_else_its_thunk() {
    for isa in Isa::ALL {
        let [near, far] =
            ["a/A.near()V", "b/B.far()V"].map(static_slot).map(RelocationTarget::Method);
        let user = Code::new(isa).address(near).address(far).ret().finish("a/A.f()V");
        let file = write(isa, &[user, Code::new(isa).ret().finish("a/A.near()V")]).file;
        let text = disassemble(file.method(method("a/A.f()V")).unwrap()).unwrap();
        assert!(text.contains("<a.A.near()V>") && text.contains(" b.B.far()V>"), "{text}");
        assert!(text.contains("<thunk "), "{text}");
    }
}
