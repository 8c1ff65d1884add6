//! What running code keeps from being unloaded, and what code must forget when the rest is.

use rustc_hash::FxHashSet;

use crate::execution::prelude::*;
use crate::execution::stack::Running;
use crate::execution::{code, interpreter, jit};

/// Visits the group of each class that a frame may still use. The threads are stopped.
pub(crate) fn each_running_group(threads: &[&Thread], visit: &mut dyn FnMut(Group)) {
    let mut seen = FxHashSet::default();
    for thread in threads {
        thread.each_running(|running| match running {
            Running::Method(method) => visit(method.class().group()),
            Running::Jit(code) if seen.insert(code.entry()) => code.groups().for_each(&mut *visit),
            Running::Jit(_) => {}
        });
    }
}

/// Frees the JIT's code that is of no more use and, if `are_classes_dying`, drops all that leads to
/// those. The threads are stopped. The JIT stays so until `then` has purged the other floors.
pub(crate) fn purge(threads: &[&Thread], are_classes_dying: bool, then: impl FnOnce()) {
    if !are_classes_dying && !code::has_withdrawn_code() {
        return;
    }
    let _pause = jit::pause();
    let mut running = FxHashSet::default();
    for thread in threads {
        thread.each_running(|it| {
            if let Running::Jit(code) = it {
                running.insert(code.entry());
            }
        });
    }
    code::withdraw_dying();
    jit::purge();
    Class::awake().for_each(Class::purge_facts);
    // SAFETY: the world and the JIT are stopped, and those two had the tables that lead to code.
    if unsafe { code::sweep(&running) } {
        jit::retry_refused();
    }
    if are_classes_dying {
        // SAFETY: the world and the JIT are stopped.
        unsafe { interpreter::purge() };
        code::purge_dispatch_caches();
        then();
    }
}
