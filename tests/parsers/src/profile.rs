//! The compiler's own modules for text profiles, which its crate has only along with Cranelift.

#![expect(dead_code, unreachable_pub, reason = "the compiler uses and exports more of them")]

#[path = "../../../compiler/src/profile/rule.rs"]
mod rule;
#[path = "../../../compiler/src/profile/table.rs"]
mod table;
#[path = "../../../compiler/src/profile/wildcards.rs"]
mod wildcards;
#[path = "../../../compiler/src/profile/writing.rs"]
mod writing;

use oatmill_classpath::dex::profile::BinaryProfile;
use rule::Rule;
use table::Table;

/// A profile of either form. Text counts if it has a rule, and whatever is written of it must read back.
pub fn profile(bytes: &[u8]) -> bool {
    if BinaryProfile::recognizes(bytes) {
        return BinaryProfile::parse(bytes).is_ok();
    }
    let mut table = Table::default();
    let rules = lines(bytes).filter_map(|line| Rule::parse(line).ok());
    let count = rules.map(|rule| table.add_rule(rule)).count();
    table.entries.iter().for_each(|entry| _ = table.flags(entry.method));
    for line in lines(&table.text()) {
        if let Err(problem) = Rule::parse(line) {
            panic!("{}: {problem}", line.escape_ascii());
        }
    }
    count > 0
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
}
