//! What `link` numbers, shares and binds.

use std::fs;

use oatmill_model::{ClassName, Helper, Isa, Slot};
use oatmill_oat::{LinkError, RelocationTarget, SiteKind, SlotKind, disassemble, link};

use crate::support::{Code, all_slots, class_slot, header, method, sample, static_slot, write};

#[test]
fn the_reader_gives_back_the_header_and_every_method() {
    for isa in Isa::ALL {
        let blobs = sample(isa);
        let file = write(isa, &blobs).file;
        file.verify().unwrap();
        assert_eq!((file.isa(), file.header()), (isa, &header()));

        let mut names: Vec<_> = blobs.iter().map(|blob| blob.method()).collect();
        names.sort();
        assert!(file.methods().map(|method| method.reference().unwrap()).eq(names.iter().copied()));
        assert!(
            file.classes().flat_map(|class| class.methods()).map(|method| method.index()).eq(0..4)
        );
        for blob in &blobs {
            let found = file.method(blob.method()).unwrap();
            assert_eq!(
                (found.reference().unwrap(), found.bytecode_size()),
                (blob.method(), blob.bytecode_size())
            );
            assert_eq!(found.literals().unwrap(), &blob.body()[blob.code().len()..]);
            assert!(found.address().is_multiple_of(blob.alignment()));
            let sites = |tables: oatmill_oat::MethodTables<'_>| {
                Vec::from_iter(tables.sites().map(|(site, roots)| (site, Vec::from_iter(roots))))
            };
            assert_eq!(sites(found.tables().unwrap()), sites(blob.tables()));
        }
        for absent in
            ["a/Leaf.get()J", "a/Leaf.run()V", "a/Main.zzz()V", "a/A.run()V", "z/Z.run()V"]
        {
            assert!(file.method(method(absent)).is_none(), "{absent}");
        }
    }
}

#[test]
fn slots_are_distinct_and_grouped_by_kind() {
    let file = write(Isa::X86_64, &sample(Isa::X86_64)).file;
    let [dynamic, empty, interface, array, field, odd, call, far] = all_slots();
    let expected: [&[Slot<'_>]; 5] = [
        &[class_slot("a/Main"), class_slot("a/Leaf"), array, far],
        &[odd, empty],
        &[field],
        &[interface, call],
        &[dynamic],
    ];
    for (kind, expected) in SlotKind::ALL.into_iter().zip(expected) {
        assert_eq!(
            Vec::from_iter(file.slots(kind).map(|index| file.slot(index).unwrap())),
            expected
        );
    }
    let leaf = file.class(ClassName::plain("a/Leaf")).unwrap();
    assert_eq!(file.slot(leaf.slot().unwrap()).unwrap(), class_slot("a/Leaf"));
    assert_eq!(file.slot_at(file.slot_address(9) + 7), Some(9));
    assert_eq!(file.slot_at(file.slot_address(10)), None);
}

#[test]
fn only_equal_code_without_sites_is_shared() {
    let isa = Isa::X86_64;
    let load = |class| Code::new(isa).address(RelocationTarget::Slot(class_slot(class))).ret();
    let literal = |data| Code::new(isa).literal(data, 1).ret();
    let call = || {
        Code::new(isa).call(RelocationTarget::Helper(Helper::Throw)).site(
            SiteKind::Call,
            None,
            &[0],
        )
    };
    let pairs = [
        (Code::new(isa).ret(), Code::new(isa).ret(), true),
        (load("c/C"), load("c/C"), true),
        (literal(b"1"), literal(b"1"), true),
        (load("c/C"), load("c/D"), false),
        (literal(b"1"), literal(b"2"), false),
        (call(), call(), false),
    ];
    for (case, (first, second, is_shared)) in pairs.into_iter().enumerate() {
        let file = write(isa, &[first.finish("b/B.f()V"), second.finish("a/A.g()V")]).file;
        let [f, g] = ["b/B.f()V", "a/A.g()V"].map(|name| file.method(method(name)).unwrap());
        assert_eq!(f.address() == g.address(), is_shared, "case {case}");
        assert_eq!(f.tables_offset(), g.tables_offset(), "case {case}");
        assert_eq!(file.method_at(f.address()).unwrap().index(), f.index(), "case {case}");
    }
}

#[test]
fn an_address_names_its_method_even_after_a_final_call() {
    let isa = Isa::Aarch64;
    let throws = Code::new(isa).call(RelocationTarget::Helper(Helper::Throw)).site(
        SiteKind::Call,
        None,
        &[],
    );
    let file =
        write(isa, &[throws.finish("a/A.f()V"), Code::new(isa).ret().finish("a/A.g()V")]).file;
    let start = file.method(method("a/A.f()V")).unwrap().address();
    let owners = [start - 1, start, start + 3, start + 4, start + 7, start + 8]
        .map(|address| file.method_at(address).map(|method| method.index()));
    assert_eq!(owners, [None, Some(0), Some(0), Some(1), Some(1), None]);
    let stopped = |kind| file.method_stopped_at(start + 4, kind).unwrap().index();
    assert_eq!([SiteKind::Call, SiteKind::NullFault].map(stopped), [0, 1]);
    assert_eq!(
        file.thunk_at(start + 15).unwrap(),
        Some((RelocationTarget::Helper(Helper::Throw), start + 8))
    );
    assert_eq!(file.thunk_at(start + 16).unwrap(), None);
}

#[test]
fn both_ends_of_a_method_name_it_wherever_the_pages_fall() {
    let sizes = [3072, 4, 4092, 20_000, 8, 8, 9000].into_iter().enumerate();
    let blobs = sizes.map(|(index, size)| {
        Code::new(Isa::X86_64)
            .raw(&vec![index as u8; size])
            .finish(&format!("a/A.f{}()V", 9 - index))
    });
    let file = write(Isa::X86_64, &Vec::from_iter(blobs)).file;
    for method in file.methods() {
        for address in [0, method.code().unwrap().len() as u32 - 1].map(|at| method.address() + at)
        {
            assert_eq!(file.method_at(address).map(|found| found.index()), Some(method.index()));
        }
    }
    assert!(file.method_at(u32::MAX).is_none());
}

#[test]
fn a_thunk_target_is_never_bound_directly() {
    let isa = Isa::X86_64;
    let slot = static_slot("a/A.f()V");
    let code =
        Code::new(isa).call(RelocationTarget::Thunk(slot)).call(RelocationTarget::Method(slot));
    let file = write(isa, &[code.finish("a/A.f()V")]).file;
    let text = disassemble(file.methods().next().unwrap()).unwrap();
    assert!(text.ends_with("call <thunk static a.A.f()V>\n  0005  call 0x0\n"), "{text}");
}

#[test]
fn linking_twice_gives_the_same_bytes() {
    let [first, second] =
        [(); 2].map(|()| fs::read(write(Isa::S390x, &sample(Isa::S390x)).path).unwrap());
    assert_eq!(first, second);
}

#[test]
fn a_method_twice_or_for_another_target_is_refused() {
    let blobs = sample(Isa::X86_64);
    let twice = link(Isa::X86_64, &header(), blobs.iter().chain(&blobs)).unwrap_err();
    assert_eq!(twice.to_string(), "a.Main.run()V was compiled twice");
    let foreign = link(Isa::S390x, &header(), &blobs).unwrap_err();
    assert_eq!(foreign, LinkError::WrongIsa("a.Main.run()V".into(), Isa::X86_64));
}

#[test]
fn a_call_beyond_the_range_of_aarch64_is_refused() {
    let isa = Isa::Aarch64;
    let call = Code::new(isa).call(RelocationTarget::Helper(Helper::Throw)).finish("a/A.near()V");
    let filler = Code::new(isa).raw(&vec![0; 1 << 27]).finish("a/A.filler()V");
    let error = link(isa, &header(), [&call, &filler]).unwrap_err();
    assert_eq!(error, LinkError::OutOfRange("a.A.near()V".into()));
}
