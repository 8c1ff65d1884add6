//! The natives of strings and floating-point numbers.

use super::{Native, natives};
use crate::classes::strings;
use crate::library::prelude::*;

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/Double" {
        "doubleToRawLongBits" => |_: &Thread, value: f64| Ok(value.to_bits().cast_signed()),
        "longBitsToDouble" => |_: &Thread, bits: i64| Ok(f64::from_bits(bits.cast_unsigned())),
    }
    "java/lang/Float" {
        "floatToRawIntBits" => |_: &Thread, value: f32| Ok(value.to_bits().cast_signed()),
        "intBitsToFloat" => |_: &Thread, bits: i32| Ok(f32::from_bits(bits.cast_unsigned())),
    }
    "java/lang/String" {
        "intern" => |thread: &'t Thread, string: Object| Ok(strings::intern(thread, string)),
    }
    "java/lang/StringUTF16" {
        "isBigEndian" => |_: &Thread| Ok(cfg!(target_endian = "big")),
    }
};
