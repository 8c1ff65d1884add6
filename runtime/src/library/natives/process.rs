//! The process as a whole: its clocks, its options and its end.

use std::ops::ControlFlow;
use std::time::SystemTime;

use super::{Native, natives};
use crate::classes::jdk::lang::{DELEGATING_LOADER, PLATFORM_LOADER};
use crate::ground::config::{config, processors};
use crate::ground::platform::read_clock;
use crate::library::jdk::{platform_text, properties};
use crate::library::prelude::*;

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
        // Any but zero keeps the clock out of a boot that may be stored.
        "getRandomSeedForDumping" => |_: &Thread| Ok(i64::from(properties::boots_impersonally())),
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
        "getRuntimeArguments" => |thread: &'t Thread| {
            platform_text::decode_all(thread, &config().vm_options)
        },
        "initialize" => |_: &Thread| Ok(()),
        "latestUserDefinedLoader0" => latest_user_defined_loader,
    }
};

fn halt(thread: &Thread, status: i32) -> Result<()> {
    thread.blocking_with(|thread| {
        crate::library::ending::wind_up(thread);
        std::process::exit(status)
    })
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

fn latest_user_defined_loader(thread: &Thread) -> Result<Option<Object<'_>>> {
    Ok(thread.walk(|frame| {
        let loader = frame.method.class().loader().object(thread);
        loader
            .filter(|&loader| is_user_loader(loader))
            .map_or(ControlFlow::Continue(()), ControlFlow::Break)
    }))
}

/// Whether a class loader is neither the platform's nor one that reflection has made.
fn is_user_loader(loader: Object) -> bool {
    !PLATFORM_LOADER.has_instance(loader) && !DELEGATING_LOADER.has_instance(loader)
}
