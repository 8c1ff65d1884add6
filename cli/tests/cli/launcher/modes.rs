//! What the launcher does beside calling the `main` of a class file.

use crate::sandbox::Sandbox;

const SCRIPT: &str = r#"public class Script {
    public static void main(String[] args) {
        System.out.println("> " + String.join(",", args) + " " + Echo.class.getName());
        System.out.println("> " + System.getProperty("sun.java.command"));
        System.out.println("> " + System.getProperty("jdk.module.main"));
        System.exit(7);
    }
}"#;

#[test]
fn a_source_file_is_compiled_and_run() {
    let sandbox = Sandbox::with_echo();
    sandbox.write("Script.java", SCRIPT);
    sandbox.write("script", format!("#!/usr/bin/java --source 11\n{SCRIPT}"));
    sandbox.answers_as_java("$J -cp echo Script.java a -b", "a,-b Echo");
    sandbox.answers_as_java("$J --source 11 -cp echo script c", "c Echo");
    sandbox.launch("Absent.java", 1).says("Could not find or load main class Absent.java");
}

#[test]
fn reports_are_those_of_java() {
    let sandbox = Sandbox::with_echo();
    for options in [
        "--limit-modules java.sql --list-modules",
        "-d java.logging Absent",
        "--describe-module=absent",
        "--validate-modules",
        "--dry-run -cp echo Echo never",
        "--dry-run Absent",
        "--full-version",
        "--show-version -cp echo Echo a | sed /VM/d\\;/oatmill/d",
        "--limit-modules java.logging --show-module-resolution -cp echo Echo | sort",
        "-Xss2m -Xmx64m -XshowSettings:vm -cp echo Echo 2>&1 | grep -v Using",
        "-verbose:class -cp echo Echo | grep -o ' Echo source.*'",
    ] {
        let line = format!("{{ $J {options}; echo status $?; }} | sort | sed 's/^/> /'");
        sandbox.answers_as_java(line, "status");
    }
}
