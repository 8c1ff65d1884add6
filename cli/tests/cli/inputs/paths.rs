//! Class paths as people write them. Compiled code must be that of the class that `java` finds.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use oatmill_tests::jdk_home;

use crate::sandbox::{Run, Sandbox};

/// Has `one.jar` and `two.jar` too.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.one_and_two();
    sandbox.jar("one.jar", "one", "");
    sandbox.jar("two.jar", "two", "");
    sandbox
}

/// `Main` prints this on `java`, and without a warning from compiled code.
#[track_caller]
fn finds(sandbox: &Sandbox, class_path: &str, expected: &str) {
    let mut java = Command::new(jdk_home().join("bin/java"));
    java.current_dir(sandbox.path("."));
    for mut launcher in [java, sandbox.launcher("--aot")] {
        let run = Run::of(launcher.args(["-cp", class_path, "Main"]).env("LC_ALL", "C.UTF-8"), 0);
        assert_eq!((run.stdout.trim(), &*run.stderr), (expected, ""), "{launcher:?}");
    }
}

#[test]
fn content_and_not_the_ending_decides_what_is_loaded() {
    let sandbox = sandbox();
    for name in ["ONE.JAR", "archive.class", "archive.dex", "archive"] {
        sandbox.write(name, sandbox.read("one.jar"));
        finds(&sandbox, &format!("{name}:two.jar"), "one");
    }
    sandbox.write("class.jar", sandbox.read("one/Main.class"));
    finds(&sandbox, "class.jar:one/Main.class:two.jar", "two");
}

#[test]
fn parts_that_add_nothing_are_passed_over() {
    let sandbox = sandbox();
    sandbox.write("notes/app.properties", "a=b");
    sandbox.write("empty.jar", "");
    sandbox.jar("notes.jar", "notes", "");
    symlink("loop", sandbox.path("loop")).unwrap();
    symlink("absent", sandbox.path("dangling.jar")).unwrap();
    let nothing = "notes/app.properties:empty.jar:notes.jar:notes:loop:dangling.jar";
    finds(&sandbox, &format!("{nothing}:one.jar:./one.jar:two.jar:one.jar"), "one");

    let run = sandbox.launch("--aot --add-modules java.se -cp notes.jar Main", 1);
    assert!(run.stderr.starts_with("Error: Could not find or load main"), "{}", run.stderr);

    sandbox.run("compile :notes.jar::one.jar:./one.jar: -o out.oat", 0).says("2 of 2 methods");
    sandbox.run("compile notes.jar -o out.oat", 1).says("notes.jar: it adds no class");
    sandbox.run("compile loop -o out.oat", 1).says("loop: Too many levels of symbolic links");
}

#[test]
fn an_empty_part_is_the_current_folder_when_a_program_runs() {
    let sandbox = sandbox();
    sandbox.write("Main.class", sandbox.read("two/Main.class"));
    finds(&sandbox, "absent::one.jar", "two");
}

#[test]
fn a_manifest_refers_by_urls_which_know_nothing_of_links() {
    let sandbox = sandbox();
    sandbox.jar("real/start.jar", "lib", "Class-Path: next.jar");
    sandbox.write("real/next.jar", sandbox.read("one.jar"));
    sandbox.write("linked/next.jar", sandbox.read("two.jar"));
    symlink("../real/start.jar", sandbox.path("linked/start.jar")).unwrap();
    symlink("../real", sandbox.path("linked/folder")).unwrap();
    finds(&sandbox, "linked/start.jar", "one");
    for references in ["linked/start.jar", "linked/folder/../next.jar", "one two/"] {
        sandbox.jar("outer.jar", "lib", &format!("Class-Path: {references}"));
        finds(&sandbox, "outer.jar:one.jar", "two");
    }
}

#[test]
fn paths_may_have_spaces_and_be_in_any_script() {
    const FOLDER: &str = "мои файлы";
    let sandbox = sandbox();
    let jar = format!("{FOLDER}/日本 語 #1 100%.jar");
    sandbox.write(&jar, sandbox.read("one.jar"));
    finds(&sandbox, &format!("{FOLDER}/*:two.jar"), "one");

    let output = format!("{FOLDER}/é.oat");
    let in_c_locale = |mut command: Command, arguments: &[&str], status| {
        Run::of(command.args(arguments).env("LC_ALL", "C"), status)
    };
    in_c_locale(sandbox.command("compile"), &[&jar, "-o", &output], 0).says("é.oat");
    assert!(in_c_locale(sandbox.command("dump"), &[&output], 0).stdout.contains("日本 語"));
    // The JDK cannot name the JAR in this locale, so the next one has the class that it loads.
    let arguments = ["-cp", &format!("{jar}:two.jar"), "Main"];
    let run = in_c_locale(sandbox.launcher("--aot"), &arguments, 0);
    assert_eq!((&*run.stdout, &*run.stderr), ("two\n", ""));
    symlink(&jar, sandbox.path("link.jar")).unwrap();
    let run = in_c_locale(sandbox.launcher("--aot"), &["-cp", "link.jar:two.jar", "Main"], 0);
    assert_eq!(run.says("in this locale").stdout, "two\n");

    fs::rename(sandbox.path(jar), sandbox.path("moved.jar")).unwrap();
    let run = in_c_locale(sandbox.launcher("--oat"), &[&output, "-cp", "moved.jar", "Main"], 0);
    assert_eq!((&*run.stdout, &*run.stderr), ("one\n", ""));
}
