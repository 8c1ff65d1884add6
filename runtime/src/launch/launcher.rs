//! The half of `java`'s launcher that is written in Java.

use crate::classes::jdk::{ByRelease, KnownClass, KnownField, KnownMethod};
use crate::library::jdk::properties::VERSION;
use crate::library::prelude::*;

static LAUNCHER: KnownClass = KnownClass::new("sun/launcher/LauncherHelper");
/// It takes whether to complain on the error stream, a [`LaunchMode`] and what that names.
pub(crate) static LOAD_MAIN_CLASS: KnownMethod =
    LAUNCHER.method("checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;");

/// It takes whether to use the error stream, the option, and the sizes of the heap and of a stack.
pub(crate) static SHOW_SETTINGS: KnownMethod =
    LAUNCHER.method("showSettings", "(ZLjava/lang/String;JJJ)V");
pub(crate) static SHOW_RESOLVED_MODULES: KnownMethod =
    LAUNCHER.method("showResolvedModules", "()V");
pub(crate) static LIST_MODULES: KnownMethod = LAUNCHER.method("listModules", "()V");
pub(crate) static DESCRIBE_MODULE: KnownMethod =
    LAUNCHER.method("describeModule", "(Ljava/lang/String;)V");

/// It takes whether to use the error stream.
pub(crate) static PRINT_VERSION: KnownMethod = VERSION.method("print", "(Z)V");

pub(crate) enum LaunchMode {
    Class = 1,
    Jar = 2,
    Module = 3,
    Source = 4,
}

/// The field whose lowest bit the launcher sets if it finds a `main` without parameters.
static TAKES_NO_ARGUMENTS: ByRelease<Option<KnownField>, 3> = ByRelease([
    (17, None),
    (21, Some(LAUNCHER.field("mainType"))),
    (25, Some(LAUNCHER.field("noArgMain"))),
]);

/// Whether the `main` that [`LOAD_MAIN_CLASS`] has chosen takes the program's arguments.
pub(crate) fn main_takes_arguments(thread: &Thread) -> bool {
    TAKES_NO_ARGUMENTS.as_ref().is_none_or(|field| field.get_static(thread).int() & 1 == 0)
}
