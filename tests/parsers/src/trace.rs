//! Method traces.

use oatmill_trace_file::Trace;

use crate::print;

/// A `.trace` file, whose calls are then replayed.
pub fn trace(bytes: &[u8]) -> bool {
    Trace::parse(bytes).map(|trace| trace.totals(trace.clock.finest())).map_err(print).is_ok()
}
