//! What other modules keep for each attached thread.
//!
//! A `thread_local!` with a destructor will not do. C may call Java from a destructor of its own, or
//! as the process exits, and Rust's have run by then.

use std::any::Any;
use std::cell::OnceCell;

/// A list of values, each of another type.
#[derive(Default)]
pub(super) struct Locals(OnceCell<Box<(Box<dyn Any>, Self)>>);

impl Locals {
    #[inline]
    pub(super) fn get<T: Any + Default>(&self) -> &T {
        let mut rest = self;
        loop {
            let (value, next) =
                &**rest.0.get_or_init(|| Box::new((Box::new(T::default()), Self::default())));
            match value.downcast_ref() {
                Some(value) => return value,
                None => rest = next,
            }
        }
    }
}
