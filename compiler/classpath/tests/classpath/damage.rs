//! Bad input: each fault gets a message, spares the rest, and never panics.

use oatmill_classpath::{Class, ClassPath};
use oatmill_parsers::class_path as explore;

use crate::parsing::{JAVA, SMALI};
use crate::support::{Sandbox, class_file, in_memory, jar, plain_class, plain_smali, zip};

fn cut_and_mutate(original: &[u8]) {
    assert!(explore(original));
    for position in 0..original.len() {
        assert!(!explore(&original[..position]), "cut at {position}");
        let byte = original[position];
        for value in [0, 0x7f, 0xff, byte ^ 1, byte ^ 8, byte.wrapping_add(2)] {
            let mut bytes = original.to_vec();
            bytes[position] = value;
            explore(&bytes);
        }
    }
}

#[test]
fn no_cut_or_changed_byte_of_a_class_file_panics() {
    let sandbox = Sandbox::new();
    sandbox.javac(&[("Rich", &JAVA.replace("implements Runnable", ""))]);
    cut_and_mutate(&sandbox.read("classes/Rich.class"));
}

#[test]
fn a_file_that_is_cut_short_while_it_is_open_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jar", jar("", &["A"]));
    let path = sandbox.open("a.jar");
    assert!(path.check_unchanged().is_ok());
    sandbox.write("a.jar", "");
    assert!(path.input(0).load().is_err() && path.has_lost_a_file());
    let message = path.check_unchanged().unwrap_err().to_string();
    assert!(message.contains("a.jar: it was cut short"), "{message}");
}

#[test]
fn no_cut_or_changed_byte_of_a_dex_file_panics() {
    let source = SMALI.replace(".implements Ljava/lang/Runnable;", "");
    cut_and_mutate(&Sandbox::new().smali("rich.dex", &[source]));
}

#[test]
fn no_cut_or_changed_byte_of_an_archive_panics() {
    cut_and_mutate(&jar("Multi-Release: true\n", &["A", "p/B"]));
}

#[test]
fn a_damaged_entry_spares_the_others() {
    let sandbox = Sandbox::new();
    let mut too_new = plain_class("C");
    too_new[7] = 70;
    let entries = [
        ("A\x1b.class", plain_class("A")[..20].into()),
        ("B.class", plain_class("B")),
        ("C.class", too_new),
        ("D.class", class_file("D", "[I")),
        ("classes.dex", b"dex\n042\0".into()),
    ];
    sandbox.write("a.jar", zip(&entries));
    let path = sandbox.open("a.jar");
    assert_eq!(
        sandbox.contents(&path),
        [
            r"a.jar!A\u001b.class: the data is cut short",
            "B a.jar!B.class",
            "a.jar!C.class: class version 70 is not supported; 45 to 69 are",
            "a.jar!D.class: the array class [I is in the hierarchy",
            "a.jar!classes.dex: DEX version 042 is not supported; 035 to 041 are",
        ]
    );
    assert!(!path.problems()[0].is_warning());
}

#[test]
fn a_source_that_cannot_be_opened_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("text", "text");
    sandbox.write("cut.jar", &jar("", &["A"])[..50]);
    sandbox.write("cut.class", &plain_class("A")[..20]);
    for (source, message) in [
        ("absent", "absent: No such file"),
        ("absent/*", "absent/: No such file"),
        ("text", "text: this is not a class file, a DEX file or an archive"),
        ("cut.jar", "cut.jar: the archive is damaged or cut short"),
        ("cut.class", "cut.class: the data is cut short"),
        ("/dev/null", "/dev/null: this is not a regular file"),
    ] {
        let error =
            sandbox.relative(ClassPath::open(None, &sandbox.sources(source), &[]).unwrap_err());
        assert!(error.starts_with(message), "{error}");
    }
    sandbox.write("empty.jar", jar("", &[]));
    assert_eq!(sandbox.contents(&sandbox.open("empty.jar")), ["empty.jar: it adds no class"]);
}

#[test]
fn an_archive_is_held_to_what_its_directory_claims() {
    const CHECKSUM: usize = 16;
    const SIZE: usize = 24;
    let claiming = |offset: usize, value: u32| {
        let mut bytes = zip(&[("A.class", plain_class("A"))]);
        let record = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
        bytes[record + offset..][..4].copy_from_slice(&value.to_le_bytes());
        let path = ClassPath::open(None, &[in_memory(bytes)], &[]);
        path.map_or_else(|it| it.to_string(), |it| it.input(0).load().unwrap_err().to_string())
    };
    assert_eq!(claiming(CHECKSUM, 0), "memory!A.class: its checksum is wrong");
    assert_eq!(claiming(SIZE, 5), "memory!A.class: its size is not the stated 5 bytes");
    assert_eq!(
        claiming(SIZE, 1 << 27),
        "memory!A.class: its size is not the stated 134217728 bytes"
    );
    assert_eq!(
        claiming(SIZE, 300 << 20),
        "memory: the archive expands past the limit of 256 MiB and 100 times its size"
    );
}

#[test]
fn only_the_main_section_of_a_manifest_is_limited() {
    let open = |manifest: String| ClassPath::open(None, &[in_memory(jar(&manifest, &["A"]))], &[]);
    let lines = "a\n".repeat(3 << 20);
    assert_eq!(open(format!("A: b\n\n{lines}")).unwrap().inputs().len(), 1);
    assert_eq!(
        open(lines).unwrap_err().to_string(),
        "memory: the manifest's main section is over the limit of 4 MiB"
    );
}

#[test]
fn a_small_dex_file_cannot_stand_for_a_mass_of_names() {
    const CLASS_DEFS: usize = 0x60;
    const COPIES: u32 = 100;
    let mut dex = Sandbox::new().smali("long.dex", &[plain_smali(&"A".repeat(60_000))]);
    let first = u32::from_le_bytes(dex[CLASS_DEFS + 4..][..4].try_into().unwrap()) as usize;
    let table = [COPIES, dex.len() as u32].map(u32::to_le_bytes);
    dex[CLASS_DEFS..][..8].copy_from_slice(table.as_flattened());
    (0..COPIES).for_each(|_| dex.extend_from_within(first..first + 32));
    let error = ClassPath::open(None, &[in_memory(dex)], &[]).unwrap_err();
    assert_eq!(error.to_string(), "memory: the file is too small for its class names");
}

#[test]
fn bytes_after_a_class_are_refused() {
    let error = Class::parse([plain_class("A"), vec![0]].concat()).unwrap_err();
    assert_eq!(error.to_string(), "there are bytes after the end of the class");
}
