//! The stack traces and messages of exceptions.

use super::{Native, natives};
use crate::classes::exception::non_null;
use crate::classes::strings;
use crate::ground::config::config;
use crate::library::prelude::*;
use crate::library::stack_trace::{self, Backtrace};

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/Throwable" {
        "fillInStackTrace(I)Ljava/lang/Throwable;" => fill_in_stack_trace,
    }
    "java/lang/StackTraceElement" {
        "initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V" =>
            |thread: &Thread, elements, throwable| init_elements(thread, elements, Backtrace::load(thread, throwable)),
        "initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V" =>
            |thread: &Thread, elements, stored| init_elements(thread, elements, Backtrace::decode(thread, stored)),
    }
    "java/lang/NullPointerException" {
        "getExtendedNPEMessage" => null_pointer_message,
    }
};

fn fill_in_stack_trace<'t>(thread: &'t Thread, this: Object<'t>) -> Result<Object<'t>> {
    if config().flags.stack_trace_in_throwable.get() {
        Backtrace::fill_in(thread, this);
    }
    Ok(this)
}

fn init_elements(
    thread: &Thread,
    elements: Object,
    Backtrace { frames, .. }: Backtrace,
) -> Result<()> {
    (0..elements.length()).zip(frames).try_for_each(|(index, frame)| {
        thread.scope(|thread| {
            stack_trace::fill_element(
                thread,
                non_null(thread, elements.element(thread, index))?,
                frame,
            )
        })
    })
}

fn null_pointer_message<'t>(thread: &'t Thread, this: Object) -> Result<Option<Object<'t>>> {
    let Backtrace { is_top_hidden, frames } = Backtrace::load(thread, this);
    let is_wanted = !is_top_hidden && config().flags.show_code_details.get();
    let message = frames.first().filter(|_| is_wanted).and_then(|frame| {
        oatmill_frontends::null_pointer_message(frame.method.declared(), frame.position?)
    });
    message.map(|message| strings::new(thread, &message)).transpose()
}
