//! Every bit of a file is counted, and once.

use std::fs;

use oatmill_model::{Helper, Isa};
use oatmill_oat::{OatFile, RelocationTarget, SiteKind, Size};

use crate::support::{Code, fixture, library, sample, write};

fn check_sums(size: &Size) {
    let parts: u64 = size.children.iter().map(|child| child.bits).sum();
    assert!(size.children.is_empty() || parts == size.bits, "{size:#?}");
    size.children.iter().for_each(check_sums);
}

fn node<'a>(size: &'a Size, path: &str) -> &'a Size {
    path.split('/').fold(size, |size, name| size.child(name).expect(path))
}

#[test]
fn each_node_is_the_sum_of_its_children_and_the_root_is_the_file() {
    let written = Isa::ALL.map(|isa| [write(isa, &sample(isa)), write(isa, &library(isa, 3))]);
    let paths = written.iter().flatten().map(|written| written.path.clone());
    for path in paths.chain(["version-2.oat", "version-2-brief.oat"].map(fixture)) {
        let sizes = OatFile::open(&path).unwrap().sizes().unwrap();
        check_sums(&sizes);
        assert_eq!(sizes.bits, 8 * fs::metadata(&path).unwrap().len());
        // It is what the others leave: 1 KiB of headers, the sections' names and the checksum.
        assert!((1100..1160).contains(&(node(&sizes, "Container").bits / 8)), "{sizes:#?}");
    }
}

#[test]
fn what_is_shared_counts_once_and_the_rest_of_it_as_saved() {
    let isa = Isa::Aarch64;
    let getter = |name| Code::new(isa).raw(&[0; 8]).literal(b"data", 4).ret().finish(name);
    let caller = |name| {
        let code = Code::new(isa).call(RelocationTarget::Helper(Helper::Throw));
        code.site(SiteKind::Call, None, &[4]).finish(name)
    };
    let blobs = [getter("a/A.f()I"), caller("a/A.g()V"), getter("a/B.f()I"), caller("a/B.g()V")];
    let [single, double] = [2, 4].map(|count| write(isa, &blobs[..count]).file.sizes().unwrap());
    let bytes = |path| [node(&double, path).bits / 8, node(&double, path).saved_bits / 8];
    assert_eq!(bytes("Code/Methods"), [20 + 4 + 4, 20]);
    assert_eq!(bytes("Code/Thunks"), [8, 0]);
    assert_eq!(bytes("Literals/Arrays"), [4, 4]);
    assert_eq!(bytes("MethodTables"), [node(&single, "MethodTables").bits / 8; 2]);
    assert_eq!(node(&double, "MethodTables/RootWords/bits").bits, 5);
    assert_eq!(bytes("Symbols/Entries"), [24 * (1 + 4 + 1), 0]);
}
