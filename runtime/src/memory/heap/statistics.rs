//! What the heap tells of itself.

use std::time::Duration;

use super::Heap;

/// Is told of each event while the heap is locked, so it must touch no object.
pub(crate) type Observer = fn(&Event);

pub(crate) enum Event {
    /// An object was born in the old space.
    Growth(Usage),
    Collection(Report),
}

/// Why a collection was made.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cause {
    Allocation,
    /// Classes or the JIT's code have grown.
    Metadata,
    /// A class could not be defined otherwise.
    NoMetadataRoom,
    /// `System.gc`
    Request,
    /// The live objects were to be listed.
    Inspection,
}

pub(crate) struct Report {
    pub(crate) is_full: bool,
    pub(crate) cause: Cause,
    pub(crate) duration: Duration,
    pub(crate) before: Usage,
    pub(crate) after: Usage,
}

/// The heap's sizes in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Usage {
    pub(crate) used: u64,
    /// What it may fill before it next decides whether to grow.
    pub(crate) committed: u64,
    pub(crate) max: u64,
    pub(crate) eden: Share,
    pub(crate) survivors: Share,
    pub(crate) old: Share,
}

/// One space's part of a [`Usage`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Share {
    pub(crate) used: u64,
    pub(crate) committed: u64,
}

impl Heap {
    pub(super) fn usage(&self) -> Usage {
        let Self { spaces, policy, .. } = self;
        let (used, committed) = (spaces.used(), policy.committed().max(spaces.used()));
        let free = committed - used;
        let free_in_eden = policy.eden_size.saturating_sub(spaces.eden.used()).min(free);
        let share = |used: u64, free: u64| Share { used, committed: used + free };
        Usage {
            used,
            committed,
            max: policy.max,
            eden: share(spaces.eden.used(), free_in_eden),
            survivors: share(spaces.survivors.used(), 0),
            old: share(spaces.old.used(), free - free_in_eden),
        }
    }
}
