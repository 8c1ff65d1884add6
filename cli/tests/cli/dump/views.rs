//! The header, the lists, a method's code and an address.

use oatmill_model::Isa;
use serde_json::{Value, json};

use super::{TILL, VIEWS, items, json, names, text, till};
use crate::sandbox::RELEASED_OAT_FILES;

const SHARE: &str = "Till.share(LTill;[I)I";

#[test]
fn the_header_names_the_target_and_the_inputs() {
    let sandbox = till();
    let header = &json(&sandbox, "till.oat --header-only")["header"];
    assert_eq!([&header["target"], &header["methods"]], [&json!("x86_64"), &json!(5)]);
    assert_eq!(header["file_bytes"], sandbox.read("till.oat").len());
    let input = items(&header["inputs"]).iter().find(|input| input["role"] == "input").unwrap();
    assert!(input["path"].as_str().unwrap().ends_with("Till.class"));

    let shown = text(&sandbox, "--oat-file=till.oat --header-only");
    assert!(shown.contains(input["hash"].as_str().unwrap()) && !shown.contains(SHARE), "{shown}");
    assert!(text(&sandbox, "till.oat").starts_with(&shown));
    assert_eq!(&json(&sandbox, "till.oat")["header"], header);
}

#[test]
fn filters_narrow_every_list() {
    let sandbox = till();
    sandbox.run("compile Till.class:app:lib -o all.oat", 0);
    let cases: [(&str, &[&str]); 5] = [
        ("--only Till.cash --only *.stock", &["Shop.stock()I", "Till.cash()I"]),
        ("--only *.total([I)*", &["Shop.total([I)I"]),
        ("--class-filter=uppl", &["Supplier.<init>()V"]),
        ("--class-filter=Till --method-filter=sh", &["Till.cash()I", SHARE]),
        ("--method-filter=Till", &[]),
    ];
    for (filters, expected) in cases {
        for view in ["", "--list-methods"] {
            assert_eq!(
                names(&json(&sandbox, &format!("all.oat {view} {filters}"))["methods"]),
                expected
            );
        }
    }
    let classes = json(&sandbox, "all.oat --list-classes --method-filter=total");
    assert_eq!(
        (names(&classes["classes"]), &classes["classes"][0]["methods"]),
        (vec!["Shop"], &json!(2))
    );
    assert_eq!(text(&sandbox, "till.oat --list-methods").lines().count(), 5);
    sandbox.run("dump all.oat --only Nothing", 0).says("no method passes");
}

#[test]
fn sites_show_lines_roots_and_handlers_at_their_instructions_on_every_target() {
    let sandbox = till();
    sandbox.write("till.dex", &TILL[1]);
    for input in ["Till.class", "till.dex"] {
        sandbox.run(&format!("compile {input} --target all -o out"), 0);
        let files = sandbox.list("out");
        assert_eq!(files.len(), Isa::ALL.len());
        for file in files {
            let arguments = format!("out/{file} --only Till.share");
            let method = &json(&sandbox, &arguments)["methods"][0];
            let at_line = |line: u32| {
                items(&method["sites"]).iter().filter(move |site| site["frames"][0]["line"] == line)
            };
            let call = at_line(15).find(|site| site["roots"] != json!([])).unwrap();
            assert!(at_line(17).count() > 0 && call["frames"][0]["method"] == SHARE, "{method}");

            let instructions = items(&method["instructions"]);
            let holds_call =
                |it: &&Value| it["sites"].as_array().is_some_and(|sites| sites.contains(call));
            let caller = instructions.iter().find(holds_call).unwrap();
            assert_eq!(
                call["offset"],
                caller["offset"].as_u64().unwrap() + caller["size"].as_u64().unwrap()
            );
            assert!(
                instructions
                    .iter()
                    .any(|it| it["offset"] == call["handler"] && it["is_handler"] == true)
            );

            let full = text(&sandbox, &arguments);
            let brief = text(&sandbox, &format!("{arguments} --no-disassemble"));
            for shown in [&full, &brief] {
                assert!(
                    shown.contains("(line 15), handler 0x") && shown.contains(", roots ["),
                    "{shown}"
                );
            }
            assert!(full.contains("<helper ") && !brief.contains("<helper "), "{full}{brief}");
        }
    }
}

#[test]
fn an_address_leads_to_its_method_thunk_or_slot() {
    let sandbox = till();
    let methods = json(&sandbox, "till.oat");
    let method = |name| items(&methods["methods"]).iter().find(|it| it["name"] == name).unwrap();
    let at = |address: u64| json(&sandbox, &format!("till.oat --address {address:#x}"));

    let site = items(&method(SHARE)["sites"]).iter().find(|it| it["handler"].is_u64()).unwrap();
    let found = at(method(SHARE)["address"].as_u64().unwrap() + site["offset"].as_u64().unwrap());
    assert_eq!([&found["name"], &found["offset"]], [&json!(SHARE), &site["offset"]]);
    assert_eq!(&found["instructions"][0]["sites"][0], site);

    let getter = at(method("Till.float_()I")["address"].as_u64().unwrap());
    assert_eq!([&getter["name"], &getter["shared_with"][0]], ["Till.cash()I", "Till.float_()I"]);

    let file = sandbox.oat("till.oat");
    assert_eq!(at(file.slot_address(0).into())["name"], "class Till");
    let last = file.segments().next().unwrap().size - 1;
    let thunk = text(&sandbox, &format!("till.oat --addr2instr={last:x}"));
    assert!(thunk.contains(" is helper ") || thunk.contains(" is thunk "), "{thunk}");
    sandbox.run("dump till.oat --address 8", 1).says("no code or slot is at 0x8");
}

#[test]
fn every_view_opens_every_version_of_the_format() {
    let sandbox = till();
    for fixture in RELEASED_OAT_FILES {
        sandbox.write("old.oat", std::fs::read(fixture).unwrap());
        for view in VIEWS.into_iter().chain(["--address 400", "--diff till.oat"]) {
            assert!(json(&sandbox, &format!("old.oat {view}")).is_object());
            assert!(!text(&sandbox, &format!("old.oat {view}")).is_empty());
        }
        assert_eq!(json(&sandbox, "old.oat")["header"]["format_version"], 2);
        assert!(text(&sandbox, "old.oat").contains("call <thunk static b.Far.h()V>"));
    }
}
