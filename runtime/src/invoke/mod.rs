//! The VM's side of `java.lang.invoke`.

use crate::prelude::*;

/// Links the `CallDynamic` at `offset` in `host`, and returns an adapter with that instruction's
/// type. Each site links once, to one adapter or one error, however many threads ask.
pub(crate) fn link_site(thread: &Thread, host: Method, offset: u32) -> Result<Method> {
    unimplemented!()
}
