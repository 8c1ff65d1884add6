//! Roots that a thread which is not attached may make and give back.

use std::sync::Mutex;

use super::heap;
use super::prelude::*;
use super::shape::REFERENCE_SIZE;
use crate::ground::state;
use crate::memory::MEMORY;

state! {
    /// Those of the permanent group that have been given back.
    spare: Mutex<Vec<Global>> = Mutex::new(Vec::new()),
}

/// A root that keeps its object alive while its group lives. It must be dropped before that is freed,
/// and not while the heap is [held still](heap::holding_still).
pub(crate) struct Loan(Global);

impl Loan {
    /// The group is not dying. There is none if it has no room.
    pub(crate) fn new(group: Group, object: RawRef<'_>) -> Option<Self> {
        let make = || Some(Global::at(group.allocate_record(REFERENCE_SIZE)?.0, None));
        let root = with_spare(group, Vec::pop).or_else(make)?;
        root.set_compressed(object.compressed());
        Some(Self(root))
    }

    pub(crate) fn root(&self) -> Global {
        self.0
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        heap::holding_still(|_| {
            self.0.set(None);
            with_spare(Group::of(self.0.word()), |spare| spare.push(self.0));
        });
    }
}

fn with_spare<R>(group: Group, work: impl FnOnce(&mut Vec<Global>) -> R) -> R {
    match group.parts() {
        Some(mut parts) => work(&mut parts.spare_roots),
        None => work(&mut MEMORY.loan.spare.lock().unwrap()),
    }
}
