//! What the page of `oatmill explain` ties to a value or a line, and what it says of it.

use oatmill_compiler::Isa;
use serde_json::Value;

use super::browser::Browser;
use super::dissect;
use super::explain::text;
use super::explain_page::{in_pane, same};
use crate::sandbox::{Sandbox, class_files};

fn with_table() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_classes("table", &class_files(&["pages/Table.java"]));
    sandbox
}

/// Clicks a word of the first line of a column that holds a text, and returns the history.
fn follow(browser: &mut Browser, title: &str, text: &str, word: &str) -> String {
    let rows = in_pane(title, ".row");
    let index = browser.texts(&rows).iter().position(|row| row.contains(text)).expect(text);
    let id = browser.eval(&format!("document.querySelectorAll(\"{rows}\")[{index}].id"));
    browser.click(&format!("#{} {word}", id.as_str().unwrap()), "");
    browser.text("#trace")
}

/// The offset and the text of each spill and reload that the register allocator made in a method.
fn spills(method: &Value) -> Vec<String> {
    let machine = method["columns"].as_array().unwrap().last().unwrap();
    let is_spill = |line: &&Value| line["purpose"].is_string() && line["from"].is_null();
    let spell = |line: &Value| line["margin"].as_str().unwrap().to_owned() + &text(line);
    machine["lines"].as_array().unwrap().iter().filter(is_spill).map(spell).collect()
}

#[test]
fn a_value_is_told_from_others_of_its_name_and_its_history_is_its_own() {
    let sandbox = with_table();
    sandbox.run("explain table --only Table.* --opt full --target x86_64 -o page.html", 0);
    let browser = &mut Browser::open(&sandbox.path("page.html"));
    let choose_method = |browser: &mut Browser, key| {
        browser.eval("document.querySelector('#methods').focus()");
        browser.press(key);
    };
    choose_method(browser, "ArrowDown");
    assert_eq!(browser.text("#name"), "Table.find(int)");
    let last =
        browser.eval("[...document.querySelectorAll('.pane.ir.listed')].at(-1).dataset.stage");
    let last = last.as_str().unwrap();

    // One register holds the field or the call's result, and a parameter joins them.
    let history = follow(browser, last, "= get", ".value");
    assert_eq!(same(browser, "Bytecode"), ["getfield Table.slots"]);
    assert_eq!(same(browser, "BuildMIRGraph").len(), 1);
    assert!(
        history.contains(" · made in BuildMIRGraph · changed in Resolve · held by Cranelift's v")
    );
    let history = follow(browser, last, "= call", ".value");
    assert_eq!(same(browser, "Bytecode"), ["invokevirtual Table.resize()"]);
    assert!(history.contains("named v"), "{history}");
    let history = follow(browser, "BuildMIRGraph", "= array_load", ".op ~ .value");
    assert!(history.contains(" · made in SSATransform"), "{history}");
    assert_eq!(same(browser, "BuildMIRGraph"), [""; 0]);
    assert!(browser.text(&in_pane("BuildMIRGraph", ".row:has(.followed)")).contains("array_load"));

    for word in [".value", ".op"] {
        let history = follow(browser, "BuildMIRGraph", "22v", word);
        assert!(history.contains(" · merged into v") && !history.contains("removed"), "{history}");
    }
    let history = follow(browser, "Cranelift IR", "= uload32", ".value");
    assert!(history.starts_with("Cranelift's v") && !history.contains("made in"), "{history}");
    assert!(history.contains(" · holds the IR's v"), "{history}");
    assert_eq!(same(browser, "Bytecode"), ["getfield Table.slots"]);

    choose_method(browser, "ArrowDown");
    for (title, text) in [("Cranelift IR", "istore32"), ("Machine code", "mov dword ptr [rsp")] {
        let history = follow(browser, title, text, ".op");
        assert!(
            history.contains(" · spills a reference to its GC root · made by the back end for")
        );
        assert!(!history.contains("made in"), "{history}");
    }
    let spill = &spills(&dissect(&sandbox, "page.html").1["methods"][2])[0];
    let history = follow(browser, "Machine code", spill, ".op");
    assert!(
        history.ends_with("a reload of the register allocator · made by the back end"),
        "{history}"
    );
    assert_eq!(same(browser, "Bytecode"), [""; 0]);
}

#[test]
fn the_register_allocators_spills_are_known_on_every_target() {
    let sandbox = with_table();
    for isa in Isa::ALL {
        let count_spills = |method: &str| {
            let flags = format!("--only Table.{method} --opt full --target {isa}");
            sandbox.run(&format!("explain table {flags} -o page.html"), 0);
            spills(&dissect(&sandbox, "page.html").1["methods"][0]).len()
        };
        assert_eq!(count_spills("find"), 0, "{isa}");
        assert!(count_spills("crowd") >= 2, "{isa}");
    }
}
