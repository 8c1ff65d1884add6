//! Names code for perf and gdb.
#![allow(dead_code)]

use std::ops::Range;

use oatmill_oat::OatFile;

use crate::prelude::*;

/// Before any code is mapped.
pub(crate) fn start() -> std::io::Result<()> {
    Ok(())
}

/// A file's code has been mapped, with its address 0 at `base`.
pub(crate) fn note_file(_file: &'static OatFile, _base: Address) {}

/// The JIT has compiled a method, or a variant that is entered at a loop. None of it has run yet.
/// Any thread may call this, attached or not.
pub(crate) fn note_method(_method: Method, _is_loop_entry: bool, _code: Range<u32>) {}
