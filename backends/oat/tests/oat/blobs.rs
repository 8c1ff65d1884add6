//! A blob gives back what its builder was given.

use std::collections::BTreeMap;

use oatmill_model::{Helper, Isa};
use oatmill_oat::{
    Blob, BlobBuilder, Form, Frame, Relocation, RelocationTarget, Site, SiteKind, Tier,
};
use proptest::prelude::*;

use crate::support::{all_slots, call_site, method, static_slot};

const CODE: [u8; 400] = [0; 400];

fn build(builder: &mut BlobBuilder, frame: Frame, sites: &[Site], roots: &[Vec<u32>]) -> Blob {
    builder.start(&CODE, 1, frame);
    builder.pc_table(sites, &[]);
    builder.gc_map(roots.iter().map(Vec::as_slice));
    builder.finish(method("a/B.f()V"), Tier::Optimized, 1)
}

fn column_bits(blob: &Blob, table: &str, column: &str) -> u64 {
    let tables = blob.tables().sizes();
    tables.iter().find(|size| size.name == table).unwrap().child(column).unwrap().bits
}

proptest! {
    #[test]
    fn sites_and_roots_are_found_where_they_were_put_and_nowhere_else(
        isa in prop::sample::select(&Isa::ALL[..]),
        (size, roots_offset) in any::<(u32, u32)>(),
        entries in prop::collection::btree_map(
            (0..=100u32, prop::sample::select(&SiteKind::ALL[..])),
            (
                any::<u32>(),
                prop::option::of(0..100u32),
                prop::collection::btree_set(prop_oneof![9 => 0..3u32, 3 => 0..99u32, 1 => any::<u32>()], 0..4),
            ),
            0..30,
        ),
    ) {
        let unit = isa.instruction_alignment();
        let (sites, roots): (Vec<_>, Vec<_>) = entries
            .into_iter()
            .map(|((pc, kind), (bytecode_pc, handler, roots))| {
                let handler = handler.map(|pc| pc * unit);
                (Site { native_pc: pc * unit, kind, bytecode_pc, handler }, Vec::from_iter(roots))
            })
            .unzip();
        let frame = Frame { size, roots_offset };
        let blob = build(&mut BlobBuilder::new(isa), frame, &sites, &roots);
        let tables = blob.tables();
        prop_assert_eq!(tables.frame(), frame);

        let given = sites.into_iter().zip(roots);
        prop_assert!(tables.sites().map(|(site, roots)| (site, roots.collect())).eq(given.clone()));
        let mut given: BTreeMap<_, _> = given.map(|entry| ((entry.0.native_pc, entry.0.kind), entry)).collect();
        for (pc, kind) in (0..410).flat_map(|pc| SiteKind::ALL.map(|kind| (pc, kind))) {
            let found = tables.find(pc, kind).map(|(site, roots)| (site, roots.collect()));
            prop_assert_eq!(found, given.remove(&(pc, kind)));
        }
    }
}

#[test]
fn native_pcs_are_divided_by_the_instruction_alignment() {
    let bits = Isa::ALL.map(|isa| {
        let blob =
            build(&mut BlobBuilder::new(isa), Frame::default(), &[call_site(256, 0)], &[vec![]]);
        column_bits(&blob, "Sites", "native_pc")
    });
    assert_eq!(bits, [9, 7, 8, 8]);
}

#[test]
fn identical_masks_are_stored_once() {
    let sites = [1, 2, 3, 4].map(|pc| call_site(pc, 0));
    let roots = [vec![0, 4], vec![], vec![1], vec![0, 4]];
    let blob = build(&mut BlobBuilder::new(Isa::X86_64), Frame::default(), &sites, &roots);
    let bits =
        ["bits", "position", "continues"].map(|column| column_bits(&blob, "RootWords", column));
    assert_eq!(bits, [2 * 5, 0, 0]);
}

#[test]
fn relocations_literals_and_names_come_back() {
    let call = static_slot("a/B.g()V");
    let others = [
        RelocationTarget::Thunk(call),
        RelocationTarget::Method(call),
        RelocationTarget::Helper(Helper::FillArray),
        RelocationTarget::Literal(416),
    ];
    let targets = all_slots().map(RelocationTarget::Slot).into_iter().chain(others);
    let relocations: Vec<_> = targets
        .zip(0..)
        .map(|(target, n)| Relocation { offset: 8 * n, form: Form::RiscvPair, target })
        .collect();

    let mut builder = BlobBuilder::new(Isa::Riscv64);
    builder.start(&CODE, 4, Frame::default());
    assert_eq!(
        [builder.literal(b"a", 1), builder.literal(b"b", 1), builder.literal(b"c", 32)],
        [400, 402, 416]
    );
    builder.relocations(relocations.iter().copied());
    let blob = builder.finish(method("a/B.f(J)V"), Tier::Baseline, 77);

    assert_eq!(blob.relocations().collect::<Vec<_>>(), relocations);
    assert_eq!(
        (blob.method(), blob.bytecode_size(), blob.alignment()),
        (method("a/B.f(J)V"), 77, 32)
    );
    assert_eq!(
        (blob.code(), &blob.body()[400..403], &blob.body()[416..]),
        (&CODE[..], &b"a\0b"[..], &b"c"[..])
    );
    assert_eq!(blob.tables().sites().count(), 0);
}

#[test]
fn a_method_that_was_abandoned_leaves_no_trace() {
    let make = |builder: &mut _| build(builder, Frame::default(), &[call_site(5, 0)], &[vec![2]]);
    let mut used = BlobBuilder::new(Isa::X86_64);
    used.start(&[1; 9], 64, Frame { size: 8, roots_offset: 0 });
    used.relocations([Relocation {
        offset: 0,
        form: Form::X86Relative,
        target: RelocationTarget::Slot(all_slots()[0]),
    }]);
    used.pc_table(&[call_site(9, 1)], &[]);
    used.gc_map([&[7][..]]);
    assert_eq!(make(&mut used), make(&mut BlobBuilder::new(Isa::X86_64)));
}

#[test]
#[should_panic(expected = "sites are out of order")]
fn a_repeated_site_is_a_fault() {
    build(&mut BlobBuilder::new(Isa::X86_64), Frame::default(), &[call_site(5, 0); 2], &[]);
}

#[test]
#[should_panic(expected = "no instruction is at 6")]
fn a_site_between_instructions_is_a_fault() {
    build(&mut BlobBuilder::new(Isa::Aarch64), Frame::default(), &[call_site(6, 0)], &[]);
}
