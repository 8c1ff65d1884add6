//! The text form, which `docs/ir.md` teaches. A function prints with `Display`, and [`parse`]
//! gives it back with nothing lost but the numbers of its values and blocks.

mod assumptions;
mod kernels;
mod lines;
mod names;
mod operands;
mod parser;
mod printer;
mod scanner;
#[cfg(test)]
mod tests;

pub use lines::numbered_lines;
pub use parser::{ParseError, parse};
pub use printer::Printer;

use oatmill_model::CallKind;

/// The NaNs that are written `NaN`. Any other is written as its bits.
const FLOAT_NAN: u32 = 0x7fc0_0000;
const DOUBLE_NAN: u64 = 0x7ff8_0000_0000_0000;

/// How each value of [`crate::Method::names_interface`] is spelled.
const TAGS: [(Option<bool>, &str); 3] =
    [(None, "untagged"), (Some(false), "of_class"), (Some(true), "of_interface")];

/// The tag that goes without saying.
fn usual_tag(kind: CallKind) -> Option<bool> {
    Some(kind == CallKind::Interface)
}
