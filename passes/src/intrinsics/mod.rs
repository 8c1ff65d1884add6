//! Replaces calls of well-known methods by operations.

use oatmill_ir::{Function, Program};

/// Replaces calls of well-known methods by operations.
pub fn intrinsics<'a>(_: &mut Function<'a>, _: &'a dyn Program) {}

/// Whether this pass may replace a call of `method`, named by its declaring class. The inliner leaves those.
#[allow(dead_code)]
pub(crate) fn covers(_method: oatmill_model::MethodRef<'_>) -> bool {
    false
}
