//! Has all later calls run the new code of classes that an agent redefines. Frames that are running
//! go on with the old.

use std::sync::atomic::{AtomicBool, Ordering};

use oatmill_oat::fingerprint;
use rustc_hash::FxHashSet;

use crate::classes::Revision;
use crate::execution::prelude::*;
use crate::execution::{EXECUTION, code, jit};
use crate::ground::state;

state! {
    is_expected: AtomicBool = AtomicBool::new(false),
}

/// Whether there is an agent that may redefine classes. The JIT's code then tests before each call
/// that it has not been withdrawn.
pub(super) fn is_expected() -> bool {
    EXECUTION.redefinition.is_expected.load(Ordering::Relaxed)
}

/// Must be told of such an agent. It withdraws the code that has inlined without those tests.
pub(crate) fn expect(thread: &Thread) {
    if is_expected() {
        return;
    }
    thread.stop_the_world(|_| {
        let _pause = jit::pause();
        EXECUTION.redefinition.is_expected.store(true, Ordering::Relaxed);
        code::withdraw_stale(|_, inlinees| inlinees.next().is_some());
        // SAFETY: both are stopped.
        unsafe { code::closing::close_inliners_of_class_path() };
    });
}

/// All take effect at one instant.
pub(crate) fn apply(thread: &Thread, revisions: Vec<Revision>) {
    thread.stop_the_world(|_| {
        let _pause = jit::pause();
        let replaced = Vec::from_iter(revisions.into_iter().flat_map(Revision::apply));
        let stale = FxHashSet::from_iter(replaced.iter().map(|it| fingerprint(it.reference())));
        code::withdraw_stale(|method, mut inlinees| {
            method.successor().is_some() || Iterator::any(&mut inlinees, |it| stale.contains(&it))
        });
        // SAFETY: both are stopped.
        unsafe { code::closing::close_with_inliners(&replaced) };
    });
}
