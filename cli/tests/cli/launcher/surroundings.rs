//! A program is shown what `java` shows it: arguments, properties, options and classes.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use oatmill_tests::{compile_sources, output_of};

use crate::sandbox::Sandbox;

#[test]
fn bytes_are_read_in_the_encoding_of_the_locale() {
    let sandbox = Sandbox::with_ask();
    let mut localedef = Command::new("localedef");
    output_of(localedef.args(["-f", "ISO-8859-1", "-i", "en_US"]).arg(sandbox.path("latin")));
    sandbox.jar("ask.jar", "ask", "Main-Class: Ask");
    fs::rename(sandbox.path("ask.jar"), sandbox.path(OsStr::from_bytes(b"caf\xe9.jar"))).unwrap();
    sandbox.write("words", b"-Dfile=\xe9\xc3\xa9");
    let line = b"JAVA_TOOL_OPTIONS=-Dvariable=\xe9 $J -D\xe9=\xff @words -cp './*':ask Ask echo=\xe9\xc3\xa9 \
        property=\xe9 property=file property=variable property=java.class.path exists=caf\xe9.jar options";
    for (locale, expected) in [
        ("LOCPATH=$PWD LC_ALL=latin ", "echo: <233><195><169>"),
        ("LC_ALL=C.UTF-8 ", "echo: <65533><233>"),
        ("LC_ALL=C ", "echo: <65533><65533><65533>"),
    ] {
        let line = [locale.as_bytes(), line].concat();
        sandbox.answers_as_java(line, expected);
    }
    let line = b"LOCPATH=$PWD LC_ALL=latin $J -jar caf\xe9.jar property=sun.java.command";
    sandbox.answers_as_java(line, "caf<233>.jar");
}

#[test]
fn properties_and_options_are_those_of_java() {
    let sandbox = Sandbox::with_ask();
    let names = "java.library.path sun.boot.library.path jdk.debug sun.jnu.encoding user.language \
                 user.language.format java.specification.name jdk.module.path order";
    let questions = String::from_iter(names.split(' ').map(|name| format!(" property={name}")));
    for start in [
        "$J --add-opens java.base/java.io=ALL-UNNAMED -Xdiag -verifyremote -ss1m -server",
        "LD_LIBRARY_PATH=own _JAVA_OPTIONS=-Dorder=last $J -Dorder=line -Djdk.debug=no -Duser.language=tr \
         -Dsun.jnu.encoding=other -Djava.specification.name=other -Dsun.boot.library.path=more",
        "$J -p absent -Djdk.module.path=other -Djava.lang.Integer.IntegerCache.high=200",
    ] {
        sandbox
            .answers_as_java(format!("{start} -cp ask Ask names options {questions}"), "user.dir");
    }
}

#[test]
fn only_a_program_in_dex_meets_android() {
    let sandbox = Sandbox::with_ask();
    sandbox.write("Hidden.smali", ".class public LHidden;\n.super Ljava/lang/Object;\n");
    let dex = compile_sources(&[sandbox.path("Hidden.smali")], &sandbox.path("made")).remove(0);
    sandbox.write("ask/classes.dex", fs::read(dex.unwrap()).unwrap());
    sandbox.write("ask/AndroidManifest.xml", "<manifest/>");
    sandbox.jar("both.jar", "ask", "Main-Class: Ask");
    const QUESTIONS: &str = "loader class=Hidden class=android.util.Log";
    sandbox.write("libs/both.jar", sandbox.read("both.jar"));
    sandbox.write("libs/stray.dex", sandbox.read("ask/classes.dex"));
    for start in ["-jar both.jar", "-cp ask Ask", "-cp 'libs/*' Ask"] {
        let (line, expected) =
            (format!("$J {start} {QUESTIONS}"), "AppClassLoader\nclass: ClassNot");
        sandbox.answers_as_java(line, expected);
    }
    let whole = ["loader: PathClassLoader", "class: Hidden", "class: android.util.Log"];
    for start in ["--android -jar both.jar", "-cp ask:ask/classes.dex Ask"] {
        assert_eq!(sandbox.answers(format!("$J {start} {QUESTIONS}")).lines, whole);
    }
    sandbox.launch("-cp libs/* Hidden", 1).says("Main method not found in class Hidden");
    fs::remove_file(sandbox.path("ask/classes.dex")).unwrap();
    let answers = sandbox.answers(format!("$J --android -cp ask Ask {QUESTIONS}")).lines;
    assert_eq!(answers, ["loader: AppClassLoader", "class: ClassNotFoundException", whole[2]]);
}

#[test]
fn no_code_is_used_that_rests_on_a_resource() {
    let sandbox = Sandbox::with_echo();
    sandbox.jar("echo/classes.jar", "lib", "");
    sandbox.jar("outer.jar", "echo", "Main-Class: Echo");
    sandbox.launch("--aot -jar outer.jar", 0).says("Android's code among the resources");
}
