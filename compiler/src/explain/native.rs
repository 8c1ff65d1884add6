//! The columns of Cranelift's IR and of the machine code.

use std::collections::BTreeSet;

use oatmill_backends::{ListedInst, Listing, Maker};
use oatmill_oat::{Blob, Header, OatFile};

use super::column::{Column, Language, Line, Role, Style};
use super::ir;
use crate::Error;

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
    let lines = oatmill_oat::lines(method).map_err(fault)?;
    let lines = lines.iter().map(|line| machine_line(line, listing));
    Ok(Column::new("Machine code", Language::Machine, lines.collect()))
}

fn machine_line(listed: &oatmill_oat::Line<'_>, listing: &Listing) -> Line {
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
    let next = listing.code.get(listing.code.partition_point(|(range, _)| range.end <= offset));
    line.from = next.filter(|(range, _)| range.contains(&offset)).map(|&(_, maker)| match maker {
        Maker::Cranelift(inst) => key(inst),
        Maker::Part(part) => ir::key(part),
    });
    line
}
