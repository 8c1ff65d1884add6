//! The map from which `perf report` takes the names of code in anonymous memory.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::Mutex;

use super::Symbol;
use crate::execution::EXECUTION;
use crate::ground::console::say;
use crate::ground::state;

state! {
    /// There is none without `--perf`, or after it could not be written.
    map: Mutex<Option<File>> = Mutex::new(None),
}

pub(super) fn open() -> io::Result<()> {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    // Anybody can foresee the name and plant a link there, so the file must be new. One that an
    // earlier process of this id has left is removed, if it is the user's to remove.
    _ = fs::remove_file(&path);
    let naming = |cause| io::Error::other(format!("{path}: {cause}"));
    *EXECUTION.symbols.perf.map.lock().unwrap() = Some(File::create_new(&path).map_err(naming)?);
    Ok(())
}

/// The lines go out in one write, so the map is whole however the process ends.
pub(super) fn add(symbols: &[Symbol]) {
    let mut map = EXECUTION.symbols.perf.map.lock().unwrap();
    let Some(file) = &mut *map else { return };
    let mut lines = String::new();
    for Symbol { name, code } in symbols {
        writeln!(lines, "{:x} {:x} {name}", code.start, code.len())
            .expect("a string takes any write");
    }
    if let Err(cause) = file.write_all(lines.as_bytes()) {
        say(format_args!("warning: cannot write the map for perf: {cause}"));
        *map = None;
    }
}
