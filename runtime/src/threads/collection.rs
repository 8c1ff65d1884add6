//! Stopping the world for the collector.

use super::monitor::deflate_idle_monitors;
use super::{Stopped, UPCALLS};
use crate::memory::World;
use crate::memory::heap::{self, Cause, Request};
use crate::threads::prelude::*;

// SAFETY: only `stop_the_world` makes one, and `Thread::update_roots` shows all roots.
unsafe impl World for Stopped<'_> {
    fn prepare(&self) {
        self.iter().for_each(|thread| thread.retire_buffer());
        deflate_idle_monitors(self);
    }

    fn update_roots(&self, update: &mut dyn FnMut(&Root)) {
        self.iter().for_each(|thread| thread.update_roots(update));
    }

    fn each_running_group(&self, visit: &mut dyn FnMut(Group)) {
        UPCALLS.each_running_group(self, visit);
    }

    fn purge(&self, is_any_dying: bool) {
        UPCALLS.purge(self, is_any_dying);
    }
}

impl Thread {
    /// Makes an object, unless even a collection leaves no room.
    #[inline]
    pub(crate) fn allocate(&self, request: Request) -> Option<Object<'_>> {
        request.in_buffer(self).or_else(|| self.allocate_slowly(request))
    }

    #[cold]
    fn allocate_slowly(&self, request: Request) -> Option<Object<'_>> {
        match request.in_heap(self) {
            Ok(object) => Some(object),
            Err(shortage) => {
                self.stop_the_world(|all| request.after_collecting(self, all, shortage))
            }
        }
    }

    /// Collects the whole heap.
    pub(crate) fn collect(&self, cause: Cause) {
        self.stop_the_world(|all| heap::collect(all, cause));
    }
}
