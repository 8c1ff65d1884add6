//! The threads of the early boot. All but `main` wait for its end, since a boot image has no stack.

use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::lifecycle::{bind, start};
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::prelude::*;
use crate::threads::{census, signals};

state! {
    /// The threads that are yet to start, for as long as the early boot lasts.
    deferred: Mutex<Option<Vec<Global>>> = Mutex::new(Some(Vec::new())),
}

/// `Thread.start`.
pub(crate) fn start_or_defer(parent: &Thread, object: Object) -> Result<()> {
    if let Some(deferred) = &mut *LIBRARY.java_threads.early.deferred.lock().unwrap() {
        deferred.push(Global::new(Some(object)));
        return Ok(());
    }
    start(parent, object)
}

pub(crate) fn start_deferred(parent: &Thread) -> Result<()> {
    let deferred = LIBRARY.java_threads.early.deferred.lock().unwrap().take().unwrap_or_default();
    deferred.into_iter().filter_map(|it| it.get(parent)).try_for_each(|it| start(parent, it))?;
    signals::open();
    Ok(())
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredThreads {
    main: Global,
    /// With it, objects get the identity hashes that they would without an image.
    hash_seed: u64,
    deferred: Vec<Global>,
    system_group: Global,
    main_group: Global,
}

/// What an image needs of threads, unless there has been another.
pub(crate) fn stored(main: &Thread) -> Option<StoredThreads> {
    (census().started == 1).then_some(StoredThreads {
        main: Global::new(main.java_thread(main)),
        hash_seed: main.hash_seed.get(),
        deferred: LIBRARY.java_threads.early.deferred.lock().unwrap().clone()?,
        system_group: *LIBRARY.system_group.get()?,
        main_group: *LIBRARY.main_group.get()?,
    })
}

impl StoredThreads {
    /// Makes a bare thread the image's `main`.
    pub(crate) fn restore(self, main: &Thread) {
        bind(main, self.main.get(main).expect("it had its object"), false);
        main.hash_seed.set(self.hash_seed);
        *LIBRARY.java_threads.early.deferred.lock().unwrap() = Some(self.deferred);
        LIBRARY.system_group.get_or_init(|| self.system_group);
        LIBRARY.main_group.get_or_init(|| self.main_group);
    }
}
