//! Runs class initialisers, once each and in order (JVMS 5.5).

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, OnceLock};

use oatmill_classpath::{AccessFlags, Constant};

use super::{UPCALLS, built_in, errors};
use crate::classes::CLASSES;
use crate::classes::jdk::lang::{CLASS, thread_name};
use crate::classes::jdk::loading::{ERROR, GET_STACK_TRACE, INITIALIZER_ERROR, SET_STACK_TRACE};
use crate::classes::prelude::*;
use crate::classes::strings;
use crate::ground::state;

const PENDING: usize = 0;
const DONE: usize = 1;
const FAILED: usize = 2;

state! {
    /// Waiting for another thread's initialiser is rare, so all classes share one place for it.
    /// It counts those who wait, since waking nobody would still cost a system call.
    waiting: (Mutex<u32>, Condvar) = (Mutex::new(0), Condvar::new()),
}

pub(super) struct Initialization {
    /// One of the constants above, or the address of the thread that is at work.
    state: AtomicUsize,
    /// What later attempts give as their cause.
    failure: OnceLock<Global>,
}

impl Initialization {
    pub(super) fn new(is_done: bool) -> Self {
        Self {
            state: AtomicUsize::new(if is_done { DONE } else { PENDING }),
            failure: OnceLock::new(),
        }
    }

    pub(super) fn is_pending_or_done(&self) -> bool {
        matches!(self.state.load(Ordering::Acquire), PENDING | DONE)
    }

    fn wait(&self) {
        let is_running = |_: &mut u32| self.state.load(Ordering::Acquire) > FAILED;
        let mut waiters = CLASSES.initialize.waiting.0.lock().unwrap();
        *waiters += 1;
        *CLASSES.initialize.waiting.1.wait_while(waiters, is_running).unwrap() -= 1;
    }

    fn finish(&self, state: usize) {
        let waiters = CLASSES.initialize.waiting.0.lock().unwrap();
        self.state.store(state, Ordering::Release);
        if *waiters > 0 {
            CLASSES.initialize.waiting.1.notify_all();
        }
    }
}

impl Class {
    /// Whether its initialisation has ended well.
    #[inline]
    pub(crate) fn is_initialized(self) -> bool {
        self.0.initialization.state.load(Ordering::Acquire) == DONE
    }

    /// Returns at once if it is initialised, or if this thread is initialising it.
    #[inline]
    pub(crate) fn initialize(self, thread: &Thread) -> Result<()> {
        if self.is_initialized() {
            Ok(())
        } else {
            thread.scope(|thread| self.initialize_slowly(thread))
        }
    }

    #[cold]
    fn initialize_slowly(self, thread: &Thread) -> Result<()> {
        let (progress, own) = (&self.0.initialization, std::ptr::from_ref(thread).addr());
        if progress.state.load(Ordering::Relaxed) == PENDING {
            thread.check_stack()?;
            self.link(thread)?;
            self.constrain_overrides(thread)?;
        }
        loop {
            match progress.state.compare_exchange(
                PENDING,
                own,
                Ordering::Acquire,
                Ordering::Acquire,
            ) {
                Ok(_) => break,
                Err(state) if state == DONE || state == own => return Ok(()),
                Err(FAILED) => return Err(self.throw_failed(thread)),
                Err(_) => thread.blocking(|| progress.wait()),
            }
        }
        let Err(thrown) = self.run_initializers(thread) else {
            // Code that is reached through an instance reads the statics with no test.
            UPCALLS.publish();
            progress.finish(DONE);
            return Ok(());
        };
        let exception = thread.catch(thrown);
        match summarize(thread, exception) {
            Ok(summary) => _ = progress.failure.set(self.group().global(Some(summary))),
            Err(thrown) => _ = thread.catch(thrown),
        }
        progress.finish(FAILED);
        if ERROR.has_instance(exception) {
            return Err(thread.throw(exception));
        }
        let error =
            INITIALIZER_ERROR.construct(thread, "(Ljava/lang/Throwable;)V", &[exception.into()])?;
        Err(thread.throw(error))
    }

    fn run_initializers(self, thread: &Thread) -> Result<()> {
        for field in self.fields().filter(|field| field.declared().is_static()) {
            thread.scope(|thread| self.set_initial_value(thread, field))?;
        }
        if !self.is_interface() {
            if !self.flags().contains(AccessFlags::ABSTRACT) {
                self.note_instantiable(thread);
            }
            self.superclass().map_or(Ok(()), |parent| parent.initialize(thread))?;
            self.initialize_interfaces(thread, &mut Vec::new())?;
        }
        let initializer = self.declared_method("<clinit>", "()V");
        initializer.map_or(Ok(()), |method| UPCALLS.call(thread, method, &[]).map(drop))?;
        built_in::complete(thread, self)
    }

    /// Initialises the superinterfaces that have default methods, each after its own.
    fn initialize_interfaces(self, thread: &Thread, seen: &mut Vec<Self>) -> Result<()> {
        for &interface in self.interfaces() {
            if !seen.contains(&interface) {
                seen.push(interface);
                interface.initialize_interfaces(thread, seen)?;
                if interface.has_default_methods() {
                    interface.initialize(thread)?;
                }
            }
        }
        Ok(())
    }

    fn set_initial_value(self, thread: &Thread, field: Field) -> Result<()> {
        let malformed = |why: &dyn std::fmt::Display| {
            Exception::CLASS_FORMAT
                .throw(thread, format_args!("{why} in class file {}", self.name()))
        };
        let Some(constant) = field.declared().initial_value().map_err(|error| malformed(&error))?
        else {
            return Ok(());
        };
        let inconsistent = || malformed(&"Inconsistent constant value type");
        let value: Value = match (constant, field.storage().kind()) {
            (Constant::Int(value), Kind::Int) => value.into(),
            (Constant::Long(value), Kind::Long) => value.into(),
            (Constant::Float(bits), Kind::Float) => f32::from_bits(bits).into(),
            (Constant::Double(bits), Kind::Double) => f64::from_bits(bits).into(),
            (Constant::Null, Kind::Ref) => Value::NULL,
            (Constant::String(text), Kind::Ref) => strings::constant(thread, text)?.into(),
            (Constant::Class(name), Kind::Ref) => {
                self.resolve_class(thread, name)?.mirror(thread)?.into()
            }
            (Constant::PrimitiveClass(letter), Kind::Ref) => {
                Class::primitive(Storage::from_letter(letter)).mirror(thread)?.into()
            }
            _ => return Err(inconsistent()),
        };
        if let Some(name) = field.declared().ty().class()
            && let Some(object) = value.object()
            && (name != ClassName::STRING || !matches!(constant, Constant::String(_)))
            && !object.class().is_subtype_of(self.load_named(thread, name)?)
        {
            return Err(inconsistent());
        }
        field.set_static(value);
        Ok(())
    }

    fn throw_failed(self, thread: &Thread) -> Thrown {
        let message = format!("Could not initialize class {}", self.java_name());
        let cause = self.0.initialization.failure.get().and_then(|cause| cause.get(thread));
        errors::caused_by(thread, Exception::NO_CLASS_DEF_FOUND.throw(thread, message), cause)
    }
}

/// An error that tells of an initialiser's exception without keeping it alive.
fn summarize<'t>(thread: &'t Thread, exception: Object) -> Result<Object<'t>> {
    let headline = Exception::headline(thread, exception);
    let name = thread.java_thread(thread).map(|it| thread_name(thread, it));
    let message = format!("Exception {headline} [in thread \"{}\"]", name.unwrap_or_default());
    let message = strings::new(thread, &message)?;
    let error = INITIALIZER_ERROR.construct(thread, "(Ljava/lang/String;)V", &[message.into()])?;
    let trace = GET_STACK_TRACE.call(thread, &[exception.into()])?;
    SET_STACK_TRACE.call(thread, &[error.into(), trace]).map(|_| error)
}

/// Initialises the class for a `new`, or throws if it cannot have instances.
pub(crate) fn prepare_instantiation(thread: &Thread, class: Class) -> Result<()> {
    if class.flags().intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE) {
        return Err(Exception::INSTANTIATION.throw(thread, class.java_name()));
    }
    if Some(class) == CLASS.loaded() {
        return Err(Exception::ILLEGAL_ACCESS.throw(thread, class.java_name()));
    }
    class.initialize(thread)
}
