//! Makes the classes that stay forget those that are being unloaded (JLS 12.7).
//!
//! A loader that is not built in has a [`Group`], and so has a hidden class that is not strongly tied
//! to its loader. A class's supertypes, and all that its code has resolved, are classes that its
//! loader has initiated, and that loader's group needs theirs. So only the tables that lead the
//! other way are left to purge.

use super::constraints::Constraints;
use super::{accounting, method};
use crate::classes::CLASSES;
use crate::classes::prelude::*;
use crate::memory::SHAPES;

/// The world is stopped, and nothing has been freed yet.
pub(crate) fn purge() {
    accounting::discharge(Class::awake().filter(|class| class.is_dying()));
    SHAPES.retain(|shape| !shape.group.is_dying());
    method::purge();
    Constraints::lock().purge();
    CLASSES.loader.loaders.purge();
    CLASSES.module.named.purge();
    let loaders =
        CLASSES.loader.loaders.entries().into_iter().map(|entry| entry.1).chain([Loader::boot()]);
    let unnamed = loaders.filter_map(|loader| loader.0.unnamed_module.get().copied());
    for module in unnamed.chain(CLASSES.module.named.entries().into_iter().map(|entry| entry.1)) {
        module.purge();
    }
}
