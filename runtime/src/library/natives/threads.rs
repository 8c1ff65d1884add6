//! Threads, monitors, parking and signals.

use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;

use super::table::Unused;
use super::{Native, natives};
use crate::classes::jdk::lang::THREAD;
use crate::classes::{instances, strings};
use crate::execution::continuation;
use crate::library::jdk::threads::{THREAD_ID, THREAD_NUMBER, THREAD_STILLBORN, is_listed};
use crate::library::prelude::*;
use crate::library::{java_threads, stack_trace};
use crate::threads::signals;
use crate::{memory, threads};

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/Object" {
        "hashCode" => |thread: &Thread, object: Object| Ok(threads::identity_hash(thread, object)),
        "notify" => |thread: &Thread, object: Object| threads::notify(thread, object, 1),
        "notifyAll" => |thread: &Thread, object: Object| threads::notify(thread, object, usize::MAX),
        "wait" => wait,
        "wait0" => wait,
    }
    "java/lang/System" {
        "identityHashCode" => |thread: &Thread, object: Option<Object>| {
            Ok(object.map_or(0, |object| threads::identity_hash(thread, object)))
        },
    }
    "java/lang/Thread" {
        // Only Windows has such an event.
        "clearInterruptEvent" => |_: &Thread| Ok(()),
        "currentCarrierThread" => |thread: &'t Thread| Ok(thread.java_thread(thread)),
        "currentThread" => |thread: &'t Thread| Ok(thread.current().get(thread)),
        "dumpThreads" => dump_threads,
        "getNextThreadIdOffset" => make_id_counter,
        "getStackTrace0" => stack_trace,
        "getThreads" => all_threads,
        "holdsLock" => |thread: &Thread, object: Object| Ok(threads::holds_lock(thread, object)),
        "interrupt0" => interrupt,
        "isAlive" => |thread: &Thread, target: Object| Ok(is_alive(thread, target)),
        "registerNatives" => |_: &Thread| Ok(()),
        "resume0" => |thread: &Thread, target| set_suspended(thread, target, false),
        "setNativeName" => set_native_name,
        // `java` too leaves scheduling to Linux.
        "setPriority0" => |_: &Thread| Ok(()),
        "sleep" => |thread: &Thread, millis| sleep(thread, timeout(thread, millis)?),
        "sleep0" => sleep_nanos,
        "sleepNanos0" => sleep_nanos,
        "start0" => java_threads::start_or_defer,
        "stop0" => stop,
        "suspend0" => |thread: &Thread, target| set_suspended(thread, target, true),
        "yield" => give_way,
        "yield0" => give_way,
    }
    "jdk/internal/misc/Signal" {
        "findSignal0" => |thread: &Thread, name: Object| {
            Ok(signals::find(&strings::to_rust(thread, name)).unwrap_or(-1))
        },
        "handle0" => |_: &Thread, signal: i32, handler: i64| Ok(signals::handle(signal, handler)),
        "raise0" => |_: &Thread, signal: i32| {
            signals::raise(signal);
            Ok(())
        },
    }
    "jdk/internal/misc/Unsafe" {
        "park" => park,
        "unpark" => unpark,
    }
};

/// The address of the next thread's id. The JDK asks once, when `main` makes the second thread. It
/// lies among the records, so that a boot image has it.
fn make_id_counter(thread: &Thread) -> Result<i64> {
    let main = thread.java_thread(thread).expect("`main` has its object");
    let counter = memory::allocate_vital_record(size_of::<i64>() as u32);
    // SAFETY: the record is new, and has that size.
    unsafe { counter.address().write(0, THREAD_ID.get(thread, main).long() + 1) };
    Ok(counter.bits().into())
}

fn timeout(thread: &Thread, millis: i64) -> Result<Duration> {
    u64::try_from(millis)
        .map(Duration::from_millis)
        .map_err(|_| Exception::ILLEGAL_ARGUMENT.throw(thread, "timeout value is negative"))
}

fn wait(thread: &Thread, object: Object, millis: i64) -> Result<()> {
    let timeout = timeout(thread, millis)?;
    continuation::wait(thread, object, millis)?;
    let outcome = threads::wait(thread, object, (!timeout.is_zero()).then_some(timeout));
    thread.obey().and(outcome)
}

fn sleep(thread: &Thread, duration: Duration) -> Result<()> {
    if duration.is_zero() {
        give_way(thread)?;
    }
    let outcome = threads::sleep(thread, duration);
    thread.obey().and(outcome)
}

/// The JDK has refused a negative time.
fn sleep_nanos(thread: &Thread, nanos: i64) -> Result<()> {
    sleep(thread, Duration::from_nanos(nanos.cast_unsigned()))
}

fn give_way(thread: &Thread) -> Result<()> {
    thread.blocking(std::thread::yield_now);
    thread.obey()
}

fn interrupt(thread: &Thread, target: Object) -> Result<()> {
    java_threads::interrupt(thread, target);
    Ok(())
}

/// The time is in milliseconds since the epoch, or else in nanoseconds from now with zero for ever.
fn park(thread: &Thread, _: Unused, is_absolute: bool, time: i64) -> Result<()> {
    let amount = u64::try_from(time).unwrap_or(0);
    let timeout = if is_absolute {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Some(Duration::from_millis(amount).saturating_sub(now))
    } else {
        (time != 0).then(|| Duration::from_nanos(amount))
    };
    threads::park(thread, timeout);
    thread.obey()
}

fn unpark(thread: &Thread, _: Unused, target: Option<Object>) -> Result<()> {
    if let Some(target) = target {
        java_threads::unpark(thread, target);
    }
    Ok(())
}

pub(super) fn all_threads(thread: &Thread) -> Result<Object<'_>> {
    let objects: Vec<_> = thread.stop_the_world(|all| {
        let objects = all.iter().filter_map(|other| other.java_thread(thread));
        objects.filter(|&object| is_listed(thread, object)).map(Some).collect()
    });
    instances::new_object_array(thread, THREAD.load(thread)?, &objects)
}

fn dump_threads<'t>(thread: &'t Thread, targets: Object) -> Result<Object<'t>> {
    let traces = stack_traces(thread, targets.elements(thread))?;
    instances::new_object_array(thread, stack_trace::elements(thread, &[])?.class(), &traces)
}

fn stack_trace<'t>(thread: &'t Thread, target: Object) -> Result<Option<Object<'t>>> {
    Ok(stack_traces(thread, vec![Some(target)])?[0])
}

/// A stack trace for each thread, or null for one that is not alive.
fn stack_traces<'t>(
    thread: &'t Thread,
    targets: Vec<Option<Object>>,
) -> Result<Vec<Option<Object<'t>>>> {
    let stacks: Vec<_> = thread.stop_the_world(|all| {
        let by_number: FxHashMap<_, _> = all.iter().map(|other| (other.number, other)).collect();
        let stack = |target: Option<Object>| {
            let target = target?;
            let stack = java_threads::virtual_stack(thread, all, target).or_else(|| {
                let number = THREAD_NUMBER.get(thread, target).long() as u32;
                Some(CallStack::Carrier(by_number.get(&number)?))
            });
            Some(stack_trace::keep_loaded(thread, stack?.visible_frames()))
        };
        targets.into_iter().map(stack).collect()
    });
    let describe =
        |stack: Option<Vec<_>>| stack.map(|frames| stack_trace::elements(thread, &frames));
    stacks.into_iter().map(|stack| describe(stack).transpose()).collect()
}

fn is_alive(thread: &Thread, target: Object) -> bool {
    THREAD_NUMBER.get_volatile(thread, target).long() != 0
}

fn is_current(thread: &Thread, target: Object) -> bool {
    thread.java_thread(thread).is_some_and(|current| current.is(target))
}

/// As on `java`, the system learns only of a name that a thread gives itself, if it is not C's.
fn set_native_name(thread: &Thread, target: Object, name: Object) -> Result<()> {
    if is_current(thread, target) && !thread.is_foreign.get() {
        threads::set_name(&strings::to_rust(thread, name));
    }
    Ok(())
}

fn stop(thread: &Thread, target: Object, exception: Object) -> Result<()> {
    if is_current(thread, target) {
        return Err(thread.throw(exception));
    }
    if order(thread, target, |target| target.order_stop(exception)).is_none() {
        THREAD_STILLBORN.iter().for_each(|field| field.set(target, true));
    }
    Ok(())
}

fn set_suspended(thread: &Thread, target: Object, is_suspended: bool) -> Result<()> {
    order(thread, target, |target| target.order_suspension(is_suspended));
    thread.obey()
}

/// Gives a thread an order, if it is alive.
fn order(thread: &Thread, target: Object, give: impl FnOnce(&Thread)) -> Option<()> {
    thread.stop_the_world(|all| {
        let number = THREAD_NUMBER.get(thread, target).long();
        all.iter().copied().find(|other| i64::from(other.number) == number).map(give)
    })
}
