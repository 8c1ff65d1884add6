//! Names compiled code for `perf` and `gdb`.

mod gdb;
mod perf;
mod symbol_file;
mod unwinding;

use std::io;
use std::ops::Range;

use oatmill_oat::OatFile;

use crate::execution::prelude::*;
use crate::ground::config::config;
use crate::ground::state;
use crate::memory;

state! {
    mod gdb, perf;
}

/// A stretch of code. Its name has no control characters.
struct Symbol {
    name: String,
    code: Range<u32>,
}

/// Before any code is mapped.
pub(crate) fn start() -> io::Result<()> {
    if config().writes_perf_map {
        perf::open()?;
        perf::add(&[Symbol { name: "oatmill_stubs".into(), code: memory::STUBS }]);
    }
    Ok(())
}

/// A file's code has been mapped, with its address 0 at `base`. None of it has run yet.
pub(crate) fn note_file(file: &'static OatFile, base: Address) {
    let Some(segment) = file.segments().find(|segment| segment.is_executable) else { return };
    let code = base.0 + segment.address..base.0 + segment.address + segment.size;
    if !config().writes_perf_map && !gdb::is_watching() {
        // To spell all names out takes longer than a small program runs. A debugger that attaches
        // later gets the file's own symbols, and one rule to unwind by.
        symbol_file::of_mapped(file, base.0..code.end)
            .into_iter()
            .for_each(|file| gdb::register(base, file.into()));
        return;
    }
    let symbols = symbols_of(file, base, code.end);
    gdb::register(base, symbol_file::of(&symbols).into());
    perf::add(&symbols);
}

/// The JIT has compiled a method, or a variant that is entered at a loop. None of it has run yet.
/// Any thread may call this, attached or not.
pub(crate) fn note_method(method: Method, is_loop_entry: bool, code: Range<u32>) {
    let entry = Address(code.start);
    let variant = if is_loop_entry { " [loop]" } else { "" };
    let symbols = [Symbol { name: format!("{}{variant}", method.reference()), code }];
    perf::add(&symbols);
    gdb::register(entry, symbol_file::of(&symbols).into());
}

/// The code that starts here is about to be freed.
pub(crate) fn forget_method(entry: Address) {
    gdb::unregister(entry);
}

/// By address. Of methods that share their code, one names it.
fn symbols_of(file: &OatFile, base: Address, end: u32) -> Vec<Symbol> {
    let symbol = |method: oatmill_oat::Method<'_>| {
        let start = base.0 + method.address();
        let code = start..start + method.code().ok()?.len() as u32;
        Some(Symbol { name: method.reference().ok()?.to_string(), code })
    };
    let mut symbols = Vec::from_iter(file.methods().filter_map(symbol));
    symbols.sort_by_key(|symbol| symbol.code.start);
    symbols.dedup_by_key(|symbol| symbol.code.start);
    let rest = symbols.last().map_or(base.0, |last| last.code.end)..end;
    symbols.extend((!rest.is_empty()).then(|| Symbol { name: "oat_thunks".into(), code: rest }));
    symbols
}
