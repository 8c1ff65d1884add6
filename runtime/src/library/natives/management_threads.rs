//! The management API's view of threads.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::{Native, natives};
use crate::classes::instances;
use crate::classes::jdk::continuations::VIRTUAL_THREAD;
use crate::classes::jdk::lang::{OBJECT, THREAD, THREAD_NAME};
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::java_threads::ObstacleKind;
use crate::library::jdk::management::{THREAD_INFO, THREAD_INFO_NEW, snapshot, state_flags};
use crate::library::jdk::threads::{GET_STATE, ORDINAL, is_listed};
use crate::library::management::threads::{Locks, Member, Snapshot, World};
use crate::library::prelude::*;
use crate::library::{reflect, stack_trace};
use crate::threads;
use crate::threads::{CpuClock, census, monitors_contention};

pub(super) const NATIVES: &[Native] = natives! {
    "jdk/internal/vm/ThreadSnapshot" {
        "create" => snapshot_object,
    }
    "sun/management/ThreadImpl" {
        "dumpThreads0" => dump,
        "findDeadlockedThreads0" => |thread: &'t Thread| {
            deadlocked(thread, &[ObstacleKind::Entering, ObstacleKind::Parking])
        },
        "findMonitorDeadlockedThreads0" => |thread: &'t Thread| {
            deadlocked(thread, &[ObstacleKind::Entering])
        },
        "getThreadAllocatedMemory0" => |thread: &Thread, id| measure_one(thread, id, |it| it.allocated_bytes()),
        "getThreadAllocatedMemory1" => |thread: &Thread, ids, out| measure(thread, ids, out, |it| it.allocated_bytes()),
        "getThreadInfo1" => |thread: &Thread, ids: Object, depth: i32, out: Object| {
            let infos = dump(thread, Some(ids), false, false, depth)?.elements(thread);
            (0..).zip(infos).for_each(|(index, info)| out.set_element(index, info));
            Ok(())
        },
        "getThreadTotalCpuTime0" => |thread: &Thread, id| measure_one(thread, id, total_time),
        "getThreadTotalCpuTime1" => |thread: &Thread, ids, out| measure(thread, ids, out, total_time),
        "getThreadUserCpuTime0" => |thread: &Thread, id| measure_one(thread, id, user_time),
        "getThreadUserCpuTime1" => |thread: &Thread, ids, out| measure(thread, ids, out, user_time),
        "getThreads" => super::threads::all_threads,
        "getTotalThreadAllocatedMemory" => |thread: &Thread| {
            Ok(thread.stop_the_world(|all| threads::total_allocated_bytes(all)))
        },
        // The JDK asks only for all threads.
        "resetContentionTimes0" => |thread: &Thread| {
            thread.stop_the_world(|all| all.iter().for_each(|it| it.statistics.reset_times()));
            Ok(())
        },
        "resetPeakThreadCount0" => |_: &Thread| {
            let mut census = census();
            census.peak = census.live;
            Ok(())
        },
        "setThreadAllocatedMemoryEnabled0" => |_: &Thread, is_on| {
            set(&state().shows_allocation, is_on)
        },
        "setThreadContentionMonitoringEnabled0" => |_: &Thread, is_on| set(monitors_contention(), is_on),
        "setThreadCpuTimeEnabled0" => |_: &Thread, is_on| set(&state().shows_cpu_time, is_on),
    }
    "sun/management/VMManagementImpl" {
        "getDaemonThreadCount" => |_: &Thread| Ok(census().daemons),
        "getLiveThreadCount" => |_: &Thread| Ok(census().live),
        "getPeakThreadCount" => |_: &Thread| Ok(census().peak),
        "getTotalThreadCount" => |_: &Thread| Ok(census().started),
        "isThreadAllocatedMemoryEnabled" => |_: &Thread| Ok(state().shows_allocation.load(Relaxed)),
        "isThreadContentionMonitoringEnabled" => |_: &Thread| Ok(monitors_contention().load(Relaxed)),
        "isThreadCpuTimeEnabled" => |_: &Thread| Ok(state().shows_cpu_time.load(Relaxed)),
    }
};

/// The id that stands for the calling thread.
const CURRENT: i64 = 0;
/// A figure that is not measured, or is of no live thread.
const UNKNOWN: i64 = -1;
const UNKNOWN_DEPTH: i32 = -1;

// Both are counted in any case, and the JDK withholds them while these are off.

state! {
    shows_allocation: AtomicBool = AtomicBool::new(true),
    shows_cpu_time: AtomicBool = AtomicBool::new(true),
}

fn state() -> &'static State {
    &LIBRARY.natives.management_threads
}

fn set(switch: &AtomicBool, is_on: bool) -> Result<()> {
    switch.store(is_on, Relaxed);
    Ok(())
}

fn total_time(thread: &Thread) -> i64 {
    thread.peer().cpu_time(CpuClock::Total)
}

fn user_time(thread: &Thread) -> i64 {
    thread.peer().cpu_time(CpuClock::User)
}

fn figures(thread: &Thread, ids: &[i64], figure: fn(&Thread) -> i64) -> Vec<i64> {
    let of =
        |member: Option<Member<'_, '_>>| member.map_or(UNKNOWN, |member| figure(member.thread));
    World::stop(thread, |world| world.with_ids(ids).into_iter().map(of).collect())
}

fn measure_one(thread: &Thread, id: i64, figure: fn(&Thread) -> i64) -> Result<i64> {
    Ok(if id == CURRENT { figure(thread) } else { figures(thread, &[id], figure)[0] })
}

fn measure(thread: &Thread, ids: Object, out: Object, figure: fn(&Thread) -> i64) -> Result<()> {
    out.write(&figures(thread, &ids.to_vec(), figure));
    Ok(())
}

/// Without ids it takes all threads, and with a negative depth whole stacks.
fn dump<'t>(
    thread: &'t Thread,
    ids: Option<Object>,
    with_monitors: bool,
    with_synchronizers: bool,
    depth: i32,
) -> Result<Object<'t>> {
    let ids = ids.map(Object::to_vec::<i64>);
    // One of the JDK's ways here does not check them.
    if let Some(id) = ids.iter().flatten().find(|&&id| id <= 0) {
        let message = format_args!("Invalid thread ID parameter: {id}");
        return Err(Exception::ILLEGAL_ARGUMENT.throw(thread, message));
    }
    let locks = if with_monitors || with_synchronizers { Locks::All } else { Locks::None };
    let snapshots: Vec<_> = World::stop(thread, |world| {
        let members =
            ids.map_or_else(|| world.listed().map(Some).collect(), |ids| world.with_ids(&ids));
        let mut camera = world.camera(depth.try_into().unwrap_or(usize::MAX), locks);
        members.into_iter().map(|member| member.map(&mut camera)).collect()
    });
    reflect::sparse_array_of(thread, THREAD_INFO.load(thread)?, snapshots, |thread, snapshot| {
        let Some(mut snapshot) = snapshot else { return Ok(None) };
        snapshot.monitors.retain(|_| with_monitors);
        snapshot.synchronizers.retain(|_| with_synchronizers);
        thread_info(thread, snapshot).map(Some)
    })
}

fn thread_info<'t>(thread: &'t Thread, snapshot: Snapshot) -> Result<Object<'t>> {
    let flag = |is_set, flag| if is_set { flag } else { 0 };
    let state = snapshot.status as i32
        | flag(snapshot.is_suspended, state_flags::SUSPENDED)
        | flag(snapshot.is_in_native, state_flags::IN_NATIVE);
    let millis = |time: Option<Duration>| time.map_or(UNKNOWN, |time| time.as_millis() as i64);
    let objects = |objects: Vec<_>| {
        instances::new_object_array(
            thread,
            OBJECT.load(thread)?,
            &Vec::from_iter(objects.into_iter().map(Some)),
        )
    };
    let (monitors, depths): (_, Vec<_>) = (snapshot.monitors.into_iter())
        .map(|(monitor, depth)| (monitor, depth.map_or(UNKNOWN_DEPTH, |depth| depth as i32)))
        .unzip();
    let args = [
        snapshot.object.into(),
        state.into(),
        snapshot.obstacle.map(|obstacle| obstacle.lock).into(),
        snapshot.lock_owner.into(),
        snapshot.blocked.0.into(),
        millis(snapshot.blocked.1).into(),
        snapshot.waited.0.into(),
        millis(snapshot.waited.1).into(),
        stack_trace::elements(thread, &snapshot.frames)?.into(),
        objects(monitors)?.into(),
        instances::new_primitive_array(thread, Storage::Int, &depths)?.into(),
        objects(snapshot.synchronizers)?.into(),
    ];
    THREAD_INFO.construct(thread, THREAD_INFO_NEW, &args)
}

/// Null if there are none. The API leaves out cycles that have a virtual thread.
fn deadlocked<'t>(thread: &'t Thread, kinds: &[ObstacleKind]) -> Result<Option<Object<'t>>> {
    let found: Vec<_> = World::stop(thread, |world| {
        let cycles = world.deadlocks(kinds).into_iter();
        let cycles = cycles.filter(|cycle| cycle.iter().all(|it| is_listed(thread, it.object)));
        cycles.flatten().map(|member| Some(member.object)).collect()
    });
    let array = || instances::new_object_array(thread, THREAD.load(thread)?, &found);
    (!found.is_empty()).then(array).transpose()
}

/// What `dumpThreads` prints from JDK 25 on. It is null for a thread that is not alive.
fn snapshot_object<'t>(thread: &'t Thread, target: Object<'t>) -> Result<Option<Object<'t>>> {
    let taken = World::stop(thread, |world| {
        let member = world.members.iter().copied().find(|member| member.object.is(target));
        member
            .map(world.camera(usize::MAX, Locks::OfFrames))
            .or_else(|| world.virtual_snapshot(target))
    });
    let Some(Snapshot { mut status, frames, monitors, obstacle, .. }) = taken else {
        return Ok(None);
    };
    if VIRTUAL_THREAD.has_instance(target) {
        let state = GET_STATE.call_virtual(thread, &[target.into()])?.object();
        let ordinal = ORDINAL.get(thread, state.expect("a thread has a state")).int();
        let Some(&Some(alive)) = snapshot::STATUSES.get(ordinal as usize) else { return Ok(None) };
        status = alive;
    }
    let class = snapshot::LOCK.initialize(thread)?;
    let placed = monitors.into_iter().filter_map(|(monitor, depth)| Some((monitor, depth?)));
    let locks = reflect::array_of(thread, class, placed, |thread, (monitor, depth)| {
        let lock = instances::new_object(thread, class)?;
        snapshot::LOCK_OBJECT.set(lock, monitor);
        snapshot::LOCK_DEPTH.set(lock, depth as i32);
        Ok(lock)
    })?;
    let object = instances::new_object(thread, snapshot::CLASS.initialize(thread)?)?;
    snapshot::NAME.set(object, THREAD_NAME.get(thread, target));
    snapshot::STATUS.set(object, status as i32);
    snapshot::STACK.set(object, stack_trace::elements(thread, &frames)?);
    snapshot::LOCKS.set(object, locks);
    if let Some(obstacle) = obstacle {
        let ordinal = snapshot::BLOCKER_TYPES.iter().take_while(|&&it| it != obstacle.kind).count();
        snapshot::BLOCKER_TYPE.set(object, ordinal as i32);
        snapshot::BLOCKER.set(object, obstacle.lock);
    }
    Ok(Some(object))
}
