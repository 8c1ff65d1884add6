//! A method's machine code as text that does not depend on where anything lies in the file.

pub(crate) mod decoder;
mod listing;

use std::collections::BTreeMap;
use std::ops::Range;

use oatmill_model::{ClassName, Slot};

use crate::{Method, ReadError, Roots, Site, SiteKind, Target};
use listing::Line;

/// Lists a method: its name and frame, then a line for each instruction and for each run of data.
///
/// Offsets count from the method's start. Other addresses appear as names in angle brackets, and a
/// site as a comment on the instruction that calls or faults. Code that several methods share goes
/// by the name of the first that was linked.
pub fn disassemble(method: Method<'_>) -> Result<String, ReadError> {
    let tables = method.tables()?;
    let frame = tables.frame();
    let mut text = format!("{}\n", method.reference()?);
    text += &format!("  frame size {}, roots at {}\n", frame.size, frame.roots_offset);

    let entries =
        tables.sites().flat_map(|(site, _)| [Some(site.native_pc), site.handler]).flatten();
    let lines = listing::list(method, entries.collect())?;
    let mut comments = BTreeMap::<_, String>::new();
    for (site, roots) in tables.sites() {
        let byte = site.native_pc.saturating_sub(u32::from(site.kind == SiteKind::Call));
        let line = lines.partition_point(|line| line.offset <= byte).saturating_sub(1);
        *comments.entry(line).or_default() += &format!("  ; {}", describe_site(site, roots));
    }
    for (index, Line { offset, text: line }) in lines.iter().enumerate() {
        text += &format!("  {offset:04x}  {line}{}\n", comments.remove(&index).unwrap_or_default());
    }
    Ok(text)
}

fn describe_site(site: Site, roots: Roots<'_>) -> String {
    let handler = site.handler.map(|pc| format!(", handler {pc:#x}")).unwrap_or_default();
    let roots: Vec<_> = roots.collect();
    let roots = if roots.is_empty() { String::new() } else { format!(", roots {roots:?}") };
    format!("{} at bytecode {}{handler}{roots}", site.kind.name(), site.bytecode_pc)
}

/// Names an address that `method`, whose code and literals lie at `own`, refers to.
fn name(method: Method<'_>, own: &Range<i64>, address: i64) -> Result<String, ReadError> {
    const UNKNOWN: &str = "<unknown>";
    if own.contains(&address) {
        return Ok(format!("{:#x}", address - own.start));
    }
    let (file, Ok(address)) = (method.file(), u32::try_from(address)) else {
        return Ok(UNKNOWN.into());
    };
    let (name, start) = if let Some(slot) = file.slot_at(address) {
        (describe_slot(file.slot(slot)?), file.slot_address(slot))
    } else if let Some(callee) = file.method_at(address) {
        (callee.reference()?.to_string(), callee.address())
    } else {
        match file.thunk_at(address)? {
            Some(Target::Helper(helper)) => {
                (format!("helper {}", helper.signature().name), address)
            }
            Some(Target::Thunk(slot)) => (format!("thunk {}", describe_slot(slot)), address),
            _ => return Ok(UNKNOWN.into()),
        }
    };
    Ok(match address.wrapping_sub(start) {
        0 => format!("<{name}>"),
        offset => format!("<{name}>+{offset}"),
    })
}

fn describe_slot(slot: Slot<'_>) -> String {
    let from = |referrer: Option<ClassName<'_>>| {
        referrer.map(|class| format!(" from {}", class.dotted())).unwrap_or_default()
    };
    match slot {
        Slot::Class { name, referrer } => format!("class {}{}", name.dotted(), from(referrer)),
        Slot::String(text) => format!("string {text:?}"),
        Slot::Field { field, access, referrer } => {
            format!("{} {field}{}", access.name(), from(Some(referrer)))
        }
        Slot::Method { method, kind, referrer } => {
            format!("{} {method}{}", kind.name(), from(referrer))
        }
        Slot::Dynamic { host, offset } => format!("dynamic {host} at {offset}"),
    }
}
