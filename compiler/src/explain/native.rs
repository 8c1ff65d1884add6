//! The columns of Cranelift's IR and of the machine code.

use std::collections::BTreeSet;

use oatmill_backends::{FrameUse, ListedInst, Listing, Maker};
use oatmill_oat::{Blob, Header, OatFile};
use rustc_hash::FxHashMap;

use super::column::{Column, Language, Line, Role, Style};
use super::ir;
use crate::Error;

/// How the disassemblers spell an address in the frame.
const FRAME_ADDRESSES: [&str; 5] = ["[rsp", "[rbp -", "[sp", "(sp)", "(%r15)"];

pub(super) fn cranelift(listing: &Listing) -> Column {
    let mut lines = Vec::new();
    for block in &listing.blocks {
        let name = block.label.split(['(', ' ', ':']).next().unwrap_or_default();
        let mut label = Line::new(Role::Label, name);
        label.push_ir(&block.label, "block");
        lines.push(label);
        if let Some((last, others)) = block.insts.split_last() {
            lines.extend(others.iter().map(|inst| instruction(Role::Code, inst)));
            lines.push(instruction(Role::Exit, last));
        }
    }
    let holds = listing.values.iter().map(|(lowered, value)| (lowered.clone(), value.to_string()));
    Column {
        holds: BTreeSet::from_iter(holds).into_iter().collect(),
        ..Column::new("Cranelift IR", Language::Cranelift, lines)
    }
}

fn instruction(role: Role, inst: &ListedInst) -> Line {
    let mut line = Line::new(role, key(inst.number));
    // Cranelift's comment repeats constants that stand just above.
    line.push_ir(inst.text.split("  ; ").next().unwrap_or_default(), "block");
    if let Some(symbol) = &inst.symbol {
        line.push(Style::Note, format!(" ; {symbol}"));
    }
    line.from = inst.part.map(ir::key);
    line.purpose = match inst.frame_use {
        Some(FrameUse::Spill) => Some("spills a reference to its GC root"),
        Some(FrameUse::Reload) => Some("reloads a reference from its GC root"),
        _ => None,
    };
    line
}

fn key(inst_number: u32) -> String {
    format!("inst{inst_number}")
}

/// Links the blob by itself, since only linked code has addresses that can be named.
pub(super) fn machine(blob: &Blob, listing: &Listing) -> Result<Column, Error> {
    let linked = oatmill_oat::link(blob.isa(), &Header::default(), [blob]);
    let linked = linked.map_err(|error| Error::Link(error.to_string()))?;
    let store = || {
        let path = tempfile::NamedTempFile::new()?.into_temp_path();
        linked.write(&path).map(|()| path)
    };
    let path = store().map_err(|cause| Error::Output { path: std::env::temp_dir(), cause })?;
    let fault = |error: oatmill_oat::ReadError| Error::Fault(error.to_string());
    let file = OatFile::open(&path).map_err(fault)?;
    let method = file.methods().next().expect("the blob was linked");
    let lines = machine_lines(&oatmill_oat::lines(method).map_err(fault)?, listing);
    Ok(Column::new("Machine code", Language::Machine, lines))
}

fn machine_lines(code: &[oatmill_oat::Line<'_>], listing: &Listing) -> Vec<Line> {
    let insts = listing.blocks.iter().flat_map(|block| &block.insts);
    let frame_uses: FxHashMap<_, _> = insts.map(|inst| (inst.number, inst.frame_use)).collect();
    let stretch_at = |offset: u32| {
        let next = listing.code.partition_point(|(range, _)| range.end <= offset);
        listing.code.get(next).filter(|(range, _)| range.contains(&offset))
    };
    let start_at = |offset| stretch_at(offset).map(|(range, _)| range.start);
    let mut lines = Vec::new();
    for stretch in code.chunk_by(|a, b| start_at(a.offset) == start_at(b.offset)) {
        let (from, own) = match stretch_at(stretch[0].offset) {
            Some(&(_, Maker::Cranelift(inst))) => {
                (Some(key(inst)), own_lines(stretch, frame_uses.get(&inst).copied().flatten()))
            }
            Some(&(_, Maker::Part(part))) => (Some(ir::key(part)), stretch.len()),
            None => (None, stretch.len()),
        };
        for (index, listed) in stretch.iter().enumerate() {
            let mut line = machine_line(listed);
            match index >= own && is_in_frame(listed) {
                true => line.purpose = Some("a spill or a reload of the register allocator"),
                false => line.from.clone_from(&from),
            }
            lines.push(line);
        }
    }
    lines
}

/// How many lines at the start of an instruction's code may use the frame for its sake. Cranelift
/// counts the register allocator's spills and reloads with whatever instruction comes before them.
fn own_lines(code: &[oatmill_oat::Line<'_>], frame_use: Option<FrameUse>) -> usize {
    let last = match frame_use {
        Some(FrameUse::Address | FrameUse::Spill | FrameUse::Reload) => {
            code.iter().position(is_in_frame)
        }
        Some(FrameUse::Call) => code.iter().rposition(|line| !line.sites.is_empty()),
        Some(FrameUse::Return) => return code.len(),
        None => None,
    };
    last.map_or(0, |index| index + 1)
}

fn is_in_frame(line: &oatmill_oat::Line<'_>) -> bool {
    // What is in angle brackets is a name from the input.
    let code = line.text.split('<').next().unwrap_or_default();
    FRAME_ADDRESSES.iter().any(|address| code.contains(address))
}

fn machine_line(listed: &oatmill_oat::Line<'_>) -> Line {
    let (offset, text) = (listed.offset, listed.text.as_str());
    let (mnemonic, operands) = text.split_at(text.find(' ').unwrap_or(text.len()));
    let mut line = Line::new(Role::Code, format_args!("{offset:#x}")).with(Style::Op, mnemonic);
    let link = listed.target.and_then(|target| operands.rfind(&format!("{target:#x}")));
    let (style, range) = match (link, operands.find('<').zip(operands.rfind('>'))) {
        (_, Some((open, close))) => (Style::Symbol, open..close + 1),
        (Some(start), None) => (Style::Link, start..operands.len()),
        (None, None) => (Style::Plain, 0..0),
    };
    line.push(Style::Plain, &operands[..range.start]);
    line.push(style, &operands[range.clone()]);
    line.push(Style::Plain, &operands[range.end..]);
    listed.sites.iter().for_each(|site| line.push(Style::Note, format!(" ; {site}")));

    line.margin = Some(format!("{offset:x}"));
    line
}
