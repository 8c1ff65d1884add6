//! What `--list-missing` prints.

use std::cmp::Reverse;

use oatmill_classpath::{Dex, dex_in};
use oatmill_compiler::{Report, Source};
use oatmill_model::ClassName;
use oatmill_runtime::is_supplied;

/// A line for each class that a run would lack too: its name, how many classes name it, and the first
/// of those.
pub(super) fn listing(report: &Report, inputs: &[Source]) -> String {
    let is_dex = |input: &Source| matches!(input, Source::Path(it) if dex_in(it) == Dex::Code);
    let mut rows = Vec::from_iter(&report.referrers);
    if !rows.is_empty() && inputs.iter().any(is_dex) {
        rows.retain(|(name, _)| !is_supplied(ClassName::plain(&name.replace('.', "/"))));
    }
    rows.sort_by_key(|(_, referrers)| Reverse(referrers.len()));
    let line = |(name, referrers): (&String, &Vec<String>)| {
        format!("{} {} {}\n", name.escape_debug(), referrers.len(), referrers[0].escape_debug())
    };
    rows.into_iter().map(line).collect()
}
