//! The management API's view of the VM and its memory: one pool, with two collectors.

use std::time::SystemTime;

use super::process::PROCESSORS;
use super::{Native, natives};
use crate::config::{config, uptime};
use crate::jdk::management::*;
use crate::prelude::*;
use crate::threads::CENSUS;
use crate::{call, heap, memory, reflect, strings};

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
    "sun/management/GarbageCollectorImpl" {
        "getCollectionCount" => |thread: &Thread, bean| Ok(tally(thread, bean).count as i64),
        "getCollectionTime" => |thread: &Thread, bean| Ok(tally(thread, bean).time.as_millis() as i64),
    }
    "sun/management/MemoryImpl" {
        "getMemoryManagers0" => collectors,
        "getMemoryPools0" => pools,
        "getMemoryUsage0" => |thread: &Thread, _: Address, is_heap: bool| {
            if is_heap { heap_usage(thread, |usage| usage.used) } else { record_usage(thread) }
        },
    }
    "sun/management/MemoryManagerImpl" {
        "getMemoryPools0" => |thread: &Thread| KNOWN_POOLS.call(thread, &[]),
    }
    "sun/management/MemoryPoolImpl" {
        // This is how a pool says that it keeps no such figure.
        "getCollectionUsage0" => |_: &Thread| Ok(Value::NULL),
        "getMemoryManagers0" => |thread: &Thread| KNOWN_MANAGERS.call(thread, &[]),
        "getPeakUsage0" => |thread: &Thread| heap_usage(thread, |usage| usage.peak),
        "getUsage0" => |thread: &Thread| heap_usage(thread, |usage| usage.used),
        "resetPeakUsage0" => |_: &Thread| {
            heap::reset_peak();
            Ok(())
        },
    }
    "sun/management/VMManagementImpl" {
        "getAvailableProcessors" => |_: &Thread| Ok(*PROCESSORS),
        "getDaemonThreadCount" => |_: &Thread| Ok(CENSUS.lock().unwrap().daemons),
        "getLiveThreadCount" => |_: &Thread| Ok(CENSUS.lock().unwrap().live),
        "getPeakThreadCount" => |_: &Thread| Ok(CENSUS.lock().unwrap().peak),
        "getProcessId" => |_: &Thread| Ok(std::process::id().cast_signed()),
        "getStartupTime" => start_time,
        "getTotalClassCount" => |_: &Thread| Ok(Class::all().filter_map(Class::parsed).count() as i64),
        "getTotalThreadCount" => |_: &Thread| Ok(CENSUS.lock().unwrap().started),
        "getUnloadedClassCount" => |_: &Thread| Ok(0_i64),
        "getUptime0" => |_: &Thread| Ok(uptime().as_millis() as i64),
        "getVerboseClass" => |_: &Thread| Ok(false),
        "getVerboseGC" => |_: &Thread| Ok(config().logs_collections()),
        "getVmArguments0" => |thread: &Thread| strings::new_array(thread, &config().vm_options),
        "initOptionalSupportFields" => |_: &Thread| {
            SUPPORTED.iter().for_each(|feature| feature.set_static(true));
            Ok(())
        },
        "isThreadAllocatedMemoryEnabled" => |_: &Thread| Ok(false),
        "isThreadContentionMonitoringEnabled" => |_: &Thread| Ok(false),
        "isThreadCpuTimeEnabled" => |_: &Thread| Ok(true),
    }
};

const YOUNG: &str = "Young";
const FULL: &str = "Full";
/// A size or a threshold that is not defined.
const UNDEFINED: i64 = -1;

fn start_time(_: &Thread) -> Result<i64> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Ok(now.saturating_sub(uptime()).as_millis() as i64)
}

fn tally(thread: &Thread, collector: Object) -> heap::Tally {
    let name = MANAGER_NAME.get(thread, collector).object();
    let is_young = name.is_some_and(|name| strings::to_rust(thread, name) == YOUNG);
    if is_young { heap::usage().young } else { heap::usage().full }
}

fn collectors(thread: &Thread) -> Result<Object> {
    let extended = Loader::boot().find(thread, ClassName::plain(EXTENDED_COLLECTOR))?;
    let class = extended.map_or_else(|| COLLECTOR.load(thread), Ok)?;
    reflect::array_of(thread, MANAGER_BEAN.load(thread)?, [YOUNG, FULL], |name| {
        call::construct(thread, class, COLLECTOR_NEW, &[strings::new(thread, name)?.into()])
    })
}

fn pools(thread: &Thread) -> Result<Object> {
    let args =
        [strings::new(thread, "Heap")?.into(), true.into(), UNDEFINED.into(), UNDEFINED.into()];
    let pool = POOL.construct(thread, POOL_NEW, &args)?;
    heap::new_object_array(thread, POOL_BEAN.load(thread)?, &[Some(pool)])
}

fn heap_usage(thread: &Thread, used: fn(heap::Usage) -> u64) -> Result<Object> {
    let usage = heap::usage();
    new_usage(thread, used(usage), usage.committed, usage.max)
}

fn record_usage(thread: &Thread) -> Result<Object> {
    let top = memory::allocate_record(0).expect("there is room for nothing");
    let used = u64::from(top.0 - memory::RECORDS.start);
    new_usage(thread, used, used, memory::RECORDS.len() as u64)
}

fn new_usage(thread: &Thread, used: u64, committed: u64, max: u64) -> Result<Object> {
    // Its constructor insists on this order.
    let committed = committed.max(used);
    let sizes = [UNDEFINED, used as i64, committed as i64, max.max(committed) as i64];
    MEMORY_USAGE.construct(thread, MEMORY_USAGE_NEW, &sizes.map(Value::from))
}
