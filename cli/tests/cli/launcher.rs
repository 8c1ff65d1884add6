//! `oatmill run` takes what `java` takes.

mod ask;
mod flags;
mod modes;
mod surroundings;

use std::process::Command;

pub(crate) use ask::ASK;
use oatmill_tests::{jdk_home, output_of};

use crate::sandbox::{Run, Sandbox};

/// Runs the same words on `java` and on oatmill, which must both succeed and print the same.
#[track_caller]
fn agree(sandbox: &Sandbox, variables: &[(&str, &str)], words: &[&str]) -> Run {
    let run = |mut launcher: Command| {
        launcher.envs(variables.iter().copied()).args(words).current_dir(sandbox.path("."));
        Run::of(&mut launcher, 0)
    };
    let (java, own) = (run(Command::new(jdk_home().join("bin/java"))), run(sandbox.launcher("")));
    assert_eq!(own.stdout, java.stdout, "{words:?}");
    own
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn every_way_to_name_a_class_path() {
    let sandbox = Sandbox::with_echo();
    sandbox.write("libs/notes.txt", "");
    sandbox.jar("libs/echo.JAR", "echo", "Main-Class: Echo");
    sandbox.jar("start.jar", "lib", "Main-Class: Echo\nClass-Path: absent.jar libs/echo.JAR");
    for start in [
        "-cp echo Echo",
        "-classpath absent:echo/ Echo",
        "--class-path app --class-path=echo Echo",
        "-Djava.class.path=echo Echo",
        "-cp libs/*:app/*:absent/*: Echo",
        "-cp app -jar libs/echo.JAR",
        "-jar -Dbetween=1 start.jar",
    ] {
        let line = format!("{start} $java.class.path $sun.java.command $between -cp -- --aot @x");
        agree(&sandbox, &[], &words(&line));
    }
    agree(&sandbox, &[("CLASSPATH", "libs/*")], &words("Echo $java.class.path"));
    agree(&sandbox, &[("CLASSPATH", "app")], &words("-cp echo Echo $java.class.path"));
    sandbox.write("Echo.class", sandbox.read("echo/Echo.class"));
    agree(&sandbox, &[], &["Echo", "$java.class.path", "", "a b"]);
}

#[test]
fn a_module_is_run_from_the_module_path() {
    let sandbox = Sandbox::with_echo();
    sandbox.write("src/module-info.java", "module demo {}");
    sandbox.write("src/demo/Echo.java", format!("package demo; {}", include_str!("Echo.java")));
    let mut javac = Command::new("javac");
    javac.args(["-d", "mods/demo", "src/module-info.java", "src/demo/Echo.java"]);
    output_of(javac.current_dir(sandbox.path(".")));
    for start in [
        "-p mods -m demo/demo.Echo",
        "--module-path=mods --add-reads demo=java.sql --add-modules java.sql --module=demo/demo.Echo",
        "--module-path mods --add-modules demo demo.Echo",
    ] {
        let line = format!("{start} $jdk.module.path $jdk.module.main $sun.java.command -m");
        agree(&sandbox, &[], &words(&line));
    }
}

#[test]
fn argument_files_are_split_as_by_java() {
    let sandbox = Sandbox::with_echo();
    let lines = [
        "# a comment with a \" in it",
        "-cp echo\t-Dspaced=\"a b\" # another",
        "",
        r#"Echo $spaced 'it''s' "say \"hi\"" "a\tb\nc\\d" out\side "" "a # b" "open"#,
        "\"joined \\",
        "    up\" cut#short",
        "@nested",
    ];
    sandbox.write("clean", lines.join("\n"));
    let clean = agree(&sandbox, &[], &["@clean", "@later", "@@later"]);
    assert!(clean.stdout.starts_with("[a b][its]"), "{}", clean.stdout);

    sandbox.write("saved", format!("\u{feff}{}\r\n\r\n", lines.join("\r\n")));
    assert_eq!(sandbox.launch("@saved @later @@later", 0).stdout, clean.stdout);

    sandbox.write("path", "echo");
    sandbox.write("empty", "");
    agree(&sandbox, &[], &words("@empty -cp @path Echo @path"));
    agree(&sandbox, &[], &words("-cp @@path:echo Echo $java.class.path"));
    sandbox.launch("@absent", 1).says("cannot read the argument file \"absent\"");
    sandbox.write("wide", b"\xff\xfeE\0c\0h\0o\0");
    sandbox.launch("@wide", 1).says("if it is in UTF-16");
    sandbox.launch("@/dev/zero", 1).says("over 64 MiB");
}

#[test]
fn variables_come_before_the_command_line() {
    let sandbox = Sandbox::with_echo();
    let variables = [
        ("JAVA_TOOL_OPTIONS", "-Da=tool -Db=tool  -Dc='tool options'"),
        ("JDK_JAVA_OPTIONS", "-cp echo -Da=jdk \"-Db=jdk options\""),
    ];
    agree(&sandbox, &variables, &words("-Da=line Echo $a $b $c"))
        .says("Picked up JAVA_TOOL_OPTIONS: -Da=tool")
        .says("NOTE: Picked up JDK_JAVA_OPTIONS: -cp echo");
    for (value, cause) in [("-jar", "only the command line"), ("'-Da", "a quote is not closed")] {
        let run = Run::of(sandbox.launcher("-cp echo Echo").env("JDK_JAVA_OPTIONS", value), 2);
        run.says(&format!("in JDK_JAVA_OPTIONS: {cause}"));
    }
}

#[test]
fn a_start_script_for_hotspot_works() {
    let tuning = "-server -Xms16m -Xmx1G -Xss1024k -Xmn8m -XX:+UseSerialGC -XX:MaxMetaspaceSize=1g \
                  -Xshare:auto -Xverify:remote --enable-preview -dsa";
    let run = agree(&Sandbox::with_echo(), &[], &words(&format!("{tuning} -cp echo Echo ok")));
    assert_eq!((&*run.stdout, &*run.stderr), ("[ok]\n", ""));
}

#[test]
fn the_version_goes_where_java_puts_it() {
    let sandbox = Sandbox::new();
    let (old, new) = (sandbox.launch("-version", 0), sandbox.launch("--version", 0));
    assert!(old.stdout.is_empty() && old.stderr.contains("version \"17"), "{}", old.stderr);
    assert!(new.stderr.is_empty() && new.stdout.contains(" 17"), "{}", new.stdout);
    assert_eq!(sandbox.run("run --help", 0).stdout, sandbox.run("help run", 0).stdout);
}

#[test]
fn wrong_usage_is_named() {
    let sandbox = Sandbox::new();
    for (line, message) in [
        ("", "name a main class"),
        ("-jar", "-jar needs a JAR file"),
        ("-cp", "-cp needs a value"),
        ("--add-opens -Xint Echo", "--add-opens needs a value"),
        ("-Xmxlots Echo", "\"-Xmxlots\" needs a size"),
        ("-Xmx99999999999t Echo", "needs a size"),
        ("-Xmx512 Echo", "is under the least heap"),
        ("-Xms2g -Xmx1g Echo", "-Xms is larger than -Xmx"),
        ("-Xss2g Echo", "is over the greatest stack"),
        ("--finalization=no Echo", "needs enabled or disabled"),
        ("-Xgc-stress:0 Echo", "needs a number from 1 up"),
        ("-agentlib:jdwp Echo", "is not supported"),
        ("-fast\x1b[2J Echo", "unknown option"),
    ] {
        sandbox.run(&format!("run {line}"), 2).says(message);
    }
}

#[test]
fn a_missing_program_is_named() {
    let sandbox = Sandbox::with_echo();
    sandbox.jar("plain.jar", "echo", "");
    sandbox.launch("-cp echo Absent", 1).says("Could not find or load main class Absent");
    sandbox.launch("-cp lib Supplier", 1).says("Main method not found in class Supplier");
    sandbox.launch("-jar absent.jar", 1).says("cannot open the JAR \"absent.jar\": No such");
    sandbox.launch("-jar plain.jar", 1).says("no main manifest attribute");
}

#[test]
fn the_jdk_must_be_there_and_be_supported() {
    let sandbox = Sandbox::new();
    Run::of(sandbox.command("run Echo").env_remove("JAVA_HOME").env("PATH", ""), 1)
        .says("no JDK was found")
        .says("--jdk or JAVA_HOME");
    sandbox.run("run --jdk app Echo", 1).says("\"app\" is not a JDK");
    sandbox.write("old/release", "JAVA_VERSION=\"11.0.2\"\r\n");
    sandbox.run("run --jdk old Echo", 1).says("has version \"11.0.2\". Programs run on JDK 17");
}
