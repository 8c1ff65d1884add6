//! The management API's view of the VM as a whole.

use std::sync::atomic::Ordering;
use std::time::SystemTime;

use super::{Native, natives};
use crate::classes::{strings, unloaded_count};
use crate::execution::jit;
use crate::ground::config::{config, processors, uptime};
use crate::ground::platform::Resources;
use crate::library::jdk::management::*;
use crate::library::jdk::platform_text;
use crate::library::management;
use crate::library::prelude::*;
use crate::memory::heap;

pub(super) const NATIVES: &[Native] = natives! {
    "jdk/internal/platform/CgroupMetrics" {
        "isContainerized0" => is_containerized,
    }
    "jdk/internal/vm/VMSupport" {
        // Where tools look for the files of all HotSpot processes, whatever `java.io.tmpdir` says.
        "getVMTemporaryDirectory" => |thread: &'t Thread| strings::new(thread, "/tmp"),
        "initAgentProperties" => management::describe_to_agent,
    }
    "sun/management/ClassLoadingImpl" {
        "setVerboseClass" => |_: &Thread, is_on: bool| {
            config().logs_classes.store(is_on, Ordering::Relaxed);
            Ok(())
        },
    }
    "sun/management/VMManagementImpl" {
        "getAvailableProcessors" => |_: &Thread| Ok(processors()),
        "getProcessId" => |_: &Thread| Ok(std::process::id().cast_signed()),
        "getStartupTime" => start_time,
        "getTotalClassCount" => total_class_count,
        "getTotalCompileTime" => |_: &Thread| Ok(jit::totals().time.as_millis() as i64),
        "getUnloadedClassCount" => |_: &Thread| Ok(unloaded_count() as i64),
        "getUptime0" => |_: &Thread| Ok(uptime().as_millis() as i64),
        "getVerboseClass" => |_: &Thread| Ok(config().logs_classes.load(Ordering::Relaxed)),
        "getVerboseGC" => |_: &Thread| Ok(heap::is_verbose()),
        "getVmArguments0" => |thread: &'t Thread| {
            platform_text::decode_all(thread, &config().vm_options)
        },
        "initOptionalSupportFields" => |_: &Thread| {
            SUPPORTED.iter().for_each(|feature| feature.set_static(true));
            Ok(())
        },
    }
};

/// Whether a container gives the process less than the machine has.
pub(super) fn is_containerized(_: &Thread) -> Result<bool> {
    let [own, machine] = [true, false].map(Resources::find);
    Ok(own.memory < machine.memory || own.processors < machine.processors)
}

fn total_class_count(_: &Thread) -> Result<i64> {
    Ok(Class::all().filter_map(Class::parsed).count() as i64 + unloaded_count() as i64)
}

fn start_time(_: &Thread) -> Result<i64> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Ok(now.saturating_sub(uptime()).as_millis() as i64)
}
