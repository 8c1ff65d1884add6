//! Strings.

use super::{KnownClass, KnownField};

pub(crate) static STRING: KnownClass = KnownClass::new("java/lang/String");
pub(crate) static STRING_VALUE: KnownField = STRING.field("value");
pub(crate) static STRING_CODER: KnownField = STRING.field("coder");
