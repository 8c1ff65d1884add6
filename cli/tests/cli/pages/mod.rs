//! The HTML pages, in a real browser.

mod browser;
mod explain;
mod explain_page;
mod flame_graph;
mod timings_page;

use oatmill_tests::compile_sources;
use serde_json::Value;

use crate::sandbox::{Sandbox, own_file};

const DATA_START: &str = r#"<script id="data" type="application/json">"#;

/// A page's text before its data, the data, and the text after it.
fn dissect(sandbox: &Sandbox, name: &str) -> (String, Value, String) {
    let page = String::from_utf8(sandbox.read(name)).unwrap();
    let (before, rest) = page.split_at(page.find(DATA_START).unwrap() + DATA_START.len());
    let (data, after) = rest.split_at(rest.find("</script>").unwrap());
    (before.to_owned(), serde_json::from_str(data).unwrap(), after.to_owned())
}

/// Gives a page other data, such as would take long to compile.
fn edit_data(sandbox: &Sandbox, name: &str, edit: impl FnOnce(&mut Value)) {
    let (before, mut data, after) = dissect(sandbox, name);
    edit(&mut data);
    sandbox.write(name, before + &data.to_string().replace('<', r"\u003c") + &after);
}

/// Assembles `Choice.smali`, and returns the file's path.
fn dex(sandbox: &Sandbox) -> String {
    let source = own_file("pages/Choice.smali");
    compile_sources(&[source], &sandbox.path(".")).remove(0).unwrap().display().to_string()
}

/// The folder `HOSTILE_INPUT` holds `Shop.class`, with `total` renamed to `HOSTILE_METHOD`.
const HOSTILE_INPUT: &str = "<!--<script></script><img src=x onerror=alert(1)>";
const HOSTILE_METHOD: &str = "\x1b&amp\"'\u{202e}";

fn hostile_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let constant = |text: &str| [&[1, 0, text.len() as u8], text.as_bytes()].concat();
    let (mut class, old) = (sandbox.read("app/Shop.class"), constant("total"));
    let start = class.windows(old.len()).position(|bytes| bytes == old).unwrap();
    class.splice(start..start + old.len(), constant(HOSTILE_METHOD));
    sandbox.write(&format!("{HOSTILE_INPUT}/Shop.class"), class);
    sandbox
}
