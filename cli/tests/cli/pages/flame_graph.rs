//! The flame graph of `oatmill trace`.

use oatmill_trace_file::Clock;
use serde_json::json;

use super::browser::Browser;
use crate::tracing::with_small_trace;

#[test]
fn the_flame_graph_keeps_names_as_text_and_zooms() {
    let sandbox = with_small_trace(Clock::Dual);
    sandbox.run("trace a.trace -o a.svg", 0);
    let mut browser = Browser::open(&sandbox.path("a.svg"));
    let labels = browser.texts(".frame text");
    assert_eq!(labels[2..4], ["Main.main", "Main.walk"]);
    assert!(labels[4].starts_with("Main.</title><script>"), "{labels:?}");
    let widths = "[...document.querySelectorAll('.frame')] \
                  .map(it => Math.round(parseFloat(it.getAttribute('width'))))";
    assert_eq!(browser.eval(widths), json!([100, 100, 100, 60, 20, 30]));
    browser.check_contrast();
    browser.click(".frame text", "Main.walk");
    assert_eq!(browser.eval(widths), json!([100, 100, 100, 100, 0, 50]));
}
