//! The classes that are built in for DEX programs. `tests/runtime/dalvik` has the rest of their tests.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use oatmill_tests::{apps, compile_sources, output_of};

use crate::sandbox::Sandbox;

const BUILT_IN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../runtime/java");
const PACKAGES: [&str; 2] = ["android/util", "dalvik/system"];

#[test]
fn class_files_match_their_sources() {
    let sandbox = Sandbox::new();
    for package in PACKAGES {
        let folder = Path::new(BUILT_IN).join(package);
        let sources = sandbox.list(&folder).into_iter().filter(|name| name.ends_with(".java"));
        let mut javac = Command::new("javac");
        // Concatenation through invokedynamic would slow every DEX program's start.
        javac.args(["--release", "17", "-Xlint:all", "-Werror", "-XDstringConcat=inline", "-d"]);
        output_of(javac.arg(sandbox.path(".")).args(sources).current_dir(&folder));
        for name in sandbox.list(package) {
            let fresh = sandbox.read(&format!("{package}/{name}"));
            if env::var_os("OATMILL_BLESS").is_some_and(|value| value == "1") {
                fs::write(folder.join(&name), &fresh).unwrap();
            }
            let is_same = fs::read(folder.join(&name)).is_ok_and(|committed| committed == fresh);
            assert!(is_same, "{name} is stale; run again with OATMILL_BLESS=1");
        }
    }
}

#[test]
fn the_log_goes_to_standard_error() {
    let sandbox = Sandbox::new();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/Logs.java");
    let mut javac = Command::new("javac");
    output_of(
        javac.args(["-cp", BUILT_IN, "-implicit:none", source, "-d"]).arg(sandbox.path("app")),
    );
    let run = sandbox
        .launch("-Xint --android -Dlog.tag.loud=VERBOSE -Dlog.tag.mute=SUPPRESS -cp app Logs", 0);
    assert_eq!(run.stdout, "false true true false\n");
    assert_eq!(
        run.stderr,
        "V/tag: one\nD/tag: two\nI/tag: three\nI/tag: lines\nW/tag: java.lang.Error: bare\n\
         E/tag: four\nE/tag: java.lang.Error: bare\nE/tag: offline\nA/: five\n"
    );
}

#[test]
fn a_class_path_with_dex_fails_clearly() {
    let sandbox = Sandbox::new();
    sandbox.write("cut.dex", b"dex\n035\0");
    sandbox.launch("-Xint -cp cut.dex Main", 1).says("Could not find or load main class Main");
    sandbox.write("app.apk", fs::read(apps().join("tests/a2dp.Vol_137.apk")).unwrap());
    sandbox.launch("-Xint -cp app.apk a2dp.Vol.main", 1).says("NoClassDefFoundError: android/app/");
}

#[test]
fn dex_links_method_handles_and_call_sites() {
    let sandbox = Sandbox::new();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/Handles.smali");
    let dex = compile_sources(&[source], &sandbox.path(".")).remove(0).unwrap();
    sandbox.write("handles.dex", fs::read(dex).unwrap());
    for way in ["-Xint", "--aot", "--aot -Xgc-stress:8"] {
        let run = sandbox.launch(&format!("{way} -cp handles.dex Handles"), 0);
        assert_eq!(run.stdout, "(int,long)String\n36\n42\n1\n13\n", "{way}");
    }
}
