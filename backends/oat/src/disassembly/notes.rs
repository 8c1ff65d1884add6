//! Sites with all that a reader wants to know of them.

use std::collections::hash_map::Entry;
use std::fmt;

use oatmill_model::MethodRef;
use rustc_hash::FxHashMap;

use crate::{Location, Method, ReadError, Site, SiteKind};

/// A site with its GC map and its place in the source.
///
/// It displays as `call at bytecode 3, handler 0x20, roots [1]`. The alternate form adds the lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SiteNote<'a> {
    /// Its row of the pc table.
    pub site: Site,
    /// The indexes of the live roots.
    pub roots: Vec<u32>,
    /// Any inlined frames, innermost first, and then the compiled method's own.
    pub frames: Vec<SourceFrame<'a>>,
}

/// A [`Location`] spelled out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceFrame<'a> {
    /// The method that is running.
    pub method: MethodRef<'a>,
    /// The offset of its bytecode instruction.
    pub offset: u32,
    /// The source line of that instruction, if the file has it.
    pub line: Option<u32>,
}

impl SiteNote<'_> {
    /// The offset of a byte of the instruction that calls or faults.
    pub fn instruction_byte(&self) -> u32 {
        self.site.native_pc.saturating_sub(u32::from(self.site.kind == SiteKind::Call))
    }
}

/// Every site of a method, in order.
pub fn site_notes(method: Method<'_>) -> Result<Vec<SiteNote<'_>>, ReadError> {
    let (tables, own) = (method.tables()?, method.reference()?);
    let file = method.file();
    let mut lines = FxHashMap::from_iter([(None, method.source_lines()?)]);
    let mut frame = |Location { inlined, offset }| {
        let method = inlined.map_or(Ok(own), |index| file.inlined_method(index))?;
        // An inlined method's lines are those of its own compiled code, if the file has that.
        let lines = match lines.entry(inlined) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(file.method(method).map_or(Ok(Vec::new()), Method::source_lines)?)
            }
        };
        let found = lines.binary_search_by_key(&offset, |&(offset, _)| offset);
        Ok(SourceFrame { method, offset, line: found.ok().map(|index| lines[index].1) })
    };
    let notes = tables.sites().map(|(site, roots)| {
        let frames = tables.locations(site).map(&mut frame).collect::<Result<_, _>>()?;
        Ok(SiteNote { site, roots: roots.collect(), frames })
    });
    notes.collect()
}

impl fmt::Display for SiteNote<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at", self.site.kind.name())?;
        for (depth, SourceFrame { method, offset, line }) in (1..).zip(&self.frames) {
            write!(f, " bytecode {offset}")?;
            if let Some(line) = line.filter(|_| f.alternate()) {
                write!(f, " (line {line})")?;
            }
            if depth < self.frames.len() {
                write!(f, " of {method}, inlined at")?;
            }
        }
        if let Some(handler) = self.site.handler {
            write!(f, ", handler {handler:#x}")?;
        }
        if !self.roots.is_empty() {
            write!(f, ", roots {:?}", self.roots)?;
        }
        Ok(())
    }
}
