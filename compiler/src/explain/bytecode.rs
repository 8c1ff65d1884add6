//! The column of a method's bytecode, and of the methods that were inlined into it.

use oatmill_classpath::{ClassPath, Method};
use oatmill_frontends::listing::{self, Handler, Operand};
use serde::Serialize;

use super::column::{Column, Language, Line, Role, Style};

/// A call that its callee's body has replaced.
#[derive(Debug, Serialize)]
pub(super) struct Inlined {
    name: String,
    /// The position of the callee's offset 0.
    start: u32,
    /// The position of the call.
    call: u32,
    #[serde(skip)]
    lines: Vec<Line>,
}

impl Inlined {
    pub(super) fn new(class_path: &ClassPath, inlined: &oatmill_ir::Inlined<'_>) -> Self {
        let (callee, start) = (inlined.method, inlined.start.0);
        let class = class_path.link(callee.class).ok();
        let method = class.and_then(|class| class.class().find_method(callee.name, callee.ty));
        let lines = method.map(|method| lines(method, start)).unwrap_or_default();
        Self { name: callee.to_string(), start, call: inlined.call.0, lines }
    }
}

/// An offset in the method whose positions begin at `start`, as text IR spells it.
pub(super) fn spell(start: u32, offset: u32) -> String {
    if start == 0 { offset.to_string() } else { format!("{start}+{offset}") }
}

pub(super) fn column(method: Method<'_>, inlined: &[Inlined]) -> Column {
    let mut all = lines(method, 0);
    if let Ok(Some(code)) = method.code() {
        all.iter_mut().for_each(|line| line.source_line = line.at.and_then(|at| code.line(at)));
    }
    for callee in inlined {
        let mut heading = Line::comment("inlined ").with(Style::Symbol, &callee.name);
        heading.at = Some(callee.call);
        all.push(heading);
        all.extend_from_slice(&callee.lines);
    }
    Column::new("Bytecode", Language::Bytecode, all)
}

fn lines(method: Method<'_>, start: u32) -> Vec<Line> {
    let Ok(Some(code)) = method.code() else { return Vec::new() };
    let listing = match listing::list(code) {
        Ok(listing) => listing,
        Err(cause) => return vec![Line::comment(cause.to_string())],
    };
    let instructions = listing.lines.iter().flat_map(|line| instruction(line, start));
    instructions.chain(listing.handlers.iter().map(|row| handler(row, start))).collect()
}

/// Its line, and one more for each case of a switch.
fn instruction(listed: &listing::Line, start: u32) -> Vec<Line> {
    let offset = spell(start, listed.position);
    let mut first = Line::new(Role::Code, &offset).with(Style::Op, &listed.mnemonic);
    first.margin = Some(offset);
    let (mut cases, mut separator) = (Vec::new(), " ");
    for operand in &listed.operands {
        let (style, text) = match *operand {
            Operand::Plain(ref text) => (Style::Plain, text.clone()),
            Operand::Symbol(ref text) => (Style::Symbol, text.clone()),
            Operand::Target(target) => (Style::Link, spell(start, target)),
            Operand::Case(key, target) => {
                let key = key.map_or("default".to_owned(), |key| key.to_string());
                let case = Line::new(Role::Code, "").with(Style::Plain, format!("  {key}: "));
                cases.push(case.with(Style::Link, spell(start, target)));
                continue;
            }
        };
        first = first.with(Style::Plain, separator).with(style, text);
        separator = ", ";
    }
    cases.insert(0, first);
    cases.iter_mut().for_each(|line| line.at = Some(start + listed.position));
    cases
}

fn handler(row: &Handler, start: u32) -> Line {
    let [from, until] = [row.range.start, row.range.end].map(|offset| spell(start, offset));
    Line::comment("catch ")
        .with(Style::Symbol, row.class.as_deref().unwrap_or("any"))
        .with(Style::Note, format!(" in {from}..{until} at "))
        .with(Style::Link, spell(start, row.target))
}
