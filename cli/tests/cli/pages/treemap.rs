//! The packages of the timing page, as a treemap and as a list.

use serde_json::json;

use super::browser::Browser;
use super::set_methods;
use crate::sandbox::Sandbox;

/// `a` takes 3 s, its subpackage `a.b` 2 s, and `flat` 4 s in 2,000 classes that are all alike.
/// In `tail`, one class takes a second and 50 a millisecond each.
fn open() -> (Sandbox, Browser) {
    let sandbox = Sandbox::new();
    sandbox.run("compile app -o out.oat --timings-out page.html", 0);
    let runs = [
        ("flat", 2000, 0.002),
        ("a", 1, 3.0),
        ("a.b", 1, 2.0),
        ("tail", 1, 1.0),
        ("tail", 50, 0.001),
    ];
    let methods =
        runs.into_iter().flat_map(|(package, count, seconds)| vec![(package, seconds); count]);
    let methods = methods.enumerate().map(|(number, (package, seconds))| {
        (package.to_owned(), format!("C{number}.m()V"), seconds)
    });
    set_methods(&sandbox, methods, |_| {});
    let mut browser = Browser::open(&sandbox.path("page.html"));
    browser.resize(1280, 720);
    (sandbox, browser)
}

#[track_caller]
fn check_tiles_are_named(browser: &mut Browser) {
    let blank = "[...document.querySelectorAll('.tile')].filter(it =>
        !it.firstChild.textContent || it.offsetWidth < 50 || it.offsetHeight < 17).map(it => it.ariaLabel)";
    assert_eq!(browser.eval(blank), json!([]));
    assert!(browser.texts(".tile").len() > 1);
}

#[test]
fn every_tile_has_a_name_and_true_figures_and_leads_further() {
    let (_sandbox, browser) = &mut open();
    check_tiles_are_named(browser);
    assert_eq!(browser.texts("#packages tbody th"), ["flat", "a", "a.b", "tail"]);
    assert_eq!(browser.texts("#packages tbody tr:nth-child(2) td"), ["", "3 s", "5 s", "1"]);
    assert_eq!(browser.texts(".tile")[..3], ["a5 s", "a.*3 s", "b2 s"]);
    browser.click("#packages button", "a");
    assert!(browser.text("#tile-caption").starts_with("a without subpackages · 3 s (29.9%"));
    assert!(browser.text("#matches").starts_with("1 of 2,053 methods, 3 s"));

    // What is too small to name is one tile, with its own figures.
    browser.click("#packages button", "tail");
    assert_eq!(browser.texts(".tile"), ["C20021 s", "50 more50 ms"]);
    browser.eval("document.querySelector('.tile').focus()");
    assert!(browser.text("#tile-caption").starts_with("tail.C2002 · 1 s"));
    browser.press("ArrowRight");
    let caption = browser.text("#tile-caption");
    assert!(
        caption.starts_with("tail, ranks 2 to 51 · 50 ms (0.5% of methods' time) · 50 methods")
    );
    browser.press("Enter");
    assert_eq!(browser.texts("#crumbs button"), ["all", "tail", "50 more"]);
    assert!(browser.text("#matches").starts_with("50 of 2,053 methods, 50 ms"));
    assert!(browser.text(".tile").starts_with("C2003"));
    check_tiles_are_named(browser);

    // Even where nothing is large enough to name, a few steps lead to a class.
    browser.click("#packages button", "flat");
    for _ in 0..2 {
        check_tiles_are_named(browser);
        browser.click(".tile.range", "");
    }
    assert!(browser.text(".tile.class").starts_with("C0"));
    browser.check_contrast();
}

#[test]
fn the_focus_outlives_a_redraw_and_back_undoes_a_step() {
    let (_sandbox, browser) = &mut open();
    browser.click(".tile", "a");
    assert!(browser.is_focus_on(".tile"));
    browser.press("ArrowRight");
    browser.resize(1400, 720);
    assert!(browser.is_focus_on(".tile[aria-label^='a.b ']"));
    browser.press("Enter");
    browser.click("#crumbs button:nth-of-type(2)", "a");
    assert!(browser.is_focus_on("#crumbs button:last-child"));
    browser.click("#inputs button", "app");
    browser.click("#filters button", "a with subpackages");
    assert!(browser.is_focus_on("#filters button"));
    browser.press("Enter");
    assert!(browser.is_focus_on("#filters"));

    for filters in [
        &["app ×"][..],
        &["a with subpackages ×", "app ×"],
        &["a with subpackages ×"],
        &["a.b ×"],
        &["a with subpackages ×"],
        &[],
    ] {
        browser.go_back();
        assert_eq!(browser.texts("#filters button"), filters);
    }
    assert_eq!(browser.texts("#crumbs button"), ["all"]);
}
