//! What several measurements of one thing say.

/// The times of one thing in several runs.
#[derive(Clone, Copy, Debug)]
pub struct Samples<'a>(pub &'a [f64]);

/// With fewer on either side, not even a complete separation is unlikely enough.
const MIN_SAMPLES: usize = 4;
/// Chance goes further in one case of twenty.
const MAX_DEVIATIONS: f64 = 1.96;

impl Samples<'_> {
    /// The middle one, or the mean of the middle two.
    pub fn median(self) -> f64 {
        let mut sorted = self.0.to_vec();
        sorted.sort_by(f64::total_cmp);
        match sorted.len() {
            0 => 0.0,
            count => sorted[(count - 1) / 2].midpoint(sorted[count / 2]),
        }
    }

    /// Half of their range.
    pub fn spread(self) -> f64 {
        let [least, most] = [f64::min, f64::max].map(|pick| self.0.iter().copied().reduce(pick));
        least.zip(most).map_or(0.0, |(least, most)| (most - least) / 2.0)
    }

    /// Whether the two differ by more than noise, if there are enough of both to tell. They do if
    /// Mann and Whitney's rank test says so at 5%, and the medians lie further apart than either's
    /// spread, since a machine's speed drifts between two series more than within one.
    pub fn differ_from(self, other: Self) -> Option<bool> {
        if self.0.len().min(other.0.len()) < MIN_SAMPLES {
            return None;
        }
        let pairs = self.0.iter().flat_map(|own| other.0.iter().map(move |it| own.total_cmp(it)));
        let lead = pairs.map(|order| order as i64).sum::<i64>().abs() as f64 / 2.0;
        let [m, n] = [self, other].map(|samples| samples.0.len() as f64);
        let deviation = (m * n * (m + n + 1.0) / 12.0).sqrt();
        let distance = (self.median() - other.median()).abs();
        Some(
            lead - 0.5 > MAX_DEVIATIONS * deviation && distance > self.spread().max(other.spread()),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_must_stand_out_of_the_noise() {
        let old = Samples(&[10.0, 10.2, 9.9, 10.1]);
        assert_eq!((old.median(), (old.spread() * 100.0).round()), (10.05, 15.0));
        for (new, differs) in [
            (&[11.0, 11.2, 10.9, 11.1][..], Some(true)),
            (&[9.0, 9.1, 9.2, 9.3, 9.0], Some(true)),
            (&[10.0, 10.2, 9.9, 10.1], Some(false)),
            (&[11.0, 11.2, 9.8, 11.1], Some(false)),
            (&[10.3, 10.4, 10.5, 30.0], Some(false)),
            (&[20.0, 20.0, 20.0], None),
        ] {
            assert_eq!(old.differ_from(Samples(new)), differs, "{new:?}");
            assert_eq!(Samples(new).differ_from(old), differs, "{new:?}");
        }
    }
}
