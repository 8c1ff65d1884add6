//! Takes any bytes through each of oatmill's parsers, and asks for all that the result has.
//!
//! Each function says whether the bytes were accepted, and panics only on a bug. `tests/fuzz` calls
//! them under libFuzzer, and this crate's own tests on seeded mutations. Nothing here links
//! Cranelift, which would make an instrumented build slow.

mod classes;
mod mir;
mod oat;
mod profile;
mod trace;

pub use classes::{OBJECT, class_path, jimage};
pub use mir::mir;
pub use oat::oat;
pub use profile::profile;
pub use trace::trace;

/// Makes text of it, and drops that.
fn print(value: impl std::fmt::Display) {
    std::hint::black_box(value.to_string());
}
