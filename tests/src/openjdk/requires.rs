//! The conditions of `@requires`, for a server VM of which no particular collector or tool is asked.

use std::env::consts::ARCH;

/// Any other name is `null`, which also counts as false.
const PROPERTIES: &[(&str, &str)] = &[
    ("os.family", "linux"),
    ("os.name", "Linux"),
    ("sun.arch.data.model", "64"),
    ("vm.bits", "64"),
    ("vm.compMode", "Xmixed"),
    ("vm.compiler1.enabled", "true"),
    ("vm.compiler2.enabled", "true"),
    ("vm.debug", "false"),
    ("vm.flavor", "server"),
    ("vm.graal.enabled", "false"),
];

type Operator = (&'static str, fn(&str, &str) -> bool);

/// From the loosest to the tightest, and with each before any that is a part of it.
const OPERATORS: &[Operator] = &[
    ("|", |a, b| a == "true" || b == "true"),
    ("&", |a, b| a == "true" && b == "true"),
    ("==", |a, b| a.eq_ignore_ascii_case(b)),
    ("!=", |a, b| !a.eq_ignore_ascii_case(b)),
    // Patterns ask for features of the processor, which a plain VM does not promise.
    ("~=", |_, _| false),
    (">=", |a, b| number(a) >= number(b)),
    ("<=", |a, b| number(a) <= number(b)),
    (">", |a, b| number(a) > number(b)),
    ("<", |a, b| number(a) < number(b)),
];

pub(super) fn holds(condition: &str) -> bool {
    value(condition) == "true"
}

fn value(text: &str) -> String {
    let text = text.trim();
    for (sign, apply) in OPERATORS {
        if let Some((left, right)) = split(text, sign) {
            return apply(&value(left), &value(right)).to_string();
        }
    }
    match text.as_bytes() {
        [b'!', ..] => (!holds(&text[1..])).to_string(),
        [b'(', .., b')'] => value(&text[1..text.len() - 1]),
        [b'"', .., b'"'] => text[1..text.len() - 1].into(),
        [b'0'..=b'9', ..] | b"true" | b"false" => text.into(),
        b"os.arch" => ARCH.replace("x86_64", "amd64"),
        b"os.simpleArch" | b"vm.simpleArch" => ARCH.replace("x86_64", "x64"),
        b"os.maxMemory" => memory().to_string(),
        _ => PROPERTIES.iter().find(|it| it.0 == text).map_or("null", |it| it.1).into(),
    }
}

/// Splits at a sign that is outside brackets and quotes.
fn split<'t>(text: &'t str, sign: &str) -> Option<(&'t str, &'t str)> {
    let is_outside = |before: &str| {
        let count = |mark| before.matches(mark).count();
        count('(') == count(')') && count('"').is_multiple_of(2)
    };
    let (at, _) = text.match_indices(sign).find(|&(at, _)| is_outside(&text[..at]))?;
    Some((&text[..at], &text[at + sign.len()..]))
}

fn number(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit =
        ["", "k", "m", "g"].iter().position(|it| it.eq_ignore_ascii_case(&text[digits.len()..]))?;
    Some(digits.parse::<u64>().ok()? << (10 * unit))
}

fn memory() -> u64 {
    let info = std::fs::read_to_string("/proc/meminfo").expect("/proc is mounted");
    info.split_whitespace().nth(1).and_then(number).expect("it starts with the total") << 10
}

#[cfg(test)]
mod tests {
    use super::holds;

    #[test]
    fn conditions_nest() {
        assert!(holds(r#"(os.family == "windows" | vm.bits == 64) & !vm.debug"#));
        assert!(holds("vm.opt.TieredStopAtLevel == null & os.maxMemory >= 1M"));
        assert!(!holds(r#"!(os.family != "mac") | vm.cds"#));
        assert!(!holds("os.maxMemory > 100000g"));
    }
}
