//! What the launcher sets for a program that gets Android's classes.

use std::env;
use std::path::PathBuf;

use oatmill_runtime::{Android, Config};

/// On Android these are UTF-8 in any locale.
const ENCODINGS: [&str; 3] = ["file.encoding", "stderr.encoding", "stdout.encoding"];

/// The folder of the JARs that are part of Android.
pub(crate) fn android_libraries() -> PathBuf {
    let named = env::var_os("OATMILL_ANDROID_JARS").filter(|folder| !folder.is_empty());
    named.map_or("/usr/share/java".into(), PathBuf::from)
}

pub(super) fn configure(config: &mut Config, android: Android, libraries: PathBuf) {
    (config.android, config.android_libraries) = (android, libraries);
    for name in ENCODINGS.into_iter().filter(|_| android != Android::Absent) {
        config.properties.entry(name.into()).or_insert("UTF-8".into());
    }
}
