//! The page of `oatmill explain`.

use serde_json::json;

use super::browser::Browser;
use super::{HOSTILE_INPUT, dex, edit_data, hostile_sandbox};
use crate::sandbox::{Run, Sandbox};

pub(super) fn in_pane(title: &str, selector: &str) -> String {
    format!("[data-stage='{title}'] {selector}")
}

/// The code of the rows that are the chosen thing itself.
pub(super) fn same(browser: &mut Browser, title: &str) -> Vec<String> {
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
    // The reason for the method's tier comes first.
    browser.press("Tab");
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
    browser.check_contrast();
}

#[test]
fn a_small_screen_shows_what_has_the_focus_and_back_undoes_a_choice() {
    let sandbox = Sandbox::new();
    sandbox.run("explain app --library lib --only Shop.total -o page.html", 0);
    let browser = &mut Browser::open(&sandbox.path("page.html"));
    browser.resize(1280, 720);

    // The row of stages is one stop, and each column that Tab goes to is wholly in sight.
    browser.eval("document.querySelector('#show-graph').focus()");
    browser.press("Tab");
    assert!(browser.is_focus_on("#pipeline button"));
    let is_in_sight =
        "(([pane, view]) => pane.left > view.left - 1 && pane.right < view.right + 1)(
        [document.activeElement.closest('.pane'), panes].map(it => it.getBoundingClientRect()))";
    while !browser.is_focus_on(&in_pane("Machine code", ".rows")) {
        browser.press("Tab");
        assert_eq!(browser.eval(is_in_sight), true);
    }
    browser.click("#pipeline button", "Bytecode");
    assert!(browser.is_focus_on(&in_pane("Bytecode", ".rows")));

    browser.click(&in_pane("Bytecode", ".op"), "irem");
    for _ in 0..3 {
        browser.press("ArrowDown");
    }
    browser.click("#show-overview", "");
    assert_eq!(same(browser, "Bytecode"), ["istore_1"]);
    browser.check_small_screens();
    browser.go_back();
    assert_eq!(browser.texts(".pane.listed.folded"), [""; 0]);
    browser.go_back();
    assert_eq!(same(browser, "Bytecode"), ["irem"]);

    browser.eval("document.querySelector('#methods').focus()");
    browser.press("ArrowDown");
    browser.eval("document.querySelector('.rows').focus()");
    browser.go_back();
    assert_eq!(browser.text("#name"), "Shop.total(int[])");
    assert_eq!(same(browser, "Bytecode"), ["irem"]);
    assert!(browser.is_focus_on(&in_pane("Bytecode", ".rows")));
}

#[test]
fn remarks_stand_by_their_pass_and_mark_their_line() {
    let sandbox = Sandbox::new();
    sandbox.run("explain app --only Shop.total([I)I -o page.html", 0);
    edit_data(&sandbox, "page.html", |data| {
        let remark = |pass: &str, outcome: &str, message: &str, line: Option<u32>| {
            json!({
                "pass": pass, "outcome": outcome, "name": "kind", "message": message,
                "at": "Shop.java:15", "line": line,
            })
        };
        data["methods"][0]["remarks"] = json!([
            remark("Inline", "missed", HOSTILE_INPUT, Some(15)),
            remark("Inline", "done", "it fits", None),
            remark("Elsewhere", "done", "it has no column", None),
        ]);
    });
    let browser = &mut Browser::open(&sandbox.path("page.html"));
    let remarks = in_pane("Inline", ".remarks button");
    assert_eq!(
        browser.texts(&in_pane("Inline", "h2 :is(.muted, .count)")),
        ["unchanged", "1", "1"]
    );
    browser.click("#pipeline button", "Inline");
    let missed = format!("missed {HOSTILE_INPUT} kind · Shop.java:15");
    assert_eq!(browser.texts(&remarks), [&missed, "done it fits kind · Shop.java:15"]);
    assert!(browser.text(&in_pane("Bytecode", ".remarks")).contains("no column Elsewhere"));

    browser.click(&remarks, "missed");
    let line = ["iload_1", "iload 5", "bipush 7", "aload_0", "arraylength", "irem", "imul", "iadd"];
    assert_eq!(same(browser, "Bytecode"), [&line[..], &["istore_1"]].concat());
    assert!(same(browser, "Inline").concat().contains("= rem"));
    browser.check_contrast();
    browser.press("ArrowDown");
    browser.press("Enter");
    assert!(browser.text(&format!("{remarks}[aria-current=true]")).starts_with("done"));
    assert_eq!(browser.texts(".row[data-tie]"), [""; 0]);
}

#[test]
fn the_passes_own_remarks_reach_the_page() {
    let sandbox = Sandbox::new();
    sandbox.run("explain app --only Shop.total([I)I -o page.html", 0);
    let browser = &mut Browser::open(&sandbox.path("page.html"));
    let remarks = in_pane("BoundsCheckElimination", ".remarks button");
    assert!(browser.text(&remarks).starts_with("done the bounds check goes"));
    assert!(browser.text(&in_pane("Bytecode", ".remarks")).contains("it has a loop"));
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
