//! Each method's calls and times, as text.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use oatmill_trace_file::{Measure, Total, Trace};

use super::{describe, milliseconds, percent};

/// The methods that took the most time of their own come first.
pub(super) fn of(trace: &Trace<'_>, measure: Measure) -> impl Display {
    let rows = trace.totals(measure).into_iter().zip(&trace.methods);
    let rows = rows.filter(|(total, _)| total.calls > 0);
    let mut rows = Vec::from_iter(rows.map(|(total, method)| (total, method.to_string())));
    rows.sort_by(|(left, left_name), (right, right_name)| {
        let rank = |total: &Total| Reverse((total.exclusive, total.inclusive, total.calls));
        (rank(left), left_name).cmp(&(rank(right), right_name))
    });
    let whole = rows.iter().map(|(total, _)| total.exclusive).sum();
    let time = move |part| format!("{:>13} {:>5.1}%", milliseconds(part), percent(part, whole));
    let interval = trace.summary.sampling_interval;
    fmt::from_fn(move |f| {
        writeln!(f, "{} ms of {}", milliseconds(whole), describe(measure))?;
        if let Some(interval) = interval {
            writeln!(f, "Sampled every {interval} us, so a call is a run of samples")?;
        }
        writeln!(f, "\n{:>20} {:>20} {:>11}  Method", "Exclusive ms", "Inclusive ms", "Calls")?;
        rows.iter().try_for_each(|(Total { calls, inclusive, exclusive }, name)| {
            writeln!(f, "{} {} {calls:>11}  {name}", time(*exclusive), time(*inclusive))
        })
    })
}
