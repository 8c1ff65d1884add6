//! The management API's view of memory.

use super::table::Unused;
use super::{Native, natives};
use crate::classes::strings;
use crate::ground::config::config;
use crate::library::jdk::management::{MANAGER_BEAN, POOL_BEAN};
use crate::library::management::memory::{Manager, Pool, Threshold, Usage, history, measure};
use crate::library::management::notifications;
use crate::library::prelude::*;
use crate::library::reflect;
use crate::memory::heap;

pub(super) const NATIVES: &[Native] = natives! {
    "com/sun/management/internal/GarbageCollectorExtImpl" {
        "setNotificationEnabled" => set_notification_enabled,
    }
    "com/sun/management/internal/GcInfoBuilder" {
        "fillGcAttributeInfo" => describe_own_attribute,
        "getLastGcInfo0" => |thread: &'t Thread, builder: Object, collector: Object| {
            let last = history().collector(Manager::of_bean(thread, collector)).last;
            last.map(|last| last.object(thread, builder)).transpose()
        },
        "getNumGcExtAttributes" => |_: &Thread| Ok(1),
    }
    "sun/management/GarbageCollectorImpl" {
        "getCollectionCount" => |thread: &Thread, bean| {
            Ok(history().collector(Manager::of_bean(thread, bean)).count().cast_signed())
        },
        "getCollectionTime" => |thread: &Thread, bean| {
            Ok(history().collector(Manager::of_bean(thread, bean)).time.as_millis() as i64)
        },
    }
    "sun/management/MemoryImpl" {
        "getMemoryManagers0" => Manager::make_beans,
        "getMemoryPools0" => Pool::make_beans,
        "getMemoryUsage0" => total_usage,
        "setVerboseGC" => |_: &Thread, _: Unused, is_on: bool| {
            heap::set_verbose(is_on);
            Ok(())
        },
    }
    "sun/management/MemoryManagerImpl" {
        "getMemoryPools0" => |thread: &'t Thread, bean| {
            let pools = Manager::of_bean(thread, bean).pools();
            reflect::array_of(thread, POOL_BEAN.load(thread)?, pools, |thread, pool| pool.bean(thread))
        },
    }
    "sun/management/MemoryPoolImpl" {
        "getCollectionUsage0" => collection_usage,
        "getMemoryManagers0" => managers_of_pool,
        "getPeakUsage0" => peak_usage,
        "getUsage0" => |thread: &'t Thread, bean| {
            measure()[Pool::of_bean(thread, bean) as usize].object(thread, None)
        },
        "resetPeakUsage0" => |thread: &Thread, bean| {
            *history().peak(Pool::of_bean(thread, bean)) = None;
            measure();
            Ok(())
        },
        "setCollectionThreshold0" => |thread: &Thread, bean, _: i64, bytes| {
            set_threshold(thread, bean, Threshold::Collection, bytes)
        },
        "setPoolCollectionSensor" => |thread: &Thread| notifications::start(thread),
        "setPoolUsageSensor" => |thread: &Thread| notifications::start(thread),
        "setUsageThreshold0" => |thread: &Thread, bean, _: i64, bytes| {
            set_threshold(thread, bean, Threshold::Usage, bytes)
        },
    }
};

fn set_notification_enabled(thread: &Thread, _: Unused, bean: Object, is_on: bool) -> Result<()> {
    notifications::start(thread)?;
    history().collector(Manager::of_bean(thread, bean)).has_listeners = is_on;
    Ok(())
}

fn describe_own_attribute(
    thread: &Thread,
    _builder: Unused,
    _collector: Unused,
    _count: i32,
    names: Object,
    types: Object,
    descriptions: Object,
) -> Result<()> {
    names.set_element(0, Some(strings::new(thread, "GcThreadCount")?));
    types.write(&[u16::from(b'I')]);
    descriptions.set_element(0, Some(strings::new(thread, "Number of GC threads")?));
    Ok(())
}

fn total_usage(thread: &Thread, _: Unused, is_heap: bool) -> Result<Object<'_>> {
    let usages = measure();
    let pools = || Pool::ALL.iter().zip(&usages).filter(|(pool, _)| pool.is_heap() == is_heap);
    let sum = |size: fn(&Usage) -> u64| pools().map(|(_, usage)| size(usage)).sum();
    // The old space may take the whole heap, and the nursery has no limit of its own.
    let max = Some(sum(|usage| usage.max.unwrap_or(0)));
    let total =
        Usage { used: sum(|usage| usage.used), committed: sum(|usage| usage.committed), max };
    total.object(thread, is_heap.then(|| config().flags.initial_heap_size.get()))
}

fn managers_of_pool<'t>(thread: &'t Thread, bean: Object) -> Result<Object<'t>> {
    let pool = Pool::of_bean(thread, bean);
    let managers = Manager::ALL.into_iter().filter(|manager| manager.pools().contains(&pool));
    reflect::array_of(thread, MANAGER_BEAN.load(thread)?, managers, |thread, it| it.bean(thread))
}

fn peak_usage<'t>(thread: &'t Thread, bean: Object) -> Result<Object<'t>> {
    let pool = Pool::of_bean(thread, bean);
    let now = measure()[pool as usize];
    let peak = history().peak(pool).unwrap_or(now);
    peak.object(thread, None)
}

/// It is null for a pool that is never collected, and empty before the first collection.
fn collection_usage<'t>(thread: &'t Thread, bean: Object) -> Result<Option<Object<'t>>> {
    let pool = Pool::of_bean(thread, bean);
    let empty = Usage { used: 0, committed: 0, ..measure()[pool as usize] };
    let usage = history().after_collection(pool).unwrap_or(empty);
    pool.is_heap().then(|| usage.object(thread, None)).transpose()
}

/// The JDK has refused a negative size.
fn set_threshold(thread: &Thread, bean: Object, threshold: Threshold, bytes: i64) -> Result<()> {
    history().set_threshold(Pool::of_bean(thread, bean), threshold, bytes.cast_unsigned());
    measure();
    Ok(())
}
