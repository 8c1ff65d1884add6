//! How a type carries an upper floor's data, which it cannot name.
//!
//! Each owner has one type of annex, so reading it takes no test of the type.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::OnceLock;

/// The type that an `Owner`'s annex holds.
///
/// # Safety
///
/// No other type implements it for the same owner.
pub(crate) unsafe trait AnnexOf<Owner>: Any + Send + Sync {}

/// A field of an `Owner` that is filled once.
pub(crate) struct Annex<Owner>(OnceLock<Box<dyn Any + Send + Sync>>, PhantomData<fn() -> Owner>);

// It holds only what is `Sync`.
impl<Owner> std::panic::RefUnwindSafe for Annex<Owner> {}

impl<Owner> Annex<Owner> {
    pub(crate) const fn new() -> Self {
        Self(OnceLock::new(), PhantomData)
    }

    #[inline]
    pub(crate) fn get<T: AnnexOf<Owner>>(&self) -> Option<&T> {
        self.0.get().map(|value| Self::cast(&**value))
    }

    #[inline]
    pub(crate) fn get_or_init<T: AnnexOf<Owner>>(&self, make: impl FnOnce() -> T) -> &T {
        Self::cast(&**self.0.get_or_init(|| Box::new(make())))
    }

    #[inline]
    fn cast<T: AnnexOf<Owner>>(value: &dyn Any) -> &T {
        debug_assert!(value.is::<T>());
        // SAFETY: only an `AnnexOf<Owner>` is put in, and there is one such type.
        unsafe { &*std::ptr::from_ref(value).cast() }
    }
}
