//! Writes a JAR against which javac can compile calls of DEX code.

use std::io::{self, Write};

use oatmill_model::ClassName;
use rustc_hash::FxHashMap;

use crate::classfile::{Attributes, InnerClass};
use crate::{ClassEntry, Error, JarWriter};

/// A DEX class becomes a stub, and a class file goes in as it is. It returns why any is left out.
pub fn write_stubs(entries: &[ClassEntry<'_>], out: &mut dyn Write) -> io::Result<Vec<Error>> {
    // A shrinker may have left only the member's side of the relation, and javac needs both.
    let mut members = FxHashMap::<ClassName<'_>, Vec<InnerClass<'_>>>::default();
    for class in entries.iter().flat_map(|entry| entry.load()) {
        let rows = class.metadata().and_then(Attributes::inner_classes).unwrap_or_default();
        let own = rows.into_iter().find(|row| row.class == class.name());
        if let Some((row, outer)) = own.and_then(|row| Some((row, row.outer?))) {
            members.entry(outer).or_default().push(row);
        }
    }
    let (mut archive, mut problems) = (JarWriter::new(out), Vec::new());
    for entry in entries {
        let members = members.get(&entry.name()).map_or(&[][..], |rows| rows);
        let refuse =
            |cause| entry.origin().error(format_args!("{}: {cause}", entry.name().dotted()));
        match entry.load().map_err(Error::clone).and_then(|it| it.stub(members).map_err(refuse)) {
            Ok(bytes) => archive.add(&format!("{}.class", entry.name()), &bytes)?,
            Err(problem) => problems.push(problem),
        }
    }
    archive.finish().map(|_| problems)
}
