//! Every form of class path, and the order in which definitions count.

use std::os::unix::fs::symlink;
use std::process::Command;

use oatmill_classpath::{Class, ClassPath, Fingerprints, Role, Source};
use oatmill_model::ClassName;

use crate::support::{Sandbox, class_file, in_memory, jar, jdk, plain_class, plain_smali, zip};

#[test]
fn a_class_path_splits_at_every_colon_but_that_of_jrt() {
    assert_eq!(
        Source::split("a.jar::jrt:java.sql:lib/*:jrt:all:*:b*:jrt"),
        [
            Source::Path("a.jar".into()),
            Source::Module("java.sql".into()),
            Source::Wildcard("lib/".into()),
            Source::AllModules,
            Source::Wildcard(".".into()),
            Source::Path("b*".into()),
            Source::Path("jrt".into()),
        ]
    );
}

#[test]
fn content_decides_the_kind() {
    let sandbox = Sandbox::new();
    sandbox.write("class.jar", plain_class("p/A"));
    sandbox.write("jar.dex", jar("", &["p/B"]));
    sandbox.smali("dex.class", &[plain_smali("p/C")]);
    let module = zip(&[("classes/p/D.class", plain_class("p/D")), ("lib/E.class", vec![1])]);
    sandbox.write("jmod", [b"JM\x01\x00".into(), module].concat());
    sandbox.write("script", [b"#!/bin/sh\nexit\n".into(), jar("", &["p/F"])].concat());
    assert_eq!(
        sandbox.contents(&sandbox.open("class.jar:jar.dex:dex.class:jmod:script")),
        [
            "p/A class.jar",
            "p/B jar.dex!p/B.class",
            "p/C dex.class",
            "p/D jmod!classes/p/D.class",
            "p/F script!p/F.class"
        ]
    );
}

#[test]
fn stored_entries_are_read() {
    let sandbox = Sandbox::new();
    sandbox.write("A.class", plain_class("A"));
    sandbox.run(Command::new("jar").args(["c0f", "a.jar", "A.class"]));
    assert_eq!(sandbox.contents(&sandbox.open("a.jar")), ["A a.jar!A.class"]);
}

#[test]
fn the_first_definition_wins_and_libraries_come_last() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jar", jar("", &["B", "A"]));
    sandbox.write("b.jar", jar("", &["A", "C"]));
    sandbox.write("lib.jar", jar("", &["C", "D"]));
    let mut inputs = sandbox.sources("a.jar:b.jar:./a.jar");
    inputs.push(in_memory(plain_class("E")));
    let path = ClassPath::open(None, &inputs, &sandbox.sources("lib.jar")).unwrap();
    assert_eq!(
        sandbox.contents(&path),
        ["A a.jar!A.class", "B a.jar!B.class", "C b.jar!C.class", "E memory"]
    );
    let origin = |name| sandbox.relative(path.find(ClassName::plain(name)).unwrap().origin());
    assert_eq!([origin("C"), origin("D")], ["b.jar!C.class", "lib.jar!D.class"]);
    let roles: Vec<_> = path.elements().iter().map(|element| element.role).collect();
    assert_eq!(roles, [Role::Input, Role::Input, Role::Input, Role::Library]);
}

#[test]
fn an_input_that_the_jdk_also_defines_is_compiled_once_but_never_found() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jar", jar("", &["java/sql/Date"]));
    sandbox.write("b.jar", jar("", &["java/sql/Date"]));
    let path = sandbox.open_with_jdk("a.jar:b.jar");
    assert_eq!(sandbox.contents(&path), ["java/sql/Date a.jar!java/sql/Date.class"]);
    let found = path.find(ClassName::plain("java/sql/Date")).unwrap();
    assert_eq!(found.origin().to_string(), "jrt:java.sql!java/sql/Date.class");

    let (module, own) = (Source::split("jrt:java.sql"), sandbox.sources("a.jar"));
    for sources in [[module.clone(), own.clone()], [own, module]] {
        let path = ClassPath::open(Some(jdk()), &sources.concat(), &[]).unwrap();
        assert_eq!(path.inputs().filter(|input| input.name() == found.name()).count(), 1);
    }
}

#[test]
fn multidex_runs_until_the_first_gap() {
    let sandbox = Sandbox::new();
    let first = sandbox.smali("first", &[plain_smali("A")]);
    let second = sandbox.smali("second", &[plain_smali("A"), plain_smali("B")]);
    let ignored = sandbox.smali("ignored", &[plain_smali("C")]);
    let mut entries = vec![("classes2.dex", second), ("classes.dex", first.clone())];
    let others = ["classes0.dex", "classes1.dex", "classes03.dex", "classes4.dex", "a/classes.dex"];
    entries.extend(others.map(|name| (name, ignored.clone())));
    entries.extend([("AndroidManifest.xml", vec![]), ("D.class", plain_class("D"))]);
    sandbox.write("app.apk", zip(&entries));
    assert_eq!(
        sandbox.contents(&sandbox.open("app.apk")),
        ["A app.apk!classes.dex", "B app.apk!classes2.dex"]
    );
    sandbox.write("unpacked/classes.dex", first);
    assert_eq!(sandbox.contents(&sandbox.open("unpacked")), ["A unpacked/classes.dex"]);
}

#[test]
fn every_file_of_a_dex_container_is_read() {
    const HEADER: usize = 0x78;
    let sandbox = Sandbox::new();
    let mut dex = sandbox.smali("plain", &[plain_smali("A"), plain_smali("B")]);
    let word = |offset: usize| u32::from_le_bytes(dex[offset..][..4].try_into().unwrap()) as usize;
    let (string_count, strings, classes) = (word(0x38), word(0x3c), word(0x64));
    // The longer header covers the string table, which therefore moves to the end.
    let moved = dex.len();
    dex.extend_from_within(strings..strings + 4 * string_count);
    let second = dex.len();
    dex.extend_from_within(..HEADER);
    dex.extend_from_within(classes + 32..classes + 64);
    let total = dex.len();
    for (start, end, classes) in [(0, second, classes), (second, total, second + HEADER)] {
        dex[start + 4..][..3].copy_from_slice(b"041");
        let sizes = [(0x20, end - start), (0x24, HEADER), (0x70, total), (0x74, start)];
        for (offset, value) in sizes.into_iter().chain([(0x3c, moved), (0x60, 1), (0x64, classes)])
        {
            dex[start + offset..][..4].copy_from_slice(&(value as u32).to_le_bytes());
        }
    }
    sandbox.write("both", dex);
    assert_eq!(sandbox.contents(&sandbox.open("both")), ["A both", "B both"]);
}

#[test]
fn an_android_library_holds_jars() {
    let sandbox = Sandbox::new();
    let entries = [
        ("AndroidManifest.xml", vec![]),
        ("libs/b.jar", zip(&[("B.class", plain_class("B")), ("classes.jar", jar("", &["C"]))])),
        ("libs/bad.jar", b"text".into()),
        ("classes.jar", jar("", &["A"])),
        ("lint.jar", jar("", &["D"])),
    ];
    sandbox.write("a.aar", zip(&entries));
    assert_eq!(
        sandbox.contents(&sandbox.open("a.aar")),
        [
            "A a.aar!classes.jar!A.class",
            "B a.aar!libs/b.jar!B.class",
            "a.aar!libs/bad.jar: this is not a class file, a DEX file or an archive"
        ]
    );
}

#[test]
fn versions_count_only_in_a_multi_release_jar_and_up_to_the_jdk() {
    let sandbox = Sandbox::new();
    let too_new = format!("META-INF/versions/{}/A.class", jdk().release() + 1);
    let build = |manifest: &str| {
        let entries = [
            ("META-INF/MANIFEST.MF", manifest.into()),
            ("A.class", plain_class("A")),
            ("module-info.class", vec![1]),
            ("META-INF/versions/9/module-info.class", vec![1]),
            ("META-INF/versions/9/A.class", plain_class("A")),
            ("META-INF/versions/11/A.class", plain_class("A")),
            ("META-INF/versions/012/A.class", plain_class("A")),
            ("META-INF/versions/10/B.class", plain_class("B")),
            (&too_new, plain_class("A")),
        ];
        sandbox.write("a.jar", zip(&entries));
        sandbox.contents(&sandbox.open_with_jdk("a.jar"))
    };
    assert_eq!(build("Multi-Release: false\r\n"), ["A a.jar!A.class"]);
    assert_eq!(
        build("multi-release: TRUE\r\n"),
        ["A a.jar!META-INF/versions/11/A.class", "B a.jar!META-INF/versions/10/B.class"]
    );
}

#[test]
fn manifests_extend_the_class_path_depth_first() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jar", jar("Class-Path: lib/b%20\r\n b.jar absent.jar folder/\r\n", &["A"]));
    sandbox.write("lib/b b.jar", jar("Class-Path: ../a.jar c.jar\n", &["B"]));
    sandbox.write("lib/c.jar", jar("Class-Path: c.jar\n", &["C"]));
    sandbox.write("folder/C.class", plain_class("C"));
    sandbox.write("folder/D.class", plain_class("D"));
    sandbox.write("last.jar", jar("", &["D"]));
    assert_eq!(
        sandbox.contents(&sandbox.open("a.jar:last.jar")),
        ["A a.jar!A.class", "B lib/b b.jar!B.class", "C lib/c.jar!C.class", "D folder/D.class"]
    );
}

#[test]
fn a_class_out_of_its_place_is_only_a_warning() {
    let sandbox = Sandbox::new();
    let entries =
        ["A.class", "BOOT-INF/classes/A.class", "p/A.class"].map(|it| (it, plain_class("A")));
    sandbox.write("a.jar", zip(&entries));
    let path = sandbox.open("a.jar");
    assert_eq!(
        sandbox.contents(&path),
        [
            "A a.jar!A.class",
            "a.jar!p/A.class: left out, since it holds A and is not in that class's place",
            "a.jar: the classes under BOOT-INF/ are not on the class path"
        ]
    );
    assert!(path.input(1).load().unwrap_err().is_warning() && path.problems()[0].is_warning());
}

#[test]
fn folders_may_hold_links_and_any_names() {
    let sandbox = Sandbox::new();
    sandbox.write("root/é/𝒜.class", plain_class("é/𝒜"));
    sandbox.write("root/.git/A.class", plain_class("A"));
    sandbox.write("elsewhere/B.class", plain_class("p/B"));
    symlink(sandbox.path("elsewhere"), sandbox.path("root/p")).unwrap();
    symlink(sandbox.path("root"), sandbox.path("root/é/cycle")).unwrap();
    assert_eq!(
        sandbox.contents(&sandbox.open("root")),
        ["p/B root/p/B.class", "é/𝒜 root/é/𝒜.class"]
    );
}

#[test]
fn a_wildcard_takes_archives_in_order_and_survives_a_bad_one() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/b.JAR", jar("", &["A", "B"]));
    sandbox.write("lib/a.jar", jar("", &["A"]));
    sandbox.write("lib/bad.jar", "");
    sandbox.write("lib/README", "text");
    sandbox.write("lib/deeper/c.jar", jar("", &["C"]));
    assert_eq!(
        sandbox.contents(&sandbox.open("lib/*")),
        [
            "A lib/a.jar!A.class",
            "B lib/b.JAR!B.class",
            "lib/bad.jar: this is not a class file, a DEX file or an archive"
        ]
    );
}

#[test]
fn an_archive_may_have_more_than_65535_entries() {
    let sandbox = Sandbox::new();
    let mut entries: Vec<_> = (0..70_000).map(|number| (number.to_string(), vec![])).collect();
    entries.push(("A.class".into(), plain_class("A")));
    sandbox.write("a.jar", zip(&entries));
    assert_eq!(sandbox.contents(&sandbox.open("a.jar")), ["A a.jar!A.class"]);
}

#[test]
fn a_hash_follows_the_content() {
    let sandbox = Sandbox::new();
    let hashes = |superclass| {
        sandbox.write("folder/A.class", class_file("A", superclass));
        sandbox.write("a.jar", zip(&[("A.class", class_file("A", superclass))]));
        let path = sandbox.open("folder:a.jar");
        [0, 1].map(|index| path.elements()[index].hash())
    };
    let (first, other) = (hashes("B"), hashes("C"));
    assert!(first[0] != other[0] && first[1] != other[1]);
    assert_eq!(hashes("B"), first);
}

#[test]
fn the_hash_of_a_folder_is_of_the_classes_that_were_read() {
    let sandbox = Sandbox::new();
    sandbox.write("folder/A.class", class_file("A", "B"));
    let (hash, path) = (sandbox.open("folder").elements()[0].hash(), sandbox.open("folder"));
    path.input(0).load().unwrap();
    sandbox.write("folder/A.class", class_file("A", "C"));
    assert_eq!(path.elements()[0].hash(), hash);
}

#[test]
fn fingerprints_tell_a_class_from_another_of_its_name() {
    let sandbox = Sandbox::new();
    sandbox.write("folder/A.class", plain_class("A"));
    sandbox.write("b.jar", jar("", &["B"]));
    sandbox.write("c", plain_class("C"));
    sandbox.smali("d.dex", &[plain_smali("D")]);
    let path = sandbox.open("folder:b.jar:c:d.dex");
    let fingerprints = Fingerprints::of(&path);
    assert!(path.inputs().all(|input| !fingerprints.contradict(input.load().unwrap())));
    let is_contradicted =
        |name| fingerprints.contradict(&Class::parse(class_file(name, "X")).unwrap());
    assert_eq!(["A", "B", "C", "D", "E"].map(is_contradicted), [true, true, true, true, false]);

    sandbox.smali("other.dex", &[plain_smali("D").replace("public", "final")]);
    assert!(fingerprints.contradict(sandbox.open("other.dex").input(0).load().unwrap()));
}
