//! `oatmill explain`: its flags, its refusals, and the data that it gives its page.

use oatmill_compiler::{Isa, Pass};
use serde_json::Value;

use super::{dex, dissect};
use crate::sandbox::Sandbox;

fn explain(sandbox: &Sandbox, arguments: &str, status: i32) -> Value {
    sandbox.run(&format!("explain {arguments} -o page.html"), status).says("wrote \"page.html\"");
    dissect(sandbox, "page.html").1["methods"].take()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn column<'a>(method: &'a Value, title: &str) -> &'a Value {
    items(&method["columns"]).find(|column| column["title"] == title).unwrap()
}

/// A line's code, without its notes.
pub(super) fn text(line: &Value) -> String {
    let spans = items(&line["spans"]).filter(|span| span[0] != "note");
    spans.map(|span| span[1].as_str().unwrap()).collect()
}

fn texts(column: &Value) -> Vec<String> {
    items(&column["lines"]).map(text).collect()
}

#[test]
fn the_machine_code_is_what_compile_writes_and_leads_back_to_the_bytecode() {
    let sandbox = Sandbox::new();
    sandbox.run("compile app --only Shop.total([I)I --target all -o out", 0);
    for isa in Isa::ALL {
        let method =
            &explain(&sandbox, &format!("app --only Shop.total([I)I --target {isa}"), 0)[0];
        let file = sandbox.oat(&format!("out/{isa}.oat"));
        let compiled = oatmill_oat::lines(file.methods().next().unwrap()).unwrap();
        let machine = column(method, "Machine code");
        assert_eq!(texts(machine), compiled.into_iter().map(|line| line.text).collect::<Vec<_>>());

        let source = |column: &Value, line: &Value| {
            items(&column["lines"]).find(|it| it["key"] == line["from"]).unwrap().clone()
        };
        let is_remainder = |line: &&Value| {
            ["idiv", "sdiv", "remw", "dsgfr"].iter().any(|name| text(line).starts_with(name))
        };
        let remainder = items(&machine["lines"]).find(is_remainder).unwrap();
        let lowered = source(column(method, "Cranelift IR"), remainder);
        let is_listed_ir = |it: &&Value| it["language"] == "ir" && it["state"] == "listed";
        let ours = source(items(&method["columns"]).filter(is_listed_ir).last().unwrap(), &lowered);
        let mut bytecode = items(&column(method, "Bytecode")["lines"]);
        assert_eq!(text(bytecode.find(|line| line["at"] == ours["at"]).unwrap()), "irem", "{isa}");
    }
}

#[test]
fn every_pass_has_a_column_that_says_whether_it_ran() {
    let sandbox = Sandbox::new();
    let skipped = |arguments: &str| {
        let method = &explain(&sandbox, arguments, 0)[0];
        assert_ne!(texts(column(method, "Machine code")), [""; 0]);
        let passes = items(&method["columns"]).filter(|column| column["language"] == "ir");
        let passes: Vec<_> = passes.collect();
        assert!(passes.iter().map(|it| &it["title"]).eq(Pass::all().map(Pass::name)));
        let states = Pass::all().zip(passes);
        states.filter(|(_, it)| it["state"] == "skipped").map(|(pass, _)| pass).collect::<Vec<_>>()
    };
    let all_but = |is_run: fn(Pass) -> bool| Vec::from_iter(Pass::all().filter(|&it| !is_run(it)));
    assert_eq!(
        skipped("app --only Shop.total --opt full"),
        all_but(|pass| pass.name() != "LocalOpt")
    );
    let baseline =
        |pass: Pass| ["BuildMIRGraph", "Resolve", "Intrinsics", "LocalOpt"].contains(&pass.name());
    assert_eq!(skipped("app --only Shop.total --opt quick"), all_but(baseline));
    let disabled = skipped("app --only Shop.total --opt full --disable-pass codelayout");
    assert_eq!(disabled, all_but(|pass| !["LocalOpt", "CodeLayout"].contains(&pass.name())));
    let trivial = skipped("app --only Shop.stock");
    assert_eq!(trivial, all_but(|pass| ["BuildMIRGraph", "Resolve"].contains(&pass.name())));
}

#[test]
fn a_library_is_resolved_against() {
    let sandbox = Sandbox::new();
    let resolved = |flags: &str| {
        let method = &explain(&sandbox, &format!("app --only Shop.total(J* {flags}"), 0)[0];
        texts(column(method, "Resolve")).concat()
    };
    assert!(resolved("--library lib").contains("Supplier.margin:I {offset="));
    assert!(!resolved("").contains("offset="));
}

#[test]
fn dex_is_listed_with_its_cases_and_handlers_and_a_class_is_no_value() {
    let sandbox = Sandbox::new();
    let method = &explain(&sandbox, &format!("{} --only v1.choose", dex(&sandbox)), 0)[0];
    let listing = ["sparse-switch v1", "  -4: 5", "  9: 7", "const/4 v0, 0", "return-object v0"];
    let bytecode = texts(column(method, "Bytecode"));
    assert_eq!(bytecode[..5], listing);
    assert_eq!(bytecode[5], "new-instance v0, v1");
    assert_eq!(bytecode.last().unwrap(), "java.lang.Error3");
    let lines = items(&column(method, "BuildMIRGraph")["lines"]);
    let mut spans =
        lines.filter(|line| text(line).contains("= new")).flat_map(|it| items(&it["spans"]));
    assert_eq!(spans.find(|span| span[1] == "v1").unwrap()[0], "symbol");
}

#[test]
fn no_method_of_an_invalid_class_is_shown_with_code() {
    let sandbox = Sandbox::new();
    sandbox.spoil_a_method();
    let methods = explain(&sandbox, "app --only Shop.lambda* --only Shop.stock", 1);
    assert_eq!(methods[0]["problem"], methods[1]["problem"]);
    assert_eq!(items(&methods[0]["columns"]).count(), 1);
    assert!(methods[1]["problem"].as_str().unwrap().contains("is rejected: at offset 7"));
    assert!(texts(column(&methods[1], "Bytecode")).contains(&"ladd".to_owned()));
}

#[test]
fn what_cannot_be_explained_is_refused_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    let class = sandbox.read("app/Shop.class");
    for (arguments, status, message) in [
        ("app -o page.html", 2, "--only"),
        ("app --only * -o page.html --target mips", 2, "Cranelift has no mips target"),
        ("app --only * -o page.html --disable-pass Resolve", 2, "mandatory"),
        ("app --only Shop.open -o page.html", 1, "selects no method that has bytecode"),
        ("jrt:java.logging --only * -o page.html", 1, "a page holds at most 100"),
        ("absent.jar --only * -o page.html", 1, "absent.jar"),
        ("app --only * -o page.html --jdk lib", 1, "not a JDK"),
        ("app --only * -o app/Shop.class/page.html", 1, "cannot write"),
        ("app/Shop.class --only * -o app/Shop.class", 1, "it is on the class path"),
    ] {
        sandbox.run(&format!("explain {arguments}"), status).says(message);
    }
    assert_eq!(sandbox.list("."), ["app", "lib"]);
    assert_eq!(sandbox.read("app/Shop.class"), class);
}
