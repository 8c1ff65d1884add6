//! A bug on request, for the tests of the tools that find bugs. A release build has none.

use std::env;
use std::sync::LazyLock;

use oatmill_ir::{BinaryOp, Function, Op};

use crate::{Pass, Pattern};

/// With `OATMILL_PLANT=PASS:PATTERN`, that pass turns each `xor` of those methods into an `or`.
pub(crate) fn spoil(pass: Pass, function: &mut Function<'_>) {
    static PLACE: LazyLock<Option<(Pass, Pattern)>> = LazyLock::new(|| {
        let place = env::var("OATMILL_PLANT").ok()?;
        let (pass, pattern) = place.split_once(':')?;
        Some((pass.parse().ok()?, Pattern::new(pattern)))
    });
    if PLACE.as_ref().is_some_and(|place| place.0 == pass && place.1.matches(function.method)) {
        for inst in function.per_inst(()).keys() {
            if function[inst].op == Op::Binary(BinaryOp::Xor) {
                function[inst].op = Op::Binary(BinaryOp::Or);
            }
        }
    }
}
