//! `.oat` files, read whatever their checksums say, since anyone can make one match.

use std::io::Write;

use oatmill_oat::{Method, OatFile, ReadError, SlotKind, disassemble};

use crate::print;

/// An `.oat` file. It counts if every method can be shown.
pub fn oat(bytes: &[u8]) -> bool {
    let mut stored = tempfile::NamedTempFile::new().expect("a temporary file can be made");
    stored.write_all(bytes).expect("it is ours");
    let Ok(file) = OatFile::open(stored.path()) else { return false };
    _ = (file.verify(), file.segments().count());
    assert!(file.sizes().ok().is_none_or(|sizes| sizes.bits == 8 * file.size()));
    SlotKind::ALL.into_iter().flat_map(|kind| file.slots(kind)).for_each(|it| _ = file.slot(it));
    (0..file.inlined_method_count()).for_each(|index| _ = file.inlined_method(index));
    for class in file.classes() {
        _ = (class.name().map(|name| file.class(name)), class.slot(), class.methods().len());
    }
    file.methods().filter(|&method| show(method).is_err()).count() == 0
}

fn show(method: Method<'_>) -> Result<(), ReadError> {
    let file = method.file();
    _ = (file.method(method.reference()?), file.method_at(method.address()));
    method.source_lines()?;
    disassemble(method).map(print)
}
