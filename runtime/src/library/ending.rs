//! What is written, and what is stopped, as the process ends, by `halt` or with its last thread.

use std::sync::Once;

use crate::execution::{jit, method_trace, saved_profile};
use crate::ground::config::config;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::agents::attach;
use crate::library::jni;
use crate::threads::Blocked;

state! {
    once: Once = Once::new(),
}

/// Other threads may still run, and one that comes here too waits for the first.
pub(crate) fn wind_up(thread: Blocked<'_>) {
    LIBRARY.ending.once.call_once(|| {
        thread.running(|thread| {
            method_trace::finish(thread);
            saved_profile::write();
            saved_profile::teach();
        });
        jit::finish();
        attach::finish();
        jni::close_libraries(thread.peer().number);
        config().store.iter().for_each(|store| store.finish());
    });
}
