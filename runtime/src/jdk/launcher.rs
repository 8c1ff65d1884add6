//! The half of `java`'s launcher that is written in Java.

use super::{ByRelease, KnownClass, KnownField, KnownMethod};
use crate::prelude::*;

static LAUNCHER: KnownClass = KnownClass::new("sun/launcher/LauncherHelper");
/// It takes whether to complain on the error stream, a [`LaunchMode`] and what that names.
pub(crate) static LOAD_MAIN_CLASS: KnownMethod =
    LAUNCHER.method("checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;");

static VERSION: KnownClass = KnownClass::new("java/lang/VersionProps");
pub(crate) static PRINT_VERSION: KnownMethod = VERSION.method("print", "(Z)V");

/// The option that turns on the features that a release has in preview.
pub(crate) const ENABLE_PREVIEW: &str = "--enable-preview";

pub(crate) enum LaunchMode {
    Class = 1,
    Jar = 2,
    Module = 3,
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
