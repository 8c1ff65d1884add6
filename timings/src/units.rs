//! Times in the unit that fits them.

use std::fmt;

/// Prints with three or four digits, as `2.41 s`, `13.2 ms` or `87 µs`, and takes a width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seconds(pub f64);

/// From the least time that rounds to each form: its factor, its decimals and its unit.
const FORMS: [(f64, f64, usize, &str); 3] =
    [(0.999_95, 1.0, 2, "s"), (0.000_999_5, 1e3, 1, "ms"), (f64::NEG_INFINITY, 1e6, 0, "µs")];

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let &(_, factor, decimals, unit) =
            FORMS.iter().find(|form| self.0 >= form.0).unwrap_or(&FORMS[0]);
        f.pad(&format!("{:.decimals$} {unit}", self.0 * factor))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_time_rounds_to_nothing_or_to_a_thousand() {
        let times = [0.0, 87e-6, 999.6e-6, 0.0132, 0.999_96, 2.414];
        let expected = ["0 µs", "87 µs", "1.0 ms", "13.2 ms", "1.00 s", "2.41 s"];
        assert_eq!(times.map(|time| Seconds(time).to_string()), expected);
    }
}
