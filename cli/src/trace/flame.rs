//! A flame graph, as one SVG file with its root at the top.
//!
//! Each frame is an `svg` of its own, placed in percent. So it clips its label, and the graph
//! fills a window of any width.

use std::io::{self, Write};

use oatmill_trace_file::{Measure, MethodName, Trace};

use super::tree::{Placed, Subject, Tree};
use super::{describe, milliseconds, percent};

const STYLE: &str = include_str!("../pages/flame/style.css");
const SCRIPT: &str = include_str!("../pages/flame/zoom.js");

const HEADING_HEIGHT: usize = 58;
const ROW_HEIGHT: usize = 18;
const MAX_DEPTH: usize = 400;
/// A frame is drawn if it has at least one of so many parts of the time.
const RESOLUTION: u64 = 5000;
/// The classes of the style sheet have so many shades of each colour.
const SHADES: usize = 3;

const LIBRARY_PACKAGES: [&str; 9] = [
    "java.",
    "javax.",
    "jdk.",
    "sun.",
    "com.sun.",
    "android.",
    "com.android.",
    "dalvik.",
    "libcore.",
];

pub(super) fn write(trace: &Trace<'_>, measure: Measure, out: &mut dyn Write) -> io::Result<()> {
    let tree = Tree::new(trace, measure, MAX_DEPTH);
    let frames = tree.place(tree.time().div_ceil(RESOLUTION).max(1));
    let rows = frames.last().map_or(0, |frame| frame.depth) + 2;
    let height = HEADING_HEIGHT + rows * ROW_HEIGHT;
    let (time, measure) = (milliseconds(tree.time()), describe(measure));
    write!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="{height}">
<title>Flame graph</title>
<style>{STYLE}</style>
<rect class="page" width="100%" height="100%"/>
<text class="heading" x="1%" y="26">{time} ms of {measure}</text>
<text class="hint" x="1%" y="45">Callees lie under their callers, the library's in blue. Click a frame to zoom.</text>
<svg x="1%" y="{HEADING_HEIGHT}" width="98%">
"#
    )?;
    frames.iter().try_for_each(|frame| write_frame(trace, frame, tree.time(), out))?;
    writeln!(out, "</svg>\n<script><![CDATA[\n{SCRIPT}]]></script>\n</svg>")
}

fn write_frame(
    trace: &Trace<'_>,
    &Placed { node, start, depth }: &Placed<'_, '_>,
    whole: u64,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (label, title, colour) = match node.subject {
        Subject::All => ("All threads".to_owned(), "All threads".to_owned(), "thread".to_owned()),
        Subject::Thread(name) => (name.to_owned(), format!("Thread {name}"), "thread".to_owned()),
        Subject::Method(index) => {
            let method = &trace.methods[index];
            (brief(method), format!("{method}\nCalls: {}", node.calls), colour(method))
        }
    };
    let [x, width] = [start, node.time].map(|time| percent(time, whole));
    let (y, height, time) = (depth * ROW_HEIGHT, ROW_HEIGHT - 1, milliseconds(node.time));
    let [label, title] = [label, title].map(|text| escape(&text));
    writeln!(
        out,
        r#"<svg class="frame {colour}" x="{x:.4}%" y="{y}" width="{width:.4}%" height="{height}"><title>{title}
{time} ms, {width:.2}%</title><rect width="100%" height="100%"/><text x="4" y="13">{label}</text></svg>"#
    )
}

/// `String.charAt`.
fn brief(method: &MethodName) -> String {
    let class = method.class.rsplit('.').next().unwrap_or_default().to_owned();
    MethodName { class, name: method.name.clone(), ..MethodName::default() }.to_string()
}

/// The methods of a class have one shade.
fn colour(MethodName { class, .. }: &MethodName) -> String {
    let is_library = LIBRARY_PACKAGES.iter().any(|package| class.starts_with(package));
    let shade = class.bytes().map(usize::from).sum::<usize>() % SHADES;
    format!("{}{shade}", if is_library { "library" } else { "own" })
}

/// The reader has already spelled out the characters that XML cannot hold.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
