//! Sizes as `java` takes them.

/// Reads a number of bytes, or of the unit `k`, `m`, `g` or `t` that follows in either case.
pub(crate) fn parse_size(text: &str) -> Option<u64> {
    let (number, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let power = ["", "k", "m", "g", "t"].iter().position(|own| own.eq_ignore_ascii_case(unit))?;
    number.parse::<u64>().ok()?.checked_mul(1 << (10 * power))
}
