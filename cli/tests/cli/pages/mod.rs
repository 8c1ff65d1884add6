//! The HTML pages, in a real browser.

mod browser;
mod explain;
mod explain_history;
mod explain_page;
mod flame_graph;
mod timings_page;
mod treemap;

use oatmill_tests::compile_sources;
use serde_json::{Value, json};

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

/// Makes the timing page `page.html` that of these methods, each with its package and its seconds.
fn set_methods(
    sandbox: &Sandbox,
    methods: impl Iterator<Item = (String, String, f64)>,
    edit: impl FnOnce(&mut Value),
) {
    let group = |name: &str, seconds: &[f64]| {
        json!({
            "name": name, "methods": seconds.len(), "seconds": seconds.iter().sum::<f64>(),
            "bytecode_bytes": 10 * seconds.len(), "code_bytes": 8 * seconds.len(),
        })
    };
    let (mut packages, mut listed) = (Vec::<(String, Vec<f64>)>::new(), Vec::new());
    for (package, name, seconds) in methods {
        let place = packages.iter().position(|(known, _)| *known == package);
        listed.push(json!({
            "name": format!("{package}.{name}"), "input": 0, "seconds": seconds,
            "package": place.unwrap_or(packages.len()), "bytecode_bytes": 10, "code_bytes": 8,
            "worst_stage": "Link", "worst_stage_seconds": seconds / 2.0,
        }));
        match place {
            Some(place) => packages[place].1.push(seconds),
            None => packages.push((package, vec![seconds])),
        }
    }
    let all: Vec<_> = packages.iter().flat_map(|(_, seconds)| seconds).copied().collect();
    edit_data(sandbox, "page.html", |report| {
        report["methods"]["compiled"] = all.len().into();
        report["by_input"] = json!([group("app", &all)]);
        report["by_package"] = packages.iter().map(|(name, its)| group(name, its)).collect();
        report["by_method"] = listed.into();
        edit(report);
    });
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
