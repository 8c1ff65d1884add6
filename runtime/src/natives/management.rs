//! The management API's view of the VM as a whole.

use std::time::SystemTime;

use super::process::PROCESSORS;
use super::{Native, natives};
use crate::config::{config, uptime};
use crate::jdk::management::*;
use crate::prelude::*;
use crate::{heap, jit, strings};

pub(super) const NATIVES: &[Native] = natives! {
    "com/sun/management/internal/Flag" {
        // We have no such flags.
        "getAllFlagNames" => |thread: &Thread| strings::new_array(thread, &[""; 0]),
        "getFlags" => |_: &Thread| Ok(0),
        "getInternalFlagCount" => |_: &Thread| Ok(0),
    }
    "jdk/internal/platform/CgroupMetrics" {
        "isUseContainerSupport" => |_: &Thread| Ok(true),
    }
    "sun/management/VMManagementImpl" {
        "getAvailableProcessors" => |_: &Thread| Ok(*PROCESSORS),
        "getProcessId" => |_: &Thread| Ok(std::process::id().cast_signed()),
        "getStartupTime" => start_time,
        "getTotalClassCount" => |_: &Thread| Ok(Class::all().filter_map(Class::parsed).count() as i64),
        "getTotalCompileTime" => |_: &Thread| Ok(jit::totals().time.as_millis() as i64),
        "getUnloadedClassCount" => |_: &Thread| Ok(0_i64),
        "getUptime0" => |_: &Thread| Ok(uptime().as_millis() as i64),
        "getVerboseClass" => |_: &Thread| Ok(false),
        "getVerboseGC" => |_: &Thread| Ok(heap::is_verbose()),
        "getVmArguments0" => |thread: &Thread| strings::new_array(thread, &config().vm_options),
        "initOptionalSupportFields" => |_: &Thread| {
            SUPPORTED.iter().for_each(|feature| feature.set_static(true));
            Ok(())
        },
    }
};

fn start_time(_: &Thread) -> Result<i64> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Ok(now.saturating_sub(uptime()).as_millis() as i64)
}
