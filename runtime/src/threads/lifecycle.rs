//! A thread's start and end, and its tie to a `java.lang.Thread`.

use std::cell::Cell;
use std::sync::{Condvar, Mutex};

use super::alarm::{self, ALARMS, Wake};
use super::safepoint::THREADS;
use super::signals::Mask;
use super::{monitor_enter, monitor_exit, notify, spawn, stacks};
use crate::console::say;
use crate::jdk::lang::THREAD;
use crate::jdk::threads::*;
use crate::prelude::*;
use crate::{heap, method_trace, strings};

const NORMAL_PRIORITY: i32 = 5;

static NON_DAEMONS: Mutex<usize> = Mutex::new(0);
static NON_DAEMON_ENDED: Condvar = Condvar::new();

thread_local! {
    static CURRENT: Cell<Option<&'static Thread>> = const { Cell::new(None) };
}

impl Thread {
    /// The calling thread, if it is attached. A signal handler may ask.
    #[inline]
    pub(crate) fn current() -> Option<&'static Self> {
        CURRENT.get()
    }

    /// Its `java.lang.Thread`, once it has one. It is the caller or is stopped.
    #[inline]
    pub(crate) fn java_thread(&self, caller: &Self) -> Option<Object> {
        caller.handle(self.object().get())
    }

    /// Attaches the calling thread, which is left blocked. The group is a global reference, and by
    /// default the main one. It fails if Java code throws. A thread that the runtime did not start
    /// calls this through [`stacks::with_enough_stack`].
    pub(crate) fn attach(
        name: Option<&str>,
        group: Option<Object>,
        is_daemon: bool,
    ) -> Option<&'static Self> {
        let thread = Self::attach_bare();
        let adopt = || {
            let group = group.or_else(|| MAIN_GROUP.get()?.get(thread));
            let object = thread.adopt(name, group, is_daemon)?;
            let args = [group.into(), object.into()];
            GROUP_ADD.iter().try_for_each(|add| add.call(thread, &args).map(drop))
        };
        match thread.running(|| thread.scope(adopt)) {
            Ok(()) => Some(thread),
            Err(Thrown) => {
                thread.running(|| thread.take_exception());
                Self::detach();
                None
            }
        }
    }

    /// Attaches the calling thread, blocked and with no `java.lang.Thread`.
    pub(crate) fn attach_bare() -> &'static Self {
        let thread = Self::register();
        thread.make_current();
        thread
    }

    /// Gives a bare thread its `java.lang.Thread`, which is not yet among its group's.
    pub(crate) fn adopt(
        &self,
        name: Option<&str>,
        group: Option<Object>,
        is_daemon: bool,
    ) -> Result<Object> {
        let object = heap::new_object(self, THREAD.initialize(self)?)?;
        // In 17 the constructor copies from the current thread, which is the object itself.
        THREAD_PRIORITY.set(object, NORMAL_PRIORITY);
        self.bind(object, is_daemon);
        let (constructor, last) = match name {
            Some(name) => (&NAMED_THREAD, strings::new(self, name)?.into()),
            None => (&UNNAMED_THREAD, Value::NULL),
        };
        constructor.call(self, &[object.into(), group.into(), last])?;
        THREAD_DAEMON.set(object, is_daemon);
        Status::Runnable.store(object.address());
        Ok(object)
    }

    /// Ends the calling thread as Java knows it, if it is attached. It is blocked and has no frames,
    /// and any pending exception is uncaught. No reference to it may be used afterwards.
    pub(crate) fn detach() {
        let Some(thread) = Self::current() else { return };
        thread.running(|| {
            thread.release_unscoped_locks();
            if let Some(object) = thread.java_thread(thread) {
                thread.finish(object);
                method_trace::note_end(thread, object);
            }
            heap::retire_thread(thread);
        });
        CURRENT.set(None);
        if let Some(mask) = thread.outer_mask.take() {
            mask.restore();
        }
        thread.unregister();
    }

    fn register() -> &'static Self {
        let number = ALARMS.claim();
        alarm::take(number, Wake::Permit);
        let thread = Box::leak(Box::new(Self::new(number)));
        THREADS.lock().unwrap().push(thread);
        thread
    }

    fn unregister(&'static self) {
        THREADS.lock().unwrap().retain(|&other| !std::ptr::eq(other, self));
        if self.keeps_process_alive.get() {
            *NON_DAEMONS.lock().unwrap() -= 1;
            NON_DAEMON_ENDED.notify_all();
        }
        ALARMS.release(self.number);
        // SAFETY: `register` leaked it, and other threads reach it only through the list.
        drop(unsafe { Box::from_raw(std::ptr::from_ref(self).cast_mut()) });
    }

    fn make_current(&'static self) {
        self.move_stack_limit(stacks::limit());
        self.outer_mask.set(Some(Mask::unblock_needed()));
        self.statistics.note_system_thread();
        CURRENT.set(Some(self));
    }

    pub(super) fn bind(&self, object: Object, is_daemon: bool) {
        self.object().set(object.address());
        if !VIRTUAL_THREAD.has_instance(object) {
            self.statistics.note_start(is_daemon);
        }
        self.keeps_process_alive.set(!is_daemon);
        *NON_DAEMONS.lock().unwrap() += usize::from(!is_daemon);
        THREAD_NUMBER.set_volatile(object, i64::from(self.number));
        Status::Runnable.store(object.address());
    }

    fn finish(&self, object: Object) {
        if let Some(uncaught) = self.take_exception()
            && let Err(thrown) = DISPATCH_UNCAUGHT.call(self, &[object.into(), uncaught.into()])
        {
            let class = self.catch(thrown).class().java_name();
            let name = self.name_of(object);
            say(format_args!(
                "\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{name}\""
            ));
        }
        if THREAD_EXIT.call(self, &[object.into()]).is_err() {
            self.take_exception();
        }
        // `Thread.join` waits on the object.
        monitor_enter(self, object);
        self.statistics.note_end();
        Status::Terminated.store(object.address());
        THREAD_NUMBER.set_volatile(object, 0_i64);
        self.object().set(Address::NULL);
        notify(self, object, usize::MAX)
            .and_then(|()| monitor_exit(self, object))
            .expect("the thread holds the lock");
    }

    pub(crate) fn name_of(&self, object: Object) -> String {
        let name = THREAD_NAME.get(self, object).object();
        name.map(|name| strings::to_rust(self, name)).unwrap_or_default()
    }
}

/// `Thread.start`.
pub(super) fn start(parent: &Thread, object: Object) -> Result<()> {
    let name = parent.name_of(object);
    let stack_size = u64::try_from(THREAD_STACK_SIZE.get(parent, object).long()).ok();
    let thread = parent.blocking(Thread::register);
    thread.bind(object, THREAD_DAEMON.get(parent, object).int() != 0);
    let run = move || {
        thread.make_current();
        // What it throws stays pending for `detach`.
        _ = thread.running(|| {
            let object = thread.java_thread(thread).filter(|&it| !is_stillborn(thread, it));
            object.map(|object| THREAD_RUN.call_virtual(thread, &[object.into()]))
        });
        Thread::detach();
    };
    if parent.blocking(|| spawn(&name, stack_size, run)).is_ok() {
        return Ok(());
    }
    THREAD_NUMBER.set_volatile(object, 0_i64);
    Status::New.store(object.address());
    parent.blocking(|| thread.unregister());
    Err(Exception::OUT_OF_MEMORY.throw(
        parent,
        "unable to create native thread: possibly out of memory or process/resource limits reached",
    ))
}

/// Waits, detached, until only daemon threads are left.
pub(crate) fn await_non_daemons() {
    drop(NON_DAEMON_ENDED.wait_while(NON_DAEMONS.lock().unwrap(), |count| *count > 0));
}
