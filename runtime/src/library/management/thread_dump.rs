//! The dump of all threads, in the form of HotSpot's, which analysers read.
//!
//! It runs no Java code and makes no object, so it works in a program that is stuck or out of memory.

use std::fmt::{self, Write};
use std::io;

use super::threads::{Locks, Member, Snapshot, World};
use crate::classes::jdk::lang::thread_name;
use crate::execution::stack::JavaFrame;
use crate::library::java_threads::ObstacleKind;
use crate::library::jdk::threads::{THREAD_DAEMON, THREAD_ID, THREAD_PRIORITY};
use crate::library::prelude::*;
use crate::library::stack_trace;
use crate::threads::{CpuClock, Status};

/// Writes to standard output without `System.out`, whose lock a stuck thread may hold.
pub(crate) fn print(thread: &Thread) {
    let dump = text(thread, Locks::All);
    // The program goes on even if nobody reads its output.
    _ = thread.blocking(|| io::Write::write_all(&mut io::stdout(), dump.as_bytes()));
}

pub(super) fn text(thread: &Thread, locks: Locks) -> String {
    thread.scope(|thread| {
        let mut dump = Dump { thread, out: String::new() };
        World::stop(thread, |world| dump.world(world, locks)).expect("a string grows");
        dump.out
    })
}

struct Dump<'a> {
    thread: &'a Thread,
    out: String,
}

impl Dump<'_> {
    fn world(&mut self, world: &World<'_, '_>, locks: Locks) -> fmt::Result {
        let mut camera = world.camera(stack_trace::max_depth(), locks);
        writeln!(self.out, "Full thread dump oatmill ({}):\n", env!("CARGO_PKG_VERSION"))?;
        for &member in &world.members {
            let snapshot = camera(member);
            self.heading(member, snapshot.status)?;
            self.stack(&snapshot)?;
            if locks == Locks::All {
                self.synchronizers(&snapshot.synchronizers)?;
            }
            writeln!(self.out)?;
        }
        let deadlocks = world.deadlocks(&[ObstacleKind::Entering, ObstacleKind::Parking]);
        for cycle in &deadlocks {
            self.deadlock(&cycle.iter().copied().map(&mut camera).collect::<Vec<_>>())?;
        }
        match deadlocks.len() {
            0 => Ok(()),
            1 => writeln!(self.out, "Found 1 deadlock.\n"),
            count => writeln!(self.out, "Found {count} deadlocks.\n"),
        }
    }

    fn heading(
        &mut self,
        Member { thread: own, object }: Member<'_, '_>,
        status: Status,
    ) -> fmt::Result {
        let Self { thread, out } = self;
        let (name, id) = (thread_name(thread, object), THREAD_ID.get(thread, object).long());
        let daemon = if THREAD_DAEMON.get(thread, object).int() != 0 { " daemon" } else { "" };
        let priority = THREAD_PRIORITY.get(thread, object).int();
        let cpu = own.peer().cpu_time(CpuClock::Total) as f64 / 1e6;
        let (address, system_id) = (std::ptr::from_ref(own).addr(), own.peer().system_id());
        let (activity, state) = match status {
            Status::New => ("runnable", "NEW"),
            Status::Terminated => ("runnable", "TERMINATED"),
            Status::Runnable => ("runnable", "RUNNABLE"),
            Status::Sleeping => ("waiting on condition", "TIMED_WAITING (sleeping)"),
            Status::Waiting => ("in Object.wait()", "WAITING (on object monitor)"),
            Status::TimedWaiting => ("in Object.wait()", "TIMED_WAITING (on object monitor)"),
            Status::Parked => ("waiting on condition", "WAITING (parking)"),
            Status::TimedParked => ("waiting on condition", "TIMED_WAITING (parking)"),
            Status::Blocked => ("waiting for monitor entry", "BLOCKED (on object monitor)"),
        };
        writeln!(
            out,
            "{name:?} #{id}{daemon} prio={priority} cpu={cpu:.2}ms tid={address:#018x} \
             nid={system_id:#x} {activity}\n   java.lang.Thread.State: {state}"
        )
    }

    fn stack(&mut self, snapshot: &Snapshot) -> fmt::Result {
        let locked_at = |out: &mut String, depth| {
            let mut monitors = snapshot.monitors.iter().filter(|monitor| monitor.1 == depth);
            let note = if depth.is_some() { "" } else { " in an unknown frame" };
            monitors
                .try_for_each(|&(lock, _)| writeln!(out, "\t- locked {}{note}", lock_text(lock)))
        };
        for (depth, &frame) in snapshot.frames.iter().enumerate() {
            writeln!(self.out, "\tat {}", frame_text(frame))?;
            if let Some(obstacle) = snapshot.obstacle.filter(|_| depth == 0) {
                let activity = match obstacle.kind {
                    ObstacleKind::Entering => "waiting to lock",
                    ObstacleKind::Waiting => "waiting on",
                    ObstacleKind::Parking => "parking to wait for ",
                };
                writeln!(self.out, "\t- {activity} {}", lock_text(obstacle.lock))?;
            }
            locked_at(&mut self.out, Some(depth))?;
        }
        locked_at(&mut self.out, None)
    }

    fn synchronizers(&mut self, locks: &[Object]) -> fmt::Result {
        writeln!(self.out, "\n   Locked ownable synchronizers:")?;
        if locks.is_empty() {
            writeln!(self.out, "\t- None")?;
        }
        locks.iter().try_for_each(|&lock| writeln!(self.out, "\t- {}", lock_text(lock)))
    }

    fn deadlock(&mut self, cycle: &[Snapshot]) -> fmt::Result {
        let thread = self.thread;
        self.title("Found one Java-level deadlock:")?;
        for Snapshot { object, obstacle, lock_owner, .. } in cycle {
            let Some((obstacle, owner)) = obstacle.zip(*lock_owner) else { continue };
            let [name, owner] = [*object, owner].map(|it| thread_name(thread, it));
            let activity = match obstacle.kind {
                ObstacleKind::Parking => "waiting for ownable synchronizer",
                _ => "waiting to lock monitor",
            };
            let lock = lock_text(obstacle.lock);
            writeln!(self.out, "{name:?}:\n  {activity} {lock},\n  which is held by {owner:?}\n")?;
        }
        self.title("Java stack information for the threads listed above:")?;
        for snapshot in cycle {
            writeln!(self.out, "{:?}:", thread_name(thread, snapshot.object))?;
            self.stack(snapshot)?;
        }
        writeln!(self.out)
    }

    fn title(&mut self, title: &str) -> fmt::Result {
        writeln!(self.out, "{title}\n{}", "=".repeat(title.len() - 1))
    }
}

fn lock_text(lock: Object) -> String {
    let mirrored = lock.with_raw(super::mirrored_class);
    let subject = mirrored.map(|class| format!(" for {}", class.java_name())).unwrap_or_default();
    format!("<{:#018x}> (a {}{subject})", lock.address().bits(), lock.class().java_name())
}

fn frame_text(frame: JavaFrame) -> String {
    let (class, declared) = (frame.method.class(), frame.method.declared());
    let module = super::module_text(class).map(|module| module + "/").unwrap_or_default();
    let place = match (declared.class().source_file(), stack_trace::line(frame)) {
        _ if !declared.has_code() => "Native Method".into(),
        (None, _) => "Unknown Source".into(),
        (Some(file), ..0) => file.to_string(),
        (Some(file), line) => format!("{file}:{line}"),
    };
    format!("{}.{}({module}{place})", class.java_name(), declared.name())
}
