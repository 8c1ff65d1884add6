//! The management API's view of threads.

use rustc_hash::FxHashMap;

use super::{Native, natives};
use crate::jdk::lang::THREAD;
use crate::jdk::management::{THREAD_INFO, THREAD_INFO_NEW};
use crate::jdk::threads::{Status, THREAD_ID, THREAD_STATUS, is_listed};
use crate::prelude::*;
use crate::stack::JavaFrame;
use crate::threads::{CENSUS, CpuClock};
use crate::{heap, trace};

pub(super) const NATIVES: &[Native] = natives! {
    "sun/management/ThreadImpl" {
        "dumpThreads0" => dump,
        "findMonitorDeadlockedThreads0" => deadlocked,
        "getThreadInfo1" => |thread: &Thread, ids: Object, depth: i32, out: Object| {
            let infos = infos(thread, Some(ids), depth)?;
            (0..).zip(infos).for_each(|(index, info)| out.set_element(index, info));
            Ok(())
        },
        "getThreadTotalCpuTime0" => |thread: &Thread, id| Ok(cpu_time(thread, id, CpuClock::Total)),
        "getThreadTotalCpuTime1" => |thread: &Thread, ids, out| fill_times(thread, ids, out, CpuClock::Total),
        "getThreadUserCpuTime0" => |thread: &Thread, id| Ok(cpu_time(thread, id, CpuClock::User)),
        "getThreadUserCpuTime1" => |thread: &Thread, ids, out| fill_times(thread, ids, out, CpuClock::User),
        "getThreads" => super::threads::all_threads,
        "resetPeakThreadCount0" => |_: &Thread| {
            let mut census = CENSUS.lock().unwrap();
            census.peak = census.live;
            Ok(())
        },
        // Linux counts in any case, and the JDK keeps the switch.
        "setThreadCpuTimeEnabled0" => |_: &Thread| Ok(()),
    }
};

/// The id that stands for the calling thread.
const CURRENT: i64 = 0;
/// A time that is not measured.
const UNKNOWN: i64 = -1;

/// A thread at one instant.
struct Snapshot {
    object: Object,
    status: i32,
    lock: Option<Object>,
    lock_owner: Option<Object>,
    times_blocked: i64,
    times_waited: i64,
    frames: Vec<JavaFrame>,
}

fn id_of(thread: &Thread, object: Object) -> i64 {
    THREAD_ID.get(thread, object).long()
}

/// Those of `all` that have these ids, or every one that is listed.
fn select<'a>(thread: &Thread, all: &[&'a Thread], ids: Option<Object>) -> Vec<Option<&'a Thread>> {
    let known = all.iter().filter_map(|&other| {
        let object = other.java_thread(thread).filter(|&object| is_listed(thread, object))?;
        Some((id_of(thread, object), other))
    });
    let Some(ids) = ids else { return known.map(|(_, other)| Some(other)).collect() };
    let by_id: FxHashMap<_, _> = known.collect();
    ids.to_vec::<i64>().iter().map(|id| by_id.get(id).copied()).collect()
}

fn snapshots(thread: &Thread, ids: Option<Object>, depth: usize) -> Vec<Option<Snapshot>> {
    thread.stop_the_world(|all| {
        let by_number: FxHashMap<_, _> = all.iter().map(|other| (other.number, other)).collect();
        let snapshot = |other: &Thread| {
            let object = other.java_thread(thread)?;
            let obstacle = other.obstacle(thread, object);
            let owner = obstacle.as_ref().and_then(|obstacle| by_number.get(&obstacle.owner?));
            Some(Snapshot {
                object,
                status: THREAD_STATUS.get(thread, object).int(),
                lock: obstacle.map(|obstacle| obstacle.lock),
                lock_owner: owner.and_then(|owner| owner.java_thread(thread)),
                times_blocked: other.statistics.blocked.count(),
                times_waited: other.statistics.waited.count(),
                frames: other.visible_frames().into_iter().take(depth).collect(),
            })
        };
        select(thread, all, ids).into_iter().map(|other| snapshot(other?)).collect()
    })
}

/// A negative depth asks for whole stacks.
fn infos(thread: &Thread, ids: Option<Object>, depth: i32) -> Result<Vec<Option<Object>>> {
    let info = |snapshot: Snapshot| {
        let args = [
            snapshot.object.into(),
            snapshot.status.into(),
            snapshot.lock.into(),
            snapshot.lock_owner.into(),
            snapshot.times_blocked.into(),
            UNKNOWN.into(),
            snapshot.times_waited.into(),
            UNKNOWN.into(),
            trace::elements(thread, &snapshot.frames)?.into(),
        ];
        THREAD_INFO.construct(thread, THREAD_INFO_NEW, &args)
    };
    let snapshots = snapshots(thread, ids, depth.try_into().unwrap_or(usize::MAX));
    snapshots.into_iter().map(|snapshot| snapshot.map(info).transpose()).collect()
}

/// The JDK refuses to ask for held locks, which we do not claim to support.
fn dump(thread: &Thread, ids: Option<Object>, _: bool, _: bool, depth: i32) -> Result<Object> {
    heap::new_object_array(thread, THREAD_INFO.load(thread)?, &infos(thread, ids, depth)?)
}

/// The threads that are on a cycle of monitors, or null if there are none.
fn deadlocked(thread: &Thread) -> Result<Option<Object>> {
    let snapshots = snapshots(thread, None, 0).into_iter().flatten();
    let mut owners: FxHashMap<_, _> = snapshots
        .filter(|snapshot| snapshot.status == Status::Blocked as i32)
        .filter_map(|snapshot| Some((id_of(thread, snapshot.object), snapshot.lock_owner?)))
        .collect();
    let mut found = Vec::new();
    for first in owners.keys().copied().collect::<Vec<_>>() {
        // Each link is followed once, so a path ends where it meets itself or an earlier one.
        let (mut path, mut id) = (Vec::new(), first);
        while let Some(owner) = owners.remove(&id) {
            path.push((id, owner));
            id = id_of(thread, owner);
        }
        let cycle = path.into_iter().skip_while(|&(waiter, _)| waiter != id);
        // A thread that has only just got its monitor looks like a cycle of one.
        let cycle: Vec<_> = cycle.map(|(_, owner)| Some(owner)).collect();
        found.extend(cycle.iter().filter(|_| cycle.len() > 1));
    }
    let array = || heap::new_object_array(thread, THREAD.load(thread)?, &found);
    (!found.is_empty()).then(array).transpose()
}

fn cpu_time(thread: &Thread, id: i64, clock: CpuClock) -> i64 {
    if id == CURRENT {
        return thread.statistics.cpu_time(clock);
    }
    thread.stop_the_world(|all| {
        let is_meant = |other: &&&Thread| {
            other.java_thread(thread).is_some_and(|object| id_of(thread, object) == id)
        };
        all.iter().find(is_meant).map_or(UNKNOWN, |other| other.statistics.cpu_time(clock))
    })
}

fn fill_times(thread: &Thread, ids: Object, out: Object, clock: CpuClock) -> Result<()> {
    let time =
        |other: Option<&Thread>| other.map_or(UNKNOWN, |other| other.statistics.cpu_time(clock));
    let times: Vec<_> =
        thread.stop_the_world(|all| select(thread, all, Some(ids)).into_iter().map(time).collect());
    out.write(&times);
    Ok(())
}
