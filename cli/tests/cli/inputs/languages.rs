//! The libraries of other languages, whose compilers write bytecode that javac does not.

use std::process::Command;

use oatmill_tests::{fetched, jdk_home, output_of};

use crate::sandbox::{Run, Sandbox, own_file};

fn library(name: &str) -> String {
    fetched(name).display().to_string()
}

#[track_caller]
fn agree(sandbox: &Sandbox, flags: &str, arguments: &[&str]) {
    let mut java = Command::new(jdk_home().join("bin/java"));
    let expected = output_of(java.args(arguments).current_dir(sandbox.path(".")));
    assert!(expected.lines().count() > 5, "{expected}");
    let run = Run::of(sandbox.launcher(flags).args(arguments), 0);
    assert_eq!((run.stdout, &*run.stderr), (expected, ""));
}

#[test]
fn kotlin_and_scala() {
    let sandbox = Sandbox::new();
    let libraries = ["kotlin-stdlib.jar", "scala-library.jar"].map(library).join(":");
    let mut javac = Command::new("javac");
    javac.args(["-cp", &libraries, "-d"]).arg(sandbox.path("own"));
    output_of(javac.arg(own_file("inputs/Languages.java")));
    agree(&sandbox, "--aot", &["-cp", &format!("own:{libraries}"), "Languages"]);
}

/// The corpora compile all of Groovy, which is too large to do twice.
#[test]
fn groovy() {
    let (jar, script) = (library("groovy-all.jar"), own_file("inputs/script.groovy"));
    agree(&Sandbox::new(), "", &["-cp", &jar, "groovy.ui.GroovyMain", script.to_str().unwrap()]);
}
