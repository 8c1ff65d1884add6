//! A thread's start and end, and its tie to a `java.lang.Thread`.

use std::cell::Cell;
use std::io;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex};
use std::thread::JoinHandle;

use super::alarm::{self, ALARMS, Wake};
use super::safepoint::THREADS;
use super::thread::STACK_RESERVE;
use super::{monitor_enter, monitor_exit, notify};
use crate::config::config;
use crate::jdk::lang::THREAD;
use crate::jdk::threads::*;
use crate::prelude::*;
use crate::{heap, method_trace, strings};

/// What `java` gives a thread on Linux.
const DEFAULT_STACK_SIZE: usize = 1 << 20;
const MIN_STACK_SIZE: usize = 128 << 10;
/// Interpreted frames are larger than `java`'s, and a program must recurse as deeply as it does there.
const STACK_SCALE: usize = 8;
const MAX_SCALED_STACK_SIZE: usize = 1 << 30;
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
    /// default the main one. It fails if the stack has no room for the reserve, or Java code throws.
    pub(crate) fn attach(
        name: Option<&str>,
        group: Option<Object>,
        is_daemon: bool,
    ) -> Option<&'static Self> {
        if (&raw const is_daemon).addr().saturating_sub(stack_end()) < STACK_RESERVE {
            return None;
        }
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
            if let Some(object) = thread.java_thread(thread) {
                thread.finish(object);
                method_trace::note_end(thread, object);
            }
            heap::retire_thread(thread);
        });
        crate::jni::forget_locals();
        CURRENT.set(None);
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
        self.set_stack_end(stack_end());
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
            eprintln!(
                "\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{name}\""
            );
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

/// Starts a thread of the system with room for a Java stack of this size, or the usual one.
pub(crate) fn spawn<R: Send + 'static>(
    name: &str,
    stack_size: Option<u64>,
    work: impl FnOnce() -> R + Send + 'static,
) -> io::Result<JoinHandle<R>> {
    let asked = [stack_size, config().stack_size].into_iter().flatten().find(|&size| size > 0);
    let size = asked.map_or(DEFAULT_STACK_SIZE, |size| size as usize).max(MIN_STACK_SIZE);
    let size = size.saturating_mul(STACK_SCALE).min(MAX_SCALED_STACK_SIZE).max(size);
    std::thread::Builder::new()
        .name(name.replace('\0', ""))
        .stack_size(size.saturating_add(STACK_RESERVE))
        // The others would wait for ever for a thread that has panicked.
        .spawn(|| catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| std::process::abort()))
}

/// Waits, detached, until only daemon threads are left.
pub(crate) fn await_non_daemons() {
    drop(NON_DAEMON_ENDED.wait_while(NON_DAEMONS.lock().unwrap(), |count| *count > 0));
}

/// The lowest address of the calling thread's stack.
fn stack_end() -> usize {
    let mut attributes = MaybeUninit::uninit();
    let (mut end, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read only once they have been filled.
    unsafe {
        let error = libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr());
        assert_eq!(error, 0, "the thread's stack is unknown");
        libc::pthread_attr_getstack(attributes.as_ptr(), &raw mut end, &raw mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    end.addr()
}
