//! The Java Native Interface.

use crate::prelude::*;

/// Links a native method if need be, and calls it. See [`crate::call::call_words`].
pub(crate) fn call_native(thread: &Thread, method: Method, args: &[u64]) -> Result<u64> {
    unimplemented!()
}

/// Loads our `libjvm.so` and the JDK's `libjava.so`.
pub(crate) fn start(jdk_home: &std::path::Path) -> std::io::Result<()> {
    unimplemented!()
}
