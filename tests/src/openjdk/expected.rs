//! The list of the tests that are known to fail.

use std::collections::HashMap;
use std::sync::LazyLock;

pub(super) const FILE: &str = "tests/openjdk/expected-failures.txt";

static REASONS: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| parse(include_str!("../../openjdk/expected-failures.txt")));

/// Why the test fails, if it is listed.
pub(super) fn reason(test: &str) -> Option<&'static str> {
    REASONS.get(test).copied()
}

/// A paragraph is a comment with a reason, and then the tests that fail for it.
fn parse(text: &str) -> HashMap<&str, &str> {
    let mut reasons = HashMap::new();
    for paragraph in text.split("\n\n") {
        let reason = paragraph.lines().next().and_then(|line| line.strip_prefix("# "));
        for test in paragraph.lines().filter(|line| !line.starts_with('#')) {
            reasons
                .insert(test, reason.unwrap_or_else(|| panic!("{FILE} has no reason for {test}")));
        }
    }
    reasons
}
