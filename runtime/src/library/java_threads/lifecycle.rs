//! A thread's start and end, and its tie to a `java.lang.Thread`.

use crate::classes::jdk::lang::{THREAD, thread_name};
use crate::classes::{instances, strings};
use crate::execution::{code, method_trace};
use crate::ground::console::say;
use crate::library::LIBRARY;
use crate::library::jdk::threads::*;
use crate::library::prelude::*;
use crate::threads::Blocked;
use crate::threads::{Status, monitor_enter, monitor_exit, notify, spawn};

const NORMAL_PRIORITY: i32 = 5;

/// How a thread of the system comes to be one of Java's, and ceases to.
pub(crate) trait Lifecycle {
    /// Attaches the calling thread, which is left blocked. The group is a global reference, and by
    /// default the main one. It fails if Java code throws. A thread that the runtime did not start
    /// calls this through [`crate::threads::with_enough_stack`].
    fn attach(
        name: Option<&str>,
        group: Option<Object>,
        is_daemon: bool,
    ) -> Option<Blocked<'static>>;

    /// Attaches the calling thread, blocked and with no `java.lang.Thread`.
    fn attach_bare() -> Blocked<'static>;

    /// Gives a bare thread its `java.lang.Thread`, which is not yet among its group's.
    fn adopt(
        &self,
        name: Option<&str>,
        group: Option<Object>,
        is_daemon: bool,
    ) -> Result<Object<'_>>;

    /// Ends the calling thread as Java knows it, if it is attached. It is blocked and has no frames,
    /// and any pending exception is uncaught. No reference to it may be used afterwards.
    ///
    /// # Safety
    ///
    /// Neither the thread nor any of its handles is used afterwards.
    unsafe fn detach();
}

impl Lifecycle for Thread {
    fn attach(
        name: Option<&str>,
        group: Option<Object>,
        is_daemon: bool,
    ) -> Option<Blocked<'static>> {
        let thread = Self::attach_bare();
        let adopt = |thread: &Thread| {
            let group = group.or_else(|| LIBRARY.main_group.get()?.get(thread));
            let object = thread.adopt(name, group, is_daemon)?;
            let args = [group.into(), object.into()];
            GROUP_ADD.iter().try_for_each(|add| add.call(thread, &args).map(drop))
        };
        match thread.running(|thread| thread.scope(adopt)) {
            Ok(()) => Some(thread),
            Err(Thrown) => {
                thread.running(|thread| _ = thread.take_exception());
                // SAFETY: `thread` is not used again.
                unsafe { Self::detach() };
                None
            }
        }
    }

    fn attach_bare() -> Blocked<'static> {
        // SAFETY: there is no copy.
        unsafe { Self::register(code::thread_record()).start() }
    }

    fn adopt(
        &self,
        name: Option<&str>,
        group: Option<Object>,
        is_daemon: bool,
    ) -> Result<Object<'_>> {
        let object = instances::new_object(self, THREAD.initialize(self)?)?;
        // In 17 the constructor copies from the current thread, which is the object itself.
        THREAD_PRIORITY.set(object, NORMAL_PRIORITY);
        bind(self, object, is_daemon);
        let (constructor, last) = match name {
            Some(name) => (&NAMED_THREAD, strings::new(self, name)?.into()),
            None => (&UNNAMED_THREAD, Value::NULL),
        };
        constructor.call(self, &[object.into(), group.into(), last])?;
        THREAD_DAEMON.set(object, is_daemon);
        object.with_raw(|object| show_status(object, Status::Runnable));
        Ok(object)
    }

    unsafe fn detach() {
        // SAFETY: the caller is done with the thread, which is blocked.
        let Some(blocked) = (unsafe { Blocked::current() }) else { return };
        blocked.running(|thread| {
            thread.release_unscoped_locks();
            if let Some(object) = thread.java_thread(thread) {
                finish(thread, object);
                method_trace::note_end(thread, object);
            }
            thread.retire_buffer();
        });
        // SAFETY: as above.
        unsafe { blocked.leave() };
    }
}

pub(super) fn bind(thread: &Thread, object: Object, is_daemon: bool) {
    // SAFETY: the offset is that of the flag.
    unsafe { thread.set_object(object, THREAD_INTERRUPTED.offset(), is_daemon) };
    if !BOUND_VIRTUAL_THREAD.has_instance(object) {
        thread.statistics.note_start(is_daemon);
    }
    THREAD_NUMBER.set_volatile(object, i64::from(thread.number));
    object.with_raw(|object| show_status(object, Status::Runnable));
}

fn finish(thread: &Thread, object: Object) {
    if let Some(uncaught) = thread.take_exception()
        && let Err(thrown) = DISPATCH_UNCAUGHT.call(thread, &[object.into(), uncaught.into()])
    {
        let class = thread.catch(thrown).class().java_name();
        let name = thread_name(thread, object);
        say(format_args!(
            "\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{name}\""
        ));
    }
    if THREAD_EXIT.call(thread, &[object.into()]).is_err() {
        thread.take_exception();
    }
    // `Thread.join` waits on the object.
    monitor_enter(thread, object);
    thread.statistics.note_end();
    object.with_raw(|object| show_status(object, Status::Terminated));
    THREAD_NUMBER.set_volatile(object, 0_i64);
    thread.object().set(None);
    thread.current().set(None);
    notify(thread, object, usize::MAX)
        .and_then(|()| monitor_exit(thread, object))
        .expect("the thread holds the lock");
}

/// `Thread.start`.
pub(super) fn start(parent: &Thread, object: Object) -> Result<()> {
    let name = thread_name(parent, object);
    let stack_size = u64::try_from(THREAD_STACK_SIZE.get(parent, object).long()).ok();
    let unstarted = parent.blocking(|| Thread::register(code::thread_record()));
    // SAFETY: the parent is running, and starts it only below.
    bind(unsafe { unstarted.get() }, object, THREAD_DAEMON.get(parent, object).int() != 0);
    let run = move || {
        // SAFETY: once this runs, the parent no longer uses its copy.
        let thread = unsafe { unstarted.start() };
        // What it throws stays pending for `detach`.
        _ = thread.running(|thread| {
            let object = thread.java_thread(thread).filter(|&it| !is_stillborn(thread, it));
            object.map(|object| THREAD_RUN.call_virtual(thread, &[object.into()]).map(drop))
        });
        // SAFETY: `thread` is not used again.
        unsafe { Thread::detach() };
    };
    if parent.blocking(move || spawn(&name, stack_size, run)).is_ok() {
        return Ok(());
    }
    THREAD_NUMBER.set_volatile(object, 0_i64);
    object.with_raw(|object| show_status(object, Status::New));
    // SAFETY: the other copy was dropped unused.
    parent.blocking(move || unsafe { unstarted.abandon() });
    Err(Exception::OUT_OF_MEMORY.throw(
        parent,
        "unable to create native thread: possibly out of memory or process/resource limits reached",
    ))
}
