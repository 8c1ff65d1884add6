//! How a floor holds what the boot gives it from above.

use std::ops::Deref;
use std::sync::OnceLock;

/// A reference that is given once, before its first use.
pub(crate) struct Given<T: ?Sized + 'static>(OnceLock<&'static T>);

impl<T: ?Sized> Given<T> {
    pub(crate) const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub(crate) fn give(&self, value: &'static T) {
        assert!(self.0.set(value).is_ok(), "there is one runtime to a process");
    }
}

impl<T: ?Sized> Deref for Given<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.get().expect("the boot has given it")
    }
}
