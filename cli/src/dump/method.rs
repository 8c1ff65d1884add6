//! Classes and methods: in a line each, and in full.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use oatmill_oat::{Line, Method, ReadError, SiteNote, lines, site_notes};
use serde::Serialize;

use super::selection::Selected;

#[derive(Serialize)]
pub(super) struct ClassEntry {
    name: String,
    methods: usize,
    code_bytes: usize,
}

impl ClassEntry {
    pub(super) fn new(class: &Selected<'_>) -> Result<Self, ReadError> {
        let sizes = class.methods.iter().map(|method| method.code().map(<[u8]>::len));
        let name = class.name.dotted().to_string();
        Ok(Self { name, methods: class.methods.len(), code_bytes: sizes.sum::<Result<_, _>>()? })
    }
}

impl Display for ClassEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:>5} methods {:>8} bytes  {}", self.methods, self.code_bytes, self.name)
    }
}

#[derive(Serialize)]
pub(super) struct MethodEntry {
    name: String,
    tier: &'static str,
    address: u32,
    code_bytes: usize,
    literal_bytes: usize,
    bytecode_bytes: u32,
}

impl MethodEntry {
    pub(super) fn new(method: Method<'_>) -> Result<Self, ReadError> {
        Ok(Self {
            name: method.reference()?.to_string(),
            tier: method.tier()?.name(),
            address: method.address(),
            code_bytes: method.code()?.len(),
            literal_bytes: method.literals()?.len(),
            bytecode_bytes: method.bytecode_size(),
        })
    }
}

impl Display for MethodEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:#010x} {:>7} bytes  {}", self.address, self.code_bytes, self.name)
    }
}

#[derive(Serialize)]
pub(super) struct MethodView {
    #[serde(flatten)]
    entry: MethodEntry,
    frame_bytes: u32,
    roots_offset: u32,
    sites: Vec<SiteView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<Vec<InstructionView>>,
}

impl MethodView {
    pub(super) fn new(method: Method<'_>, with_instructions: bool) -> Result<Self, ReadError> {
        let frame = method.tables()?.frame();
        Ok(Self {
            entry: MethodEntry::new(method)?,
            frame_bytes: frame.size,
            roots_offset: frame.roots_offset,
            sites: site_notes(method)?.iter().map(SiteView::new).collect(),
            instructions: with_instructions.then(|| InstructionView::all(method)).transpose()?,
        })
    }
}

impl Display for MethodView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let MethodEntry { name, tier, address, code_bytes, literal_bytes, bytecode_bytes } =
            &self.entry;
        writeln!(f, "\n{name}")?;
        writeln!(
            f,
            "  at {address:#x}: {code_bytes} bytes of {tier} code and {literal_bytes} of literals, \
             from {bytecode_bytes} of bytecode"
        )?;
        writeln!(f, "  frame size {}, roots at {}", self.frame_bytes, self.roots_offset)?;
        match &self.instructions {
            Some(instructions) => instructions.iter().try_for_each(|it| write!(f, "{it}")),
            None => {
                self.sites.iter().try_for_each(|it| writeln!(f, "  {:04x}  {}", it.offset, it.text))
            }
        }
    }
}

#[derive(Serialize)]
pub(super) struct InstructionView {
    pub(super) offset: u32,
    size: u32,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_handler: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sites: Vec<SiteView>,
}

impl InstructionView {
    pub(super) fn all(method: Method<'_>) -> Result<Vec<Self>, ReadError> {
        let handlers = BTreeSet::from_iter(method.tables()?.sites().filter_map(|it| it.0.handler));
        let view = |Line { offset, size, text, target, sites }| Self {
            offset,
            size,
            text,
            target,
            is_handler: handlers.contains(&offset),
            sites: sites.iter().map(SiteView::new).collect(),
        };
        Ok(lines(method)?.into_iter().map(view).collect())
    }
}

impl Display for InstructionView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_handler {
            writeln!(f, "  handler:")?;
        }
        writeln!(f, "  {:04x}  {}", self.offset, self.text)?;
        self.sites.iter().try_for_each(|site| writeln!(f, "          ; {}", site.text))
    }
}

#[derive(Serialize)]
struct SiteView {
    offset: u32,
    kind: &'static str,
    handler: Option<u32>,
    roots: Vec<u32>,
    frames: Vec<FrameView>,
    #[serde(skip)]
    text: String,
}

#[derive(Serialize)]
struct FrameView {
    method: String,
    bytecode: u32,
    line: Option<u32>,
}

impl SiteView {
    fn new(note: &SiteNote<'_>) -> Self {
        let frames = note.frames.iter().map(|frame| FrameView {
            method: frame.method.to_string(),
            bytecode: frame.offset,
            line: frame.line,
        });
        Self {
            offset: note.site.native_pc,
            kind: note.site.kind.name(),
            handler: note.site.handler,
            roots: note.roots.clone(),
            frames: frames.collect(),
            text: format!("{note:#}"),
        }
    }
}
