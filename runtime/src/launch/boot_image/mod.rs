//! The boot image: the runtime as it is once the JDK's module system is up, kept for later runs.
//!
//! It holds three ranges of low memory, which are mapped back where they were: the records of
//! classes and methods, the slots of `java.base` and the heap. What Rust knows of them is written
//! beside them as plain values. The largest part of that, each class's parsed file and layout, is
//! left out, and made again for the classes that a run asks about.
//!
//! Three rules make a run from an image the same as a run without one:
//!
//! - All that the boot can learn of its surroundings is in the [key] of the image.
//! - What differs between most runs is [kept from the boot](crate::launch::early), and given to the
//!   JDK afterwards in every run: the class path, the user's properties, and threads.
//! - A boot that has called a native method which is not known to be harmless is not stored.

mod key;

use std::io;

use crate::execution::code::Image;
use crate::ground::config::{self, Store, config};
use crate::launch::early;
use crate::library::java_threads::{self, StoredThreads};
use crate::library::jdk::properties;
use crate::library::prelude::*;
use crate::memory::{Reader, Writer, heap};
use crate::{classes, memory};

/// Where the image for this run is, or would be.
pub(crate) struct BootImage {
    store: &'static dyn Store,
    key: String,
}

impl BootImage {
    /// There is none unless the boot is impersonal.
    pub(crate) fn of_run() -> Option<Self> {
        let store = config().store.as_deref().filter(|_| properties::boots_impersonally())?;
        Some(Self { store, key: key::of_run(config().code(Some(config::BASE))?).ok()? })
    }

    /// Maps it, if it is there. No class has been defined, and no thread attached.
    pub(crate) fn restore(&self) -> io::Result<Option<StoredThreads>> {
        let Some((file, start)) = self.store.open_boot_image(&self.key) else { return Ok(None) };
        // SAFETY: the store has checked the file, which is read below in the order of `keep`.
        let input = &mut unsafe { Reader::new(file, start) }?;
        memory::restore(input)?;
        Image::restore(input)?;
        heap::restore(input)?;
        classes::restore(input);
        Ok(Some(input.get()))
    }

    /// Makes it of the boot that has just ended, if that can be done.
    pub(crate) fn keep(&self, thread: &Thread) {
        if !classes::can_be_stored(early::is_harmless) {
            return;
        }
        self.store.keep_boot_image(&self.key, &|| {
            Image::link_ahead();
            thread.stop_the_world(|all| heap::compact(all));
            thread.stop_the_world(|_| {
                let threads = java_threads::stored(thread)?;
                let mut out = Writer::new();
                memory::store(&mut out);
                Image::store(&mut out)?;
                heap::store(&mut out)?;
                classes::store(&mut out);
                out.put(&threads);
                Some(out.finish())
            })
        });
    }
}
