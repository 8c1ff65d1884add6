//! What a build system needs of `oatmill compile`.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::sandbox::{Run, Sandbox, method_names, under};

#[test]
fn the_same_jar_in_two_folders_gives_the_same_file() {
    let sandbox = Sandbox::new();
    sandbox.jar("one/app.jar", "app", "");
    sandbox.write("two/deep/app.jar", sandbox.read("one/app.jar"));
    let run =
        sandbox.run("compile one/app.jar --quiet -o new/folder/1.oat --timings-out more/1.json", 0);
    assert_eq!((&*run.stdout, &*run.stderr), ("", ""));
    sandbox.run("compile two/deep/app.jar -o 2.oat", 0);
    assert!(sandbox.read("new/folder/1.oat") == sandbox.read("2.oat"));
}

#[test]
fn quiet_keeps_what_is_wrong() {
    let sandbox = Sandbox::new();
    sandbox.spoil_a_method();
    assert!(
        !sandbox.run("compile app -q -o a.oat", 0).says("is rejected").stderr.contains("wrote")
    );
}

#[test]
fn arguments_come_from_files_as_editors_save_them() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "args",
        "\u{feff}# Flags\r\napp\r\n-o \"a b.oat\"\r\n--only *.total([I)I --only *.stock\r\n",
    );
    sandbox.run("compile @args --exclude *.stock", 0);
    assert_eq!(method_names(&sandbox.oat("a b.oat")), ["Shop.total([I)I"]);
    sandbox.run("compile @absent", 1).says("cannot read the argument file \"absent\"");
    sandbox.write("@odd/Shop.class", sandbox.read("app/Shop.class"));
    sandbox.run("compile @@odd -o a.oat", 0);
}

#[test]
fn patterns_that_select_nothing_fail_a_strict_compile() {
    let sandbox = Sandbox::new();
    for patterns in ["--only com.typo.*", "--exclude *"] {
        sandbox
            .run(&format!("compile app -o a.oat --strict {patterns}"), 1)
            .says("select no method");
        assert!(!sandbox.path("a.oat").exists());
    }
}

#[test]
fn make_compiles_again_when_anything_that_was_read_changes() {
    let sandbox = Sandbox::new();
    sandbox.jar("a $b#/lib.jar", "lib", "");
    sandbox.jar("app.jar", "app", "Class-Path: a%20$b%23/lib.jar absent.jar");
    sandbox.write("classes/deep/Supplier.class", sandbox.read("lib/Supplier.class"));
    sandbox.write("profile.txt", "HLShop;->total([I)I\n");
    sandbox.write("args", "--library classes --profile profile.txt");
    sandbox.write("Makefile", "out/app.oat:\n\tfalse\n-include out/app.d\n");
    sandbox.run("compile app.jar @args -o out/app.oat --depfile out/app.d", 0);
    assert!(String::from_utf8(sandbox.read("out/app.d")).unwrap().contains("/lib/modules"));

    let is_current = |status| {
        let make = ["sh", "-c", "make --question"];
        Run::of(&mut under(&make, &sandbox.command("")), status)
    };
    is_current(0);
    let read =
        ["app.jar", "a $b#/lib.jar", "classes", "classes/deep", "classes/deep/Supplier.class"];
    for name in read.into_iter().chain(["profile.txt", "args"]) {
        let file = File::open(sandbox.path(name)).unwrap();
        file.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
        is_current(1);
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(60)).unwrap();
        is_current(0);
    }
    std::fs::remove_file(sandbox.path("a $b#/lib.jar")).unwrap();
    is_current(1);
}
