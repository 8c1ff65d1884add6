//! The page of `--timings-out FILE.html`.

use serde_json::json;

use super::browser::Browser;
use super::{HOSTILE_INPUT, dissect, edit_data, hostile_sandbox};
use crate::sandbox::{Run, Sandbox};

const NAMES: &str = "#methods td:first-child";

#[test]
fn the_page_shows_the_report_with_hostile_names_as_text() {
    let sandbox = hostile_sandbox();
    let flags = "compile -j2 -o out.oat --timings-out page.html --timings-out report.json";
    Run::of(sandbox.command(flags).arg(HOSTILE_INPUT), 0);
    let report = sandbox.json("report.json");
    assert_eq!(dissect(&sandbox, "page.html").1, report);

    let browser = &mut Browser::open(&sandbox.path("page.html"));
    let stages = report["stages"].as_array().unwrap().iter();
    let names: Vec<_> = stages.map(|stage| stage["name"].as_str().unwrap()).collect();
    assert_eq!(browser.texts("#stages td:first-child"), names);
    assert!(browser.text("#stages .pass").contains('−'));
    assert_eq!(browser.texts("#workers tbody tr").len(), 2);
    assert_eq!(browser.text("#subject"), "script><img src=x onerror=alert(1)>");
    assert!(browser.texts(NAMES).contains(&r#"Shop.\u001b&amp"'\u202e(int[])"#.to_owned()));
    browser.click("#inputs button", "");
    assert!(browser.text("#filters").contains(HOSTILE_INPUT));
    assert_eq!(browser.eval("[document.images.length, document.scripts.length]"), json!([0, 2]));
    browser.check_colours_and_narrow_width();

    sandbox.run("compile app --only nothing -o out.oat --timings-out empty.html", 0);
    browser.load(&sandbox.path("empty.html"));
    assert!(browser.text("#matches").starts_with("0 of 0 methods"));
    assert!(!browser.text("header, main").contains("NaN"));
}

#[test]
fn a_report_of_200_000_methods_is_searched_sorted_and_explored_in_a_small_document() {
    let sandbox = Sandbox::new();
    sandbox.run("compile app -o out.oat --timings-out page.html", 0);
    // Ten packages of a hundred classes. The higher a method's number, the slower it is.
    let name = |number: u32| format!("p{}.C{}.m{number}()", number % 10, number % 1000);
    edit_data(&sandbox, "page.html", |report| {
        let method = |number: u32| {
            json!({
                "name": name(number) + "V", "input": 0, "seconds": f64::from(number + 1) / 1e8,
                "bytecode_bytes": if number == 77 { 60_000 } else { 1 + number % 499 }, "code_bytes": 8,
                "worst_stage": if number.is_multiple_of(4) { "Assemble" } else { "Link" },
                "worst_stage_seconds": 0,
            })
        };
        report["by_method"] = (0..200_000).map(method).collect();
        report["superlinear"] =
            json!([{"stage": "Link", "exponent": 2, "from_size": 1, "to_size": 9}]);
    });
    let browser = &mut Browser::open(&sandbox.path("page.html"));
    let is_small = |browser: &mut Browser| {
        assert_eq!(browser.eval("document.querySelectorAll('*').length < 5000"), true);
    };
    assert!(browser.text("#warnings").contains("Link grows as a method's size to the power 2.0"));
    assert_eq!(browser.texts(NAMES)[0], name(199_999));
    is_small(browser);

    browser.eval("document.querySelector('#methods').scrollTop = 1e9");
    browser.settle();
    assert_eq!(browser.texts(NAMES).last(), Some(&name(0)));
    is_small(browser);
    browser.click("#methods th button", "Bytecode");
    assert_eq!(browser.texts(NAMES)[0], name(77));

    browser.press("/");
    browser.type_text("c456 M123456(");
    assert_eq!(browser.texts(NAMES), [name(123_456)]);

    // The one large method is a point by itself, and a click on it lifts the search.
    let plot = browser.eval(
        "scatter.scrollIntoView(); (({x, y, width, height}) => [
            x + 52 + (width - 80) * Math.log10(60000) / 5,
            y + 8 + (height - 28) * (1 - (Math.log10(78e-8) + 8) / 6),
        ])(scatter.getBoundingClientRect())",
    );
    browser.settle();
    browser.click_at(plot[0].as_f64().unwrap(), plot[1].as_f64().unwrap());
    assert_eq!(browser.text("#methods [aria-current=true] td:first-child"), name(77));

    let count =
        |browser: &mut Browser| browser.text("#matches").split(' ').next().unwrap().to_owned();
    browser.click("#treemap .parent", "p4");
    assert_eq!(count(browser), "20,000");
    browser.press("Enter");
    assert_eq!(browser.texts("#crumbs button"), ["all", "p4", "C994"]);
    assert_eq!(count(browser), "200");
    browser.click("#filters button", "p4.C994.*");
    browser.click("#stages button", "Assemble");
    assert_eq!(count(browser), "50,000");
    is_small(browser);
}
