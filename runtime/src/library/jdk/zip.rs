//! What `Inflater`'s natives know by name.

use crate::classes::jdk::{KnownClass, KnownField};
use crate::library::prelude::*;

static INFLATER: KnownClass = KnownClass::new("java/util/zip/Inflater");
pub(crate) static INPUT_CONSUMED: KnownField = INFLATER.field("inputConsumed");
pub(crate) static OUTPUT_CONSUMED: KnownField = INFLATER.field("outputConsumed");

pub(crate) const DATA_FORMAT: Exception =
    Exception(ClassName::plain("java/util/zip/DataFormatException"));
