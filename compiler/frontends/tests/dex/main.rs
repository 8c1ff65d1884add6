//! The DEX front end, on methods that `smali` assembles.

mod hostile;
mod listing;
mod opcodes;
mod support;
mod verification;

use support::{Case, check};

#[test]
fn registers_are_typed_by_their_uses() {
    check(&Case::parse_all(include_str!("typing.cases")));
}

#[test]
fn control_flow_and_handlers_keep_their_meaning() {
    check(&Case::parse_all(include_str!("control.cases")));
}

#[test]
fn invalid_methods_are_rejected() {
    check(&Case::parse_all(include_str!("rejected.cases")));
}
