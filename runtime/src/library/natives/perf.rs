//! HotSpot's shared counters. The JDK may make some, which only this process can read.

use std::sync::LazyLock;
use std::time::Instant;

use super::table::Unused;
use super::{Native, natives};
use crate::classes::jdk::lang::direct_buffer;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::prelude::*;

pub(super) const NATIVES: &[Native] = natives! {
    "jdk/internal/perf/Perf" {
        "attach" => refuse_attaching,
        "attach0" => refuse_attaching,
        "createByteArray" => create_bytes,
        "createLong" => |thread: &'t Thread, _: Unused, _: Object, _: i32, _: i32, value: i64| {
            counter(thread, Box::leak(Box::new([value])))
        },
        // Nothing was ever attached.
        "detach" => |_: &Thread| Ok(()),
        "highResCounter" => |_: &Thread| {
            Ok(LIBRARY.natives.perf.first_count.elapsed().as_nanos() as i64)
        },
        "highResFrequency" => |_: &Thread| Ok(COUNTS_PER_SECOND),
        "registerNatives" => |_: &Thread| Ok(()),
    }
};

const COUNTS_PER_SECOND: i64 = 1_000_000_000;

state! {
    first_count: LazyLock<Instant> = LazyLock::new(Instant::now),
}

/// The JDK takes this exception to mean that the process has no counters.
fn refuse_attaching(thread: &Thread) -> Result<()> {
    Err(Exception::ILLEGAL_ARGUMENT.throw(thread, "oatmill neither shares nor reads perf counters"))
}

fn create_bytes<'t>(
    thread: &'t Thread,
    _perf: Unused,
    _name: Object,
    _variability: i32,
    _units: i32,
    value: Object,
    capacity: i32,
) -> Result<Object<'t>> {
    let mut bytes = value.to_vec::<u8>();
    bytes.resize(bytes.len().max(capacity.try_into().unwrap_or(0)), 0);
    counter(thread, bytes.leak())
}

fn counter<'t, T>(thread: &'t Thread, memory: &'static mut [T]) -> Result<Object<'t>> {
    direct_buffer(
        thread,
        memory.as_mut_ptr().expose_provenance() as i64,
        size_of_val(memory) as i32,
    )
}
