//! The process as a whole: its clocks, its options and its end.

use std::ops::ControlFlow;
use std::time::SystemTime;

use super::{Native, natives};
use crate::config::{config, processors};
use crate::jdk::platform_text;
use crate::jdk::startup::is_user_loader;
use crate::prelude::*;

const NANOS_PER_SECOND: i64 = 1_000_000_000;

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/Runtime" {
        "availableProcessors" => |_: &Thread| Ok(processors()),
    }
    "java/lang/Shutdown" {
        "beforeHalt" => |_: &Thread| Ok(()),
        "halt0" => halt,
    }
    "java/lang/System" {
        "currentTimeMillis" => |_: &Thread| Ok((nanos_since_epoch() / 1_000_000) as i64),
        // Programs compare it across processes, so it is the system's own count.
        "nanoTime" => |_: &Thread| Ok(read_clock(libc::CLOCK_MONOTONIC)),
        "registerNatives" => |_: &Thread| Ok(()),
    }
    // HotSpot's archive. A boot image needs no help from the JDK.
    "jdk/internal/misc/CDS" {
        "getCDSConfigStatus" => |_: &Thread| Ok(0),
        "getRandomSeedForDumping" => |_: &Thread| Ok(0_i64),
        "initializeFromArchive" => |_: &Thread| Ok(()),
        "isDumpingArchive0" => |_: &Thread| Ok(false),
        "isDumpingClassList0" => |_: &Thread| Ok(false),
        "isSharingEnabled0" => |_: &Thread| Ok(false),
        "needsClassInitBarrier0" => |_: &Thread| Ok(false),
    }
    "jdk/internal/misc/PreviewFeatures" {
        "isPreviewEnabled" => |_: &Thread| Ok(config().enables_preview),
    }
    "jdk/internal/misc/VM" {
        "getNanoTimeAdjustment" => nano_time_adjustment,
        "getRuntimeArguments" => |thread: &Thread| platform_text::decode_all(thread, &config().vm_options),
        "initialize" => |_: &Thread| Ok(()),
        "latestUserDefinedLoader0" => latest_user_defined_loader,
    }
};

fn halt(thread: &Thread, status: i32) -> Result<()> {
    thread.blocking(|| {
        crate::ending::wind_up(thread);
        std::process::exit(status)
    })
}

/// In nanoseconds.
pub(crate) fn read_clock(clock: libc::clockid_t) -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only `time`.
    unsafe { libc::clock_gettime(clock, &raw mut time) };
    time.tv_sec * NANOS_PER_SECOND + time.tv_nsec
}

fn nanos_since_epoch() -> i128 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as i128
}

/// The nanoseconds since so many seconds after the epoch, or -1 if that is 2^32 seconds away.
fn nano_time_adjustment(_: &Thread, seconds: i64) -> Result<i64> {
    let second = i128::from(NANOS_PER_SECOND);
    let adjustment = nanos_since_epoch() - i128::from(seconds) * second;
    Ok(if adjustment.abs() < second << 32 { adjustment as i64 } else { -1 })
}

fn latest_user_defined_loader(thread: &Thread) -> Result<Option<Object>> {
    Ok(thread.walk(|frame| {
        let loader = frame.method.class().loader().object(thread);
        loader
            .filter(|&loader| is_user_loader(loader))
            .map_or(ControlFlow::Continue(()), ControlFlow::Break)
    }))
}
