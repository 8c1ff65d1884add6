//! Stopping the world for the collector.

use super::UPCALLS;
use super::monitor::deflate_idle_monitors;
use crate::memory::World;
use crate::memory::heap::{self, Cause, Request};
use crate::threads::prelude::*;

/// The threads that [`Thread::stop_the_world`] has stopped.
pub(crate) struct Stopped<'a>(pub(crate) &'a [&'a Thread]);

impl World for Stopped<'_> {
    fn prepare(&self) {
        self.0.iter().for_each(|thread| thread.retire_buffer());
        deflate_idle_monitors();
    }

    fn update_roots(&self, update: &mut dyn FnMut(&mut Address)) {
        self.0.iter().for_each(|thread| thread.update_roots(update));
    }

    fn each_running_group(&self, visit: &mut dyn FnMut(Group)) {
        UPCALLS.each_running_group(self.0, visit);
    }

    fn purge(&self, is_any_dying: bool) {
        UPCALLS.purge(self.0, is_any_dying);
    }
}

impl Thread {
    /// Makes an object, unless even a collection leaves no room.
    #[inline]
    pub(crate) fn allocate(&self, request: Request) -> Option<Object> {
        request.in_buffer(self).or_else(|| self.allocate_slowly(request))
    }

    #[cold]
    fn allocate_slowly(&self, request: Request) -> Option<Object> {
        match request.in_heap(self) {
            Ok(object) => Some(object),
            Err(shortage) => {
                self.stop_the_world(|all| request.after_collecting(self, &Stopped(all), shortage))
            }
        }
    }

    /// Collects the whole heap.
    pub(crate) fn collect(&self, cause: Cause) {
        self.stop_the_world(|all| heap::collect(&Stopped(all), cause));
    }
}
