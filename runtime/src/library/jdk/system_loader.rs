//! Puts another loader in the place of the JDK's loader of the class path.

use crate::classes::jdk::lang::{CLASS_LOADER, THREAD};
use crate::classes::jdk::loading::LOADER_NAME_AND_ID;
use crate::classes::jdk::{KnownClass, KnownField, KnownMethod};
use crate::library::prelude::*;

static SYSTEM_LOADER: KnownField = CLASS_LOADER.field("scl");
static CONTEXT_LOADER: KnownField = THREAD.field("contextClassLoader");
static CURRENT_THREAD: KnownMethod = THREAD.method("currentThread", "()Ljava/lang/Thread;");
static BUILT_IN_LOADER: KnownClass = KnownClass::new("jdk/internal/loader/BuiltinClassLoader");
pub(crate) static OWN_CLASS_PATH: KnownField = BUILT_IN_LOADER.field("ucp");

/// The system class loader, unless `java.system.class.loader` has named one.
pub(crate) fn application_loader(thread: &Thread) -> Option<Object<'_>> {
    let loader = SYSTEM_LOADER.get_static(thread).object();
    loader.filter(|&loader| BUILT_IN_LOADER.has_instance(loader))
}

/// Leaves the application loader only its modules. Messages call its successor by its name.
pub(crate) fn replace(thread: &Thread, application: Object, successor: Object) -> Result<()> {
    OWN_CLASS_PATH.set(application, None::<Object>);
    LOADER_NAME_AND_ID.set(successor, LOADER_NAME_AND_ID.get(thread, application));
    SYSTEM_LOADER.set_static(successor);
    let main = CURRENT_THREAD.call(thread, &[])?.object().expect("the main thread has its object");
    CONTEXT_LOADER.set(main, successor);
    Ok(())
}
