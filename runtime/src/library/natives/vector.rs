//! The vector API, which runs on the JDK's own scalar code.

use super::{Native, natives};
use crate::classes::strings;
use crate::library::prelude::*;

pub(super) const NATIVES: &[Native] = natives! {
    "jdk/internal/vm/vector/VectorSupport" {
        "getCPUFeatures" => |thread: &'t Thread| strings::new(thread, ""),
        "getMaxLaneCount" => |_: &Thread| Ok(NO_VECTOR_UNIT),
        "registerNatives" => |_: &Thread| Ok(0),
    }
};

/// What HotSpot answers without its optimising compiler.
const NO_VECTOR_UNIT: i32 = -1;
