//! The releases of the JDK, and what differs between them.

use std::ops::Deref;
use std::sync::LazyLock;

use oatmill_classpath::Constants;

use crate::classes;

/// The releases of the JDK that programs run on.
pub const RELEASES: [u16; 3] = [17, 21, 25];

/// A class file's major version less its release.
const VERSION_OFFSET: u16 = 44;

/// The newest version of class files that the JDK knows, which is that of its own.
pub(crate) static CLASS_VERSION: LazyLock<u16> =
    LazyLock::new(|| match classes::object_file().constants() {
        Constants::Jvm(pool) => pool.version(),
        Constants::Dex(_) => unreachable!("a JDK holds class files"),
    });

/// That of this process's JDK.
#[inline]
pub(crate) fn release() -> u16 {
    *CLASS_VERSION - VERSION_OFFSET
}

/// Values in the order of the releases from which each holds. It stands for the one that holds now.
pub(crate) struct ByRelease<T, const N: usize = 2>(pub(crate) [(u16, T); N]);

impl<T, const N: usize> Deref for ByRelease<T, N> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        let row = self.0.iter().rfind(|&&(first, _)| first <= release());
        &row.expect("the launcher refuses older releases").1
    }
}
