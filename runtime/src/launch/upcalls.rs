//! All that goes up through the floors: what each needs from above, and who answers.

use std::sync::Arc;

use oatmill_classpath::Class as Parsed;
use oatmill_model::MethodRef;

use crate::classes::{self, Builtin, Definition, Revision, StoredCode};
use crate::execution::code::{self, Image};
use crate::execution::{self, call, method_trace};
use crate::library::prelude::*;
use crate::library::{agents, dalvik, fatal, forecasts, invoke, jdk, jni, natives, stack_trace};
use crate::memory::{self, Shape};
use crate::threads::{self, Failure, Status};

struct Vm;

pub(super) fn give() {
    memory::UPCALLS.give(&Vm);
    threads::UPCALLS.give(&Vm);
    classes::UPCALLS.give(&Vm);
    execution::UPCALLS.give(&Vm);
}

impl memory::Upcalls for Vm {
    fn wake_shape(&self, record: RecordAddress) -> &'static Shape {
        Class::of_record(record).shape()
    }

    fn class_name(&self, record: RecordAddress) -> String {
        Class::of_record(record).java_name()
    }

    fn before_collection(&self, is_full: bool) {
        classes::release_resources();
        if is_full {
            code::flush_variable_caches();
        }
    }

    fn set_soft_clock(&self, time: i64) {
        jdk::heap::set_soft_clock(time);
    }
}

impl threads::Upcalls for Vm {
    fn throw(&self, thread: &Thread, failure: Failure) -> Thrown {
        let (exception, message) = match failure {
            Failure::StackOverflow => return stack_trace::throw_overflow(thread),
            Failure::InterruptedWait => return Exception::INTERRUPTED.throw_bare(thread),
            Failure::InterruptedSleep => (Exception::INTERRUPTED, "sleep interrupted"),
            Failure::NotOwner => (Exception::ILLEGAL_MONITOR_STATE, "current thread is not owner"),
            Failure::NoRoomForMonitor => (Exception::OUT_OF_MEMORY, "no room for a monitor"),
            Failure::Fault => {
                (Exception::INTERNAL, "a fault occurred in an unsafe memory access operation")
            }
        };
        exception.throw(thread, message)
    }

    fn update_frame_roots(&self, thread: &Thread, update: &mut dyn FnMut(&Root)) {
        thread.update_frame_roots(update);
    }

    fn each_running_group(&self, threads: &[&Thread], visit: &mut dyn FnMut(Group)) {
        execution::unloading::each_running_group(threads, visit);
    }

    fn purge(&self, threads: &[&Thread], is_any_dying: bool) {
        execution::unloading::purge(threads, is_any_dying, || {
            invoke::purge();
            dalvik::purge();
            natives::purge();
            classes::purge();
        });
    }

    fn show_status(&self, thread: &Thread, status: Status) {
        thread.without_safepoint(|thread, proof| {
            thread.object().raw(proof).map(|it| jdk::threads::show_status(it, status))
        });
    }

    fn note_notified(&self, virtual_thread: RawRef<'_>) {
        execution::continuation::note_notified(virtual_thread);
    }

    fn at_safepoint(&self, thread: &Thread) {
        method_trace::take_due_sample(thread, thread);
    }
}

impl classes::Upcalls for Vm {
    fn call<'t>(&self, thread: &'t Thread, method: Method, args: &[Value]) -> Result<Value<'t>> {
        call::call(thread, method, args)
    }

    fn define(
        &self,
        thread: &Thread,
        loader: Loader,
        class: Arc<Parsed>,
        how: Definition,
    ) -> Result<Class> {
        agents::define_parsed(thread, loader, class, how)
    }

    fn builtin(&self, method: MethodRef<'_>) -> Option<Builtin> {
        natives::find(method)
    }

    fn stored_code(&self, module: Option<&str>, loader: Loader) -> Option<&'static dyn StoredCode> {
        Some(Image::find(module, loader)?)
    }

    fn note_class(&self, class: Class) {
        code::awaited::note_class(class);
    }

    fn revise(&self, thread: &Thread, revision: Revision) {
        execution::redefinition::apply(thread, vec![revision]);
    }

    fn publish(&self) {
        code::publish();
    }

    fn note_out_of_memory(&self, thread: &Thread, message: &str) {
        fatal::note_out_of_memory(thread, message);
    }
}

impl execution::Upcalls for Vm {
    unsafe fn call_native(&self, thread: &Thread, method: Method, args: &[u64]) -> Result<u64> {
        // SAFETY: it has the same contract.
        unsafe { jni::call_native(thread, method, args) }
    }

    fn link_site(&self, thread: &Thread, host: Method, offset: u32) -> Result<Method> {
        invoke::link_site(thread, host, offset)
    }

    fn linked_site(&self, host: Method, offset: u32) -> Option<Method> {
        invoke::linked_site(host, offset)
    }

    fn rule_for(&self, method: MethodRef<'_>) -> Option<execution::jit::Rule> {
        forecasts::rule_for(method)
    }

    fn arg_kinds(&self, host: Method, offset: u32) -> Vec<Kind> {
        invoke::arg_kinds(host, offset)
    }

    fn variable_key(&self, host: Method, offset: u32, handle: RawRef<'_>) -> Option<u32> {
        invoke::variable_key(host, offset, handle)
    }
}
