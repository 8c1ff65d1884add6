//! The system properties that come from the VM. `libjava.so` supplies those of the platform.

use super::{Native, natives};
use crate::library::jdk::{platform_text, properties};
use crate::library::prelude::*;

pub(super) const NATIVES: &[Native] = natives! {
    "jdk/internal/util/SystemProps$Raw" {
        "vmProperties" => vm_properties,
    }
};

/// Names and values in turn.
fn vm_properties(thread: &Thread) -> Result<Object<'_>> {
    let is_withheld = properties::boots_impersonally() && properties::are_unmade(thread);
    let all = if is_withheld { properties::impersonal() } else { properties::real() };
    platform_text::decode_all(thread, &Vec::from_iter(all.iter().flat_map(<[_; 2]>::from)))
}
