//! Portable code, which serves a class of any loader (`docs/learning.md`).

use oatmill_classpath::Class as Parsed;

use super::Image;
use crate::execution::prelude::*;
use crate::ground::config::{ClassSource, config};

/// The code for a class that is about to be defined, if there is any. Otherwise it is to be learned.
pub(crate) fn admit(class: &Parsed, source: ClassSource<'_>) -> Option<&'static Image> {
    let store = config().store.as_ref()?;
    if !class.methods().any(|method| method.has_code()) {
        return None;
    }
    let digest = class.digest();
    let entry = store.portable(digest).and_then(|file| Some((file, file.class(class.name())?)));
    match entry.filter(|(_, entry)| entry.digest() == Some(digest)) {
        Some((file, entry)) => Image::claim(file, entry),
        None => {
            store.note_class(class, source);
            None
        }
    }
}

/// Tells the store of a method that is about to be interpreted for the first time.
pub(crate) fn note_interpreted(method: Method) {
    let class = method.class();
    if let (Some(store), None) = (&config().store, class.image())
        && !class.module().is_from_jdk()
    {
        store.note_method(method.reference());
    }
}

/// Gives a method that has been profiled its portable code back, for as long as the JIT takes.
pub(crate) fn reinstate(method: Method) {
    if method.class().image().is_some_and(|code| code.is_portable())
        && let Some(entry) = method.stored_entry()
    {
        method.set_entry(entry);
    }
}
