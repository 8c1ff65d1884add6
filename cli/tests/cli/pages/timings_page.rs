//! The page of `--timings-out FILE.html`.

use serde_json::json;

use super::browser::Browser;
use super::{HOSTILE_INPUT, dissect, edit_data, hostile_sandbox, set_methods};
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
    assert_eq!(browser.texts("#stages tbody th"), names);
    assert!(browser.text("#stages tr:has(.pass)").contains('−'));
    assert_eq!(browser.texts("#workers tbody tr").len(), 2);
    assert_eq!(browser.text("#subject"), "script><img src=x onerror=alert(1)>");
    assert!(browser.texts(NAMES).contains(&r#"Shop.\u001b&amp"'\u202e(int[])"#.to_owned()));
    browser.click("#inputs button", "");
    assert!(browser.text("#filters").contains(HOSTILE_INPUT));
    assert_eq!(browser.eval("[document.images.length, document.scripts.length]"), json!([0, 2]));
    browser.check_contrast();
    browser.check_small_screens();

    // The page has one count of methods, and says how that comes from the terminal's.
    let all = report["by_method"].as_array().unwrap().len();
    let note = format!("7 + {} in lambda classes", all - 7);
    assert_eq!(browser.texts("#totals dd")[..2], [all.to_string(), note]);
    assert!(browser.text("#matches").starts_with(&format!("{all} of {all} methods")));
    assert!(browser.text("#tile-caption").contains(&format!(" {all} methods")));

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
    let method = |number: u32| {
        let (package, rest) =
            name(number).split_once('.').map(|(a, b)| (a.into(), b.to_owned())).unwrap();
        (package, rest + "V", f64::from(number + 1) / 1e8)
    };
    set_methods(&sandbox, (0..200_000).map(method), |report| {
        for (number, method) in report["by_method"].as_array_mut().unwrap().iter_mut().enumerate() {
            method["bytecode_bytes"] = json!(if number == 77 { 60_000 } else { 1 + number % 499 });
            method["worst_stage"] =
                json!(if number.is_multiple_of(4) { "Assemble" } else { "Link" });
        }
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
    browser.click("#treemap .tile", "p4");
    assert_eq!(count(browser), "20,000");
    browser.press("Enter");
    assert_eq!(browser.texts("#crumbs button"), ["all", "p4", "C994"]);
    assert_eq!(count(browser), "200");
    browser.click("#filters button", "p4.C994");
    browser.click("#stages button", "Assemble");
    assert_eq!(count(browser), "50,000");
    is_small(browser);
}

#[test]
fn a_method_is_found_and_read_as_the_table_shows_it() {
    let sandbox = Sandbox::new();
    sandbox.run("compile app -o out.oat --timings-out page.html", 0);
    let long = format!("({})V", "Ljava/util/concurrent/ConcurrentHashMap;".repeat(12));
    let names = ["get(I)I", "get(J)I", "get(IJ)I", "get(IIJ)I"].map(|it| format!("List.{it}"));
    let names = names.into_iter().chain((0..40).map(|number| format!("Map.m{number}{long}")));
    let methods = names.zip(1..).map(|(name, rank)| ("a".to_owned(), name, 1.0 / f64::from(rank)));
    set_methods(&sandbox, methods, |_| {});
    let browser = &mut Browser::open(&sandbox.path("page.html"));
    browser.check_small_screens();

    for (query, found) in [
        ("get(int)", "a.List.get(int)"),
        ("a.List.get(int, long)", "a.List.get(int, long)"),
        ("get(J)I", "a.List.get(long)"),
    ] {
        browser.press("/");
        browser.type_text(query);
        assert_eq!(browser.texts(NAMES), [found]);
        browser.go_back();
        assert_eq!(browser.eval("search.value"), "");
        browser.eval("search.blur()");
    }

    // Names wrap, and still the keyboard reaches the last row.
    browser.click(NAMES, "a.List.get(long)");
    browser.press("ArrowDown");
    assert!(browser.text("#method p").starts_with("a.List.get(int, long) · 333 ms"));
    browser.press("End");
    assert!(browser.text("#methods tr:last-child[aria-current=true]").starts_with("a.Map.m39("));
    assert_eq!(
        browser
            .eval("document.querySelector('#method-table').offsetHeight <= methods.clientHeight"),
        true
    );
}

#[test]
fn a_summary_of_several_runs_keeps_its_totals_and_an_early_report_still_draws() {
    let sandbox = Sandbox::new();
    sandbox.run("compile app -o out.oat --timings-out page.html", 0);
    let methods = [("a", 4e-3), ("a", 2e-3), ("b", 2e-3)];
    let methods = methods.map(|(package, time)| (package.to_owned(), "C.m()V".to_owned(), time));
    set_methods(&sandbox, methods.into_iter(), |report| {
        report["by_method"].as_array_mut().unwrap().truncate(1);
        report["unlisted_methods"] = 2.into();
        report["by_method"][0]["stages"] =
            json!([{"name": "Read", "seconds": 4e-5}, {"name": "Link", "seconds": 2e-3}]);
        report["by_target"] = report["by_input"].clone();
        report["by_target"][0]["name"] = "s390x".into();
        report["setup"] = json!({
            "build": "1.0", "jdk": "17", "options": "--opt full", "cpu_features": ["avx", "bmi"],
            "inputs": [{"name": HOSTILE_INPUT, "role": "library", "hash": "c0ffee"}],
        });
        let large = -12_345_678;
        report["stages"] = json!([{
            "name": "MIROpt:SuspendCheckElimination", "seconds": 0.2, "percent": 100, "calls": 1,
            "samples": [0.25, 0.2, 0.19], "instructions": 1_500_000_000,
            "counters": [{"name": "<b>", "count": 1234}, {"name": "kept", "count": 5}],
            "effect": {
                "instructions_removed": large, "blocks_removed": large, "checks_removed": large,
                "arena_bytes": 1024,
            },
        }]);
    });
    let browser = &mut Browser::open(&sandbox.path("page.html"));
    assert_eq!(browser.texts("#stages td")[2..5], ["200 ms", "−5% +25%", "1.5 G"]);
    assert_eq!(browser.text("#stages .footnote"), "<b>\u{a0}1,234 · kept\u{a0}5");
    assert!(browser.text("#stages-caption").starts_with("the median CPU time of 3 runs"));
    assert_eq!(browser.texts("#targets tbody :is(th, td)")[..3], ["s390x", "", "8 ms"]);
    let input = format!("{HOSTILE_INPUT} · c0ffee");
    assert_eq!(browser.texts("#setup dd"), ["1.0", "17", "--opt full", "avx bmi", &input]);
    assert!(browser.text("#unlisted:not([hidden])").contains("the other 2 only in its totals"));
    assert_eq!(browser.text("#matches"), "1 of 3 methods, 4 ms (50.0% of methods' time)");
    assert_eq!(
        browser.texts("#treemap .tile"),
        ["a6 ms", "C4 ms", "1 unlisted method2 ms", "b2 ms"]
    );
    browser.click(NAMES, "a.C.m");
    assert_eq!(browser.texts("#method li"), ["Link2 ms50.0%", "Read40 µs1.0%"]);
    browser.check_contrast();
    browser.check_small_screens();

    edit_data(&sandbox, "page.html", |report| {
        let is_later = |key: &str| {
            key.starts_with("by_")
                || ["setup", "unlisted_methods", "workers", "superlinear"].contains(&key)
        };
        report.as_object_mut().unwrap().retain(|key, _| !is_later(key));
    });
    browser.load(&sandbox.path("page.html"));
    assert_eq!(browser.texts("#totals dd")[0], "3");
    assert!(browser.text("#stages-caption").contains("wall time"));
    assert_eq!(browser.texts("#setup-card:not([hidden]), #groups section:not([hidden])"), [""; 0]);
}

#[test]
fn a_saved_summary_of_repeated_runs_becomes_a_page() {
    let sandbox = Sandbox::new();
    sandbox
        .run("compile --only java.util.Hash* -o a.oat --repeat 2 --timings-out a.summary.json", 0);
    sandbox.run("timings show a.summary.json -o page.html", 0);
    let browser = &mut Browser::open(&sandbox.path("page.html"));
    assert!(browser.text("#stages-caption").starts_with("the median CPU time of 2 runs"));
    assert!(browser.text("#stages").contains("calls_inlined"));
    assert!(browser.text("#unlisted:not([hidden])").contains("only in its totals"));
    browser.click(NAMES, "java.util.Hash");
    assert!(browser.texts("#method li").len() > 5);
}
