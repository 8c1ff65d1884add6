//! The system properties that come from the VM. `libjava.so` supplies those of the platform.

use super::{Native, natives};
use crate::config::config;
use crate::jdk::{self, early};
use crate::prelude::*;
use crate::strings;

pub(super) const NATIVES: &[Native] = natives! {
    "jdk/internal/util/SystemProps$Raw" {
        "vmProperties" => vm_properties,
    }
};

/// Where `System.loadLibrary` looks after `LD_LIBRARY_PATH`: OpenJDK's folders, with Debian's.
fn library_folders() -> String {
    let host = format!("{}-linux-gnu", std::env::consts::ARCH);
    format!(
        "/usr/java/packages/lib:/usr/lib/{host}/jni:/lib/{host}:/usr/lib/{host}:\
         /usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib"
    )
}

fn vm_properties(thread: &Thread) -> Result<Object> {
    strings::new_array(thread, &early_properties())
}

/// Those that the early boot is given: keys and values in turn. The JDK keeps a key's last value.
pub(crate) fn early_properties() -> Vec<String> {
    let home = config().jdk_home.to_string_lossy();
    let boot_library_path = format!("{home}/lib");
    let library_path = match std::env::var("LD_LIBRARY_PATH") {
        Ok(path) if !path.is_empty() => format!("{path}:{}", library_folders()),
        _ => library_folders(),
    };
    let release = jdk::release().to_string();
    let mode = if config().compiled.is_empty() { "interpreted mode" } else { "mixed mode" };
    let own = [
        ("java.class.path", ""),
        ("java.home", &home),
        ("java.library.path", &library_path),
        ("java.vm.info", mode),
        ("java.vm.name", "oatmill"),
        ("java.vm.specification.name", "Java Virtual Machine Specification"),
        ("java.vm.specification.vendor", "Oracle Corporation"),
        ("java.vm.specification.version", &release),
        ("java.vm.vendor", "oatmill"),
        ("java.vm.version", env!("CARGO_PKG_VERSION")),
        ("jdk.debug", "release"),
        ("sun.boot.library.path", &boot_library_path),
        ("sun.java.launcher", "SUN_STANDARD"),
    ];
    // Without it, the JDK has no `CompilationMXBean`.
    let compiler = config().jit.map(|_| ("sun.management.compiler", "oatmill JIT"));
    let given = config().properties.iter().map(|(key, value)| (key.as_str(), value.as_str()));
    let given = given.filter(|(key, _)| early::sees_property(key));
    own.into_iter()
        .chain(compiler)
        .chain(given)
        .flat_map(<[&str; 2]>::from)
        .map(String::from)
        .collect()
}
