//! The thread on which listeners hear of collections and thresholds. The first of them starts it.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver};
use std::time::SystemTime;

use super::memory::{Collection, Manager, Notice, Pool, Threshold, history};
use crate::classes::strings;
use crate::ground::config::uptime;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::jdk::management::*;
use crate::library::prelude::*;
use crate::memory::heap::Cause;
use crate::threads;
use crate::threads::Blocked;

state! {
    starting: Mutex<()> = Mutex::new(()),
}

const THREAD_NAME: &str = "Notification Thread";

/// Returns once the thread is among those that Java code can see.
pub(crate) fn start(thread: &Thread) -> Result<()> {
    let started = thread.blocking(|| {
        let _starting = LIBRARY.management.notifications.starting.lock().unwrap();
        if history().notices.is_none() {
            let ((notices, inbox), (attached, is_attached)) = (mpsc::channel(), mpsc::channel());
            threads::spawn(THREAD_NAME, None, move || {
                // SAFETY: nothing else has the thread.
                let Some(own) = attach() else { return unsafe { Thread::detach() } };
                _ = attached.send(());
                serve(own, &inbox);
            })
            .ok()?;
            is_attached.recv().ok()?;
            history().notices = Some(notices);
        }
        Some(())
    });
    let message = "unable to create the thread for notifications";
    started.ok_or_else(|| Exception::OUT_OF_MEMORY.throw(thread, message))
}

fn attach() -> Option<Blocked<'static>> {
    let thread = Thread::attach_bare();
    thread
        .running(|thread| {
            let group = LIBRARY.system_group.get().and_then(|group| group.get(thread));
            thread.adopt(Some(THREAD_NAME), group, true).is_ok()
        })
        .then_some(thread)
}

fn serve(thread: Blocked<'_>, inbox: &Receiver<Notice>) {
    for notice in inbox {
        // The JDK has printed what a listener threw, and the next notice is still wanted.
        let deliver = |thread: &Thread| {
            deliver(thread, notice).map(drop).map_err(|thrown| _ = thread.catch(thrown))
        };
        _ = thread.running(|thread| thread.scope(deliver));
    }
}

fn deliver(thread: &Thread, notice: Notice) -> Result<Value<'_>> {
    match notice {
        Notice::Exceeded(pool, threshold, usage) => {
            let args =
                [sensor(thread, pool, threshold)?, 1.into(), usage.object(thread, None)?.into()];
            SENSOR_TRIGGER.call(thread, &args)
        }
        Notice::Cleared(pool, threshold) => {
            SENSOR_CLEAR.call(thread, &[sensor(thread, pool, threshold)?])
        }
        Notice::Collected(collector, collection) => announce(thread, collector, &collection),
    }
}

fn sensor(thread: &Thread, pool: Pool, threshold: Threshold) -> Result<Value<'_>> {
    let field = match threshold {
        Threshold::Usage => &USAGE_SENSOR,
        Threshold::Collection => &COLLECTION_SENSOR,
    };
    Ok(field.get(thread, pool.bean(thread)?))
}

/// Listeners look for HotSpot's words.
fn announce<'t>(
    thread: &'t Thread,
    collector: Manager,
    collection: &Collection,
) -> Result<Value<'t>> {
    let action = if collector == Manager::Full { "end of major GC" } else { "end of minor GC" };
    let cause = match collection.cause {
        Cause::Allocation => "Allocation Failure",
        Cause::Metadata => "Metadata GC Threshold",
        Cause::NoMetadataRoom => "Metadata GC Clear Soft References",
        Cause::Request => "System.gc()",
        Cause::Inspection => "Heap Inspection Initiated GC",
    };
    let ended = SystemTime::now() - (uptime() - collection.end);
    let time = ended.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as i64;
    let bean = collector.bean(thread)?.into();
    let builder = GC_INFO_BUILDER.call(thread, &[bean])?.object().expect("it is made on demand");
    let text = |text| strings::new(thread, text).map(Value::from);
    let info = collection.object(thread, builder)?.into();
    let args = [bean, time.into(), text(collector.name())?, text(action)?, text(cause)?, info];
    SEND_GC_NOTIFICATION.call(thread, &args)
}
