//! A method's machine code as text that does not depend on where anything lies in the file.

pub(crate) mod decoder;
mod listing;
mod notes;

use std::ops::Range;

use oatmill_model::{ClassName, Slot};

pub use notes::{SiteNote, SourceFrame, site_notes};

use crate::{Method, OatFile, ReadError, RelocationTarget};

/// An instruction or a run of data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    /// Bytes from the method's start.
    pub offset: u32,
    /// The bytes that it covers.
    pub size: u32,
    /// Offsets in it count from the method's start. Other addresses are names in angle brackets, and
    /// code that several methods share goes by the name of the first that was linked.
    pub text: String,
    /// The offset in the method that it jumps to or reads.
    pub target: Option<u32>,
    /// The sites at which it calls or faults.
    pub sites: Vec<SiteNote<'a>>,
}

/// A method's code and then its literal data.
pub fn lines(method: Method<'_>) -> Result<Vec<Line<'_>>, ReadError> {
    let notes = site_notes(method)?;
    let entries = notes.iter().flat_map(|note| [Some(note.site.native_pc), note.site.handler]);
    let mut lines = listing::list(method, entries.flatten().collect())?;
    for note in notes {
        let after = lines.partition_point(|line| line.offset <= note.instruction_byte());
        if let Some(line) = lines[..after].last_mut() {
            line.sites.push(note);
        }
    }
    Ok(lines)
}

/// A method's name, its frame and its [`lines`], with the sites as comments.
pub fn disassemble(method: Method<'_>) -> Result<String, ReadError> {
    let frame = method.tables()?.frame();
    let mut text = format!("{}\n", method.reference()?);
    text += &format!("  frame size {}, roots at {}\n", frame.size, frame.roots_offset);
    for Line { offset, text: line, sites, .. } in lines(method)? {
        let comments: String = sites.iter().map(|site| format!("  ; {site}")).collect();
        text += &format!("  {offset:04x}  {line}{comments}\n");
    }
    Ok(text)
}

/// Names an address that `method`, whose code and literals lie at `own`, refers to.
fn name(method: Method<'_>, own: &Range<i64>, address: i64) -> Result<String, ReadError> {
    if own.contains(&address) {
        return Ok(format!("{:#x}", address - own.start));
    }
    let found = u32::try_from(address).map_or(Ok(None), |address| name_at(method.file(), address));
    Ok(match found? {
        None => "<unknown>".into(),
        Some((name, 0)) => format!("<{name}>"),
        Some((name, offset)) => format!("<{name}>+{offset}"),
    })
}

/// The name of the slot, method or thunk that holds a byte, and the byte's offset in it.
pub fn name_at(file: &OatFile, address: u32) -> Result<Option<(String, u32)>, ReadError> {
    let (name, start) = if let Some(slot) = file.slot_at(address) {
        (describe_slot(file.slot(slot)?), file.slot_address(slot))
    } else if let Some(method) = file.method_at(address) {
        (method.reference()?.to_string(), method.address())
    } else {
        match file.thunk_at(address)? {
            Some((RelocationTarget::Helper(helper), start)) => {
                (format!("helper {}", helper.signature().name), start)
            }
            Some((RelocationTarget::Thunk(slot), start)) => {
                (format!("thunk {}", describe_slot(slot)), start)
            }
            _ => return Ok(None),
        }
    };
    Ok(Some((name, address.wrapping_sub(start))))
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
        Slot::Method { method, kind, referrer, .. } => {
            format!("{} {method}{}", kind.name(), from(referrer))
        }
        Slot::Dynamic { host, offset } => format!("dynamic {host} at {offset}"),
        Slot::Validity => "validity".to_owned(),
        Slot::Counter(_) => "counter".to_owned(),
    }
}
