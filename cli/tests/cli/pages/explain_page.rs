//! The page of `oatmill explain`.

use serde_json::json;

use super::browser::Browser;
use super::{HOSTILE_INPUT, dex, edit_data, hostile_sandbox};
use crate::sandbox::{Run, Sandbox};

fn in_pane(title: &str, selector: &str) -> String {
    format!("[data-stage='{title}'] {selector}")
}

/// The code of the rows that are the chosen thing itself.
fn same(browser: &mut Browser, title: &str) -> Vec<String> {
    browser.texts(&in_pane(title, "[data-tie=same] .text"))
}

#[test]
fn a_method_is_followed_by_mouse_and_by_keyboard() {
    let sandbox = Sandbox::new();
    sandbox.run("explain app --library lib --only Shop.total --target x86_64 -o page.html", 0);
    let browser = &mut Browser::open(&sandbox.path("page.html"));
    assert_eq!(browser.text("#name"), "Shop.total(int[])");
    assert_eq!(browser.texts(".pane.unchanged:not(.folded), .pane.listed.folded"), [""; 0]);
    assert!(browser.text(&in_pane("SSATransform", ".removed")).contains("= move"));

    // From the bytecode to the machine code, and back.
    browser.click(&in_pane("Bytecode", ".op"), "irem");
    assert!(same(browser, "BuildMIRGraph").concat().contains("= rem"));
    assert!(same(browser, "Cranelift IR").concat().contains("= srem"));
    assert!(same(browser, "Machine code").concat().contains("idiv"));
    browser.click(&in_pane("Machine code", ".op"), "imul");
    assert_eq!(same(browser, "Bytecode"), ["imul"]);

    // The product is defined by one line and used by another, in each language.
    browser.click(&in_pane("BuildMIRGraph", "[data-tie=same] .value"), "v");
    assert!(browser.text("#trace").contains("made in BuildMIRGraph"));
    assert_eq!(browser.texts(&in_pane("SSATransform", ".followed")).len(), 2);
    assert!(browser.text(&in_pane("Cranelift IR", ".row:has(.followed)")).contains("= imul"));
    assert_eq!(browser.texts(&in_pane("Bytecode", "[data-tie] .text")), ["imul", "iadd"]);
    browser.click(&in_pane("SSATransform", ".removed .value"), "v");
    assert!(browser.text("#trace").contains("replaced by v0 in SSATransform"));
    browser.press("Escape");
    assert_eq!(browser.texts(".row[data-tie], .followed"), [""; 0]);

    browser.click(&in_pane("Bytecode", ".link"), "");
    assert_eq!(same(browser, "Bytecode"), ["iload_1"]);
    browser.press("ArrowDown");
    assert_eq!(same(browser, "Bytecode"), ["ireturn"]);
    browser.press("Tab");
    browser.press("Enter");
    assert_eq!(browser.texts(&in_pane("BuildMIRGraph", ".row")), [""; 0]);
    browser.press("Enter");
    for key in ["Tab", "Home", "ArrowRight"] {
        browser.press(key);
    }
    assert!(browser.text("#trace").starts_with("v0 · "));

    browser.click("#graph .node", "b0");
    assert_eq!(same(browser, "SSATransform"), ["b0(v0:ref):"]);
    assert_eq!(browser.texts("#graph .edge.loop").len(), 1);
    browser.click("#graph-code", "");
    assert!(browser.text("#graph").contains("array_length"));
    assert_eq!(overlapping_nodes(browser), 0);

    browser.eval("document.querySelector('#methods').focus()");
    browser.press("ArrowDown");
    assert_eq!(browser.text("#name"), "Shop.total(long, Supplier)");
    browser.click("#full-names", "");
    assert!(browser.text(&in_pane("Bytecode", ".symbol")).starts_with("Supplier.margin:I"));

    // An inlined call leads to its callee's code, and that to the callee's own bytecode.
    sandbox.run(&format!("explain {} --only v1.grow -o inlined.html", dex(&sandbox)), 0);
    browser.load(&sandbox.path("inlined.html"));
    browser.click(&in_pane("Bytecode", ".op"), "invoke-static");
    assert!(browser.text(&in_pane("Inline", ".added[data-tie=near]")).contains("= mul"));
    browser.click(&in_pane("Inline", ".added .op"), "mul");
    assert_eq!(same(browser, "Bytecode"), ["mul-int/lit8 v0, v0, 3"]);
    assert!(browser.text("#trace").contains("inlined from v1.triple(int)"));
    browser.check_colours_and_narrow_width();
}

fn overlapping_nodes(browser: &mut Browser) -> serde_json::Value {
    browser.eval(
        "[...document.querySelectorAll('#graph rect')].map(it => it.getBoundingClientRect())
            .filter((a, index, all) => all.slice(index + 1).some(b =>
                a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length",
    )
}

#[test]
fn hostile_names_stay_text_and_any_graph_is_drawn_or_declined() {
    let sandbox = hostile_sandbox();
    let mut command = sandbox.command("explain --only Shop.*([I)I -o page.html");
    Run::of(command.arg(HOSTILE_INPUT), 0);
    let browser = &mut Browser::open(&sandbox.path("page.html"));
    assert_eq!(browser.text("#name"), r#"Shop.\u001b&amp"'\u202e(int[])"#);
    let origin = browser.eval("document.querySelector('#facts').title");
    assert!(origin.as_str().unwrap().starts_with(HOSTILE_INPUT), "{origin}");
    assert_eq!(browser.eval("[document.images.length, document.scripts.length]"), json!([0, 2]));

    // Each block leads to the next and to a far one, so loops cross and have several entries.
    let mut load_tangle = |count: usize| {
        let block = |number: usize| {
            let [name, next, far] =
                [number, number + 1, number * 37].map(|it| format!("b{}", it % count));
            let exit = json!([["op", "branch"], ["link", next], ["link", far]]);
            [
                json!({"key": name, "role": "label", "spans": [["link", name]]}),
                json!({"key": format!("{name}.end"), "role": "exit", "spans": exit}),
            ]
        };
        edit_data(&sandbox, "page.html", |data| {
            let columns = data["methods"][0]["columns"].as_array_mut().unwrap();
            columns.truncate(2);
            columns[1]["lines"] = (0..count).flat_map(block).collect();
        });
        browser.load(&sandbox.path("page.html"));
        (browser.texts("#graph .node").len(), overlapping_nodes(browser), browser.text("#graph p"))
    };
    assert_eq!(load_tangle(100), (100, json!(0), String::new()));
    assert!(load_tangle(3000).2.contains("up to 20,000 blocks and bends"));
}
