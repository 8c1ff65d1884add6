//! Replaces calls by the bodies of their callees.

use oatmill_ir::{Function, Program};

/// Replaces calls by the bodies of their callees.
pub fn inline<'a>(_: &mut Function<'a>, _: &'a dyn Program) {}
