//! The HTML pages. Each is one file that holds its styles, its script and its data as JSON.
//!
//! The scripts are ES modules, so that each can be read and checked by itself. They are joined by
//! dropping their imports, so the top-level names of one page's modules must differ.

use std::io::{self, Write};

use oatmill_compiler::Report;
use oatmill_compiler::explain::Explanation;
use serde::Serialize;

/// The text of several files, one after the other.
macro_rules! joined {
    ($($path:literal),* $(,)?) => { concat!($(include_str!($path)),*) };
}

struct Page {
    body: &'static str,
    style: &'static str,
    /// Each module comes after those that it imports.
    script: &'static str,
}

const EXPLAIN: Page = Page {
    body: include_str!("explain/body.html"),
    style: joined!("common/style.css", "explain/style.css"),
    script: joined!(
        "common/focus.js",
        "common/dom.js",
        "common/format.js",
        "common/address.js",
        "explain/model.js",
        "explain/diff.js",
        "explain/values.js",
        "explain/succession.js",
        "explain/lineage.js",
        "explain/history.js",
        "explain/follow.js",
        "explain/remarks.js",
        "explain/pane.js",
        "explain/layout.js",
        "explain/graph.js",
        "explain/main.js",
    ),
};

const TIMINGS: Page = Page {
    body: include_str!("timings/body.html"),
    style: joined!("common/style.css", "timings/style.css"),
    script: joined!(
        "common/focus.js",
        "common/dom.js",
        "common/format.js",
        "common/address.js",
        "timings/model.js",
        "timings/cells.js",
        "timings/summary.js",
        "timings/stages.js",
        "timings/tree.js",
        "timings/groups.js",
        "timings/tiling.js",
        "timings/treemap.js",
        "timings/scatter.js",
        "timings/filters.js",
        "timings/table.js",
        "timings/method.js",
        "timings/main.js",
    ),
};

pub(crate) fn write_explanation(explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    EXPLAIN.write(explanation, out)
}

pub(crate) fn write_timings(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    TIMINGS.write(report, out)
}

impl Page {
    fn write(&self, data: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
        let mut parts = self.script.split("\nimport ");
        let start = parts.next();
        let rest = parts.filter_map(|part| Some(part.split_once(';')?.1));
        write!(
            out,
            include_str!("common/frame.html"),
            style = self.style,
            body = self.body,
            // In JSON a `<` can only be in a string, and without one nothing can end the element.
            data = serde_json::to_string(data)?.replace('<', "\\u003c"),
            script = String::from_iter(start.into_iter().chain(rest)),
        )
    }
}
