//! Wrong usage, damaged input, and outputs that cannot be written.

use serde_json::json;

use crate::sandbox::{Sandbox, method_names};

#[test]
fn wrong_usage_exits_with_2_and_writes_nothing() {
    let sandbox = Sandbox::new();
    for (arguments, message) in [
        ("", "Usage"),
        ("compile app --target sparc", "the targets are"),
        ("compile app --target mips", "Cranelift has no mips target; the targets are x86_64, "),
        ("compile app --instruction-set=arm", "Cranelift has no arm target"),
        ("compile app --instruction-set=x86", "Cranelift has no x86 target"),
        ("compile app --target all --cpu native", "baseline"),
        ("compile app -j0", "--jobs"),
        ("compile app -j100000", "--jobs"),
        ("compile app --opt best", "quick"),
        ("compile app --compiler-filter fastest", "everything"),
        ("compile app --disable-pass SSATransform", "SSATransform is mandatory"),
        ("compile app --print-after Nothing", "the passes are"),
        ("compile app --print-before BuildMIRGraph", "no IR to print"),
        ("compile app --timings-out report.txt", ".trace.json"),
        ("timings diff a.json b.json --fail-over NaN", "0 or more"),
        ("completions cmd", "bash"),
        ("compile :", "the class path is empty"),
    ] {
        assert_eq!(sandbox.run(arguments, 2).says(message).stdout, "");
    }
    assert_eq!(sandbox.list("."), ["app", "lib"]);
}

#[test]
fn an_input_that_cannot_be_used_is_named_and_the_earlier_output_stays() {
    let sandbox = Sandbox::new();
    sandbox.write("out.oat", "earlier");
    sandbox.write("empty.jar", "");
    sandbox.write("cut.jar", b"PK\x03\x04 and no more");
    sandbox.write("cut.dex", b"dex\n035\0");
    sandbox.write("cut/Shop.class", &sandbox.read("app/Shop.class")[..100]);
    sandbox.write("notes/readme.txt", "no class");
    for input in [
        "absent.jar",
        "empty.jar",
        "cut.jar",
        "cut.dex",
        "cut",
        "cut/Shop.class",
        "notes",
        "jrt:no.such",
    ] {
        sandbox.run(&format!("compile {input} -o out.oat"), 1).says(input);
    }
    sandbox.run("compile app --library absent.jar -o out.oat", 1).says("absent.jar");
    sandbox.run("compile app --jdk lib -o out.oat", 1).says("not a JDK");
    sandbox.run("compile \x1b[2J.jar -o out.oat", 1).says("2J.jar");
    assert_eq!(sandbox.read("out.oat"), b"earlier");
}

#[test]
fn an_unreadable_class_and_an_invalid_one_are_reported_while_the_rest_compiles() {
    let sandbox = Sandbox::with_echo();
    sandbox.spoil_a_method();
    sandbox.write("app/Echo.class", sandbox.read("echo/Echo.class"));
    sandbox.write("app/Supplier.class", &sandbox.read("lib/Supplier.class")[..40]);
    sandbox.jar("app.jar", "app", "");

    sandbox
        .run("compile app.jar -o out.oat --timings-out report.json", 0)
        .says("error: app.jar!Supplier.class: ")
        .says("error: app.jar!Shop.class: Shop.lambda$later$0()I is rejected: at offset 7: ")
        .says(" methods compiled, 7 rejected; 1 class could not be read");
    let report = sandbox.json("report.json");
    let compiled = method_names(&sandbox.oat("out.oat"));
    assert!(!compiled.is_empty() && compiled.iter().all(|name| name.starts_with("Echo.")));
    assert_eq!(
        report["methods"],
        json!({"total": 7 + compiled.len(), "compiled": compiled.len(), "skipped": 0, "rejected": 7, "failed": 0})
    );
    assert_eq!(report["rejected_classes"], 1);
}

#[test]
fn the_verify_filter_finds_an_invalid_class_and_compiles_nothing() {
    let sandbox = Sandbox::new();
    let arguments = "compile app:lib --compiler-filter verify --strict --timings -o out.oat";
    assert_eq!(sandbox.run(arguments, 0).lines("Verify:").len(), 1);
    assert!(method_names(&sandbox.oat("out.oat")).is_empty());
    sandbox.spoil_a_method();
    sandbox.run(&format!("{arguments} --timings-out report.json"), 1).says("a long is needed");
    assert_eq!(
        sandbox.json("report.json")["methods"],
        json!({"total": 8, "compiled": 0, "skipped": 1, "rejected": 7, "failed": 0})
    );
}

#[test]
fn the_launcher_verifies_unless_it_is_told_not_to() {
    let sandbox = Sandbox::new();
    sandbox.spoil_a_method();
    for flags in ["", "-noverify -Xverify:all"] {
        sandbox
            .launch(&format!("{flags} -cp app:lib Shop"), 1)
            .says("VerifyError: Bad type on operand stack")
            .says("Shop.lambda");
    }
    for flags in ["-noverify", "-Xverify:none"] {
        sandbox.launch(&format!("{flags} -cp app:lib Shop"), 1).says("Main method not found");
    }
}

#[test]
fn strict_fails_on_a_rejection_but_not_on_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("app/misplaced/Supplier.class", sandbox.read("lib/Supplier.class"));
    sandbox.run("compile app -o out.oat --strict", 0).says("warning: ").says("misplaced");
    let earlier = sandbox.read("out.oat");
    sandbox.spoil_a_method();
    sandbox.run("compile app -o out.oat --strict --timings-out report.json", 1).says("--strict");
    assert!(sandbox.read("out.oat") == earlier);
    assert_eq!(sandbox.json("report.json")["methods"]["rejected"], 7);
    assert_eq!(sandbox.list("."), ["app", "lib", "out.oat", "report.json"]);
}

#[test]
fn an_unwritable_output_is_found_before_anything_is_compiled() {
    let sandbox = Sandbox::new();
    for output in [
        "-o absent/",
        "-o lib",
        "-o app/Shop.class/out.oat",
        "-o app/Shop.class --target all",
        "-o out.oat --timings-out app/Shop.class/report.json",
    ] {
        let run = sandbox.run(&format!("compile app --print-after all {output}"), 1);
        assert_eq!(run.says("cannot write").stdout, "");
    }
    assert_eq!(sandbox.list("."), ["app", "lib"]);
}

#[test]
fn an_input_is_never_overwritten() {
    let sandbox = Sandbox::new();
    let class = sandbox.read("app/Shop.class");
    sandbox.run("compile app/Shop.class -o app/../app/Shop.class", 1).says("on the class path");
    assert!(sandbox.read("app/Shop.class") == class);
}
