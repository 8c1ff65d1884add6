//! Figures from several rounds, and how they are printed.

#[derive(Clone, Copy)]
pub(crate) enum Goal {
    AtMost(f64),
    AtLeast(f64),
}

/// One figure, as each round found it.
pub(crate) struct Row {
    name: String,
    figures: Vec<f64>,
    /// The same of another build, if one is compared.
    others: Option<Vec<f64>>,
    target: Option<Goal>,
    /// How far it is indented under the row that it explains.
    depth: usize,
}

impl Row {
    pub(crate) fn new<T>(name: impl ToString, rounds: &[T], figure: impl Fn(&T) -> f64) -> Self {
        let figures = rounds.iter().map(figure).collect();
        Self { name: name.to_string(), figures, others: None, target: None, depth: 0 }
    }

    /// The geometric mean, in each round, of some jobs' ratios. Under it comes each ratio, with the
    /// row that explains it.
    pub(crate) fn mean_of(name: &str, target: Option<Goal>, jobs: Vec<(Self, Self)>) -> Vec<Self> {
        let Some((first, _)) = jobs.first() else { return Vec::new() };
        let mean = |round: usize| {
            let product: f64 = jobs.iter().map(|(ratio, _)| ratio.figures[round]).product();
            product.powf(1.0 / jobs.len() as f64)
        };
        let figures = (0..first.figures.len()).map(mean).collect();
        let mean = Self { name: name.into(), figures, others: None, target, depth: 0 };
        mean.above(jobs.into_iter().flat_map(|(ratio, detail)| ratio.above([detail])))
    }

    pub(crate) fn aiming(self, target: Goal) -> Self {
        Self { target: Some(target), ..self }
    }

    pub(crate) fn against(self, other: Self) -> Self {
        Self { others: Some(other.figures), ..self }
    }

    /// This row with others under it.
    pub(crate) fn above(self, details: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let details = details.into_iter().map(|row| Self { depth: row.depth + 1, ..row });
        [self].into_iter().chain(details).collect()
    }

    pub(crate) fn is_headline(&self) -> bool {
        self.depth == 0
    }
}

/// The median, the least and the most.
fn summary(figures: impl IntoIterator<Item = f64>) -> [f64; 3] {
    let mut sorted = Vec::from_iter(figures);
    sorted.sort_by(f64::total_cmp);
    let last = sorted.len() - 1;
    [sorted[last / 2].midpoint(sorted[last.div_ceil(2)]), sorted[0], sorted[last]]
}

pub(crate) fn print(title: &str, rows: &[Row]) {
    let is_compared = rows.iter().any(|row| row.others.is_some());
    let comparison = if is_compared { "    other  / other" } else { "" };
    println!("\n{title:<60}   median    least     most{comparison}  target");
    for row in rows {
        let [median, least, most] = summary(row.figures.iter().copied());
        let comparison = row.others.as_ref().map_or_else(String::new, |others| {
            let [other, ..] = summary(others.iter().copied());
            let [ratio, ..] = summary(row.figures.iter().zip(others).map(|(own, it)| own / it));
            format!("{other:>9.3}{ratio:>9.3}")
        });
        let verdict = |is_met| if is_met { "met" } else { "MISSED" };
        let target = match row.target {
            Some(Goal::AtMost(limit)) => format!("  <= {limit} {}", verdict(median <= limit)),
            Some(Goal::AtLeast(limit)) => format!("  >= {limit} {}", verdict(median >= limit)),
            None => String::new(),
        };
        let name = "  ".repeat(row.depth) + &row.name;
        println!("{name:<60}{median:>9.3}{least:>9.3}{most:>9.3}{comparison}{target}");
    }
}
