//! Replaces calls of well-known methods by operations.

#[allow(dead_code)]
mod table;

use oatmill_ir::{Function, Program};

/// Replaces calls of well-known methods by operations.
pub fn intrinsics<'a>(_: &mut Function<'a>, _: &'a dyn Program) {}

/// Whether this pass replaces the calls of `method`, named by its declaring class. The inliner
/// leaves those.
#[allow(dead_code)]
pub(crate) fn covers(method: oatmill_model::MethodRef<'_>) -> bool {
    table::find(method).is_some()
}
