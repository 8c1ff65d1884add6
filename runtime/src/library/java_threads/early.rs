//! The threads of the early boot. All but `main` wait for its end, since a boot image has no stack.

use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::lifecycle::{bind, start};
use crate::library::jdk::threads::{MAIN_GROUP, SYSTEM_GROUP};
use crate::library::prelude::*;
use crate::threads::{CENSUS, signals};

/// The threads that are yet to start, for as long as the early boot lasts.
static DEFERRED: Mutex<Option<Vec<Global>>> = Mutex::new(Some(Vec::new()));

/// `Thread.start`.
pub(crate) fn start_or_defer(parent: &Thread, object: Object) -> Result<()> {
    if let Some(deferred) = &mut *DEFERRED.lock().unwrap() {
        deferred.push(Global::new(Some(object)));
        return Ok(());
    }
    start(parent, object)
}

pub(crate) fn start_deferred(parent: &Thread) -> Result<()> {
    let deferred = DEFERRED.lock().unwrap().take().unwrap_or_default();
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
    (CENSUS.lock().unwrap().started == 1).then_some(StoredThreads {
        main: Global::new(main.java_thread(main)),
        hash_seed: main.hash_seed.get(),
        deferred: DEFERRED.lock().unwrap().clone()?,
        system_group: *SYSTEM_GROUP.get()?,
        main_group: *MAIN_GROUP.get()?,
    })
}

impl StoredThreads {
    /// Makes a bare thread the image's `main`.
    pub(crate) fn restore(self, main: &Thread) {
        bind(main, self.main.get(main).expect("it had its object"), false);
        main.hash_seed.set(self.hash_seed);
        *DEFERRED.lock().unwrap() = Some(self.deferred);
        SYSTEM_GROUP.get_or_init(|| self.system_group);
        MAIN_GROUP.get_or_init(|| self.main_group);
    }
}
