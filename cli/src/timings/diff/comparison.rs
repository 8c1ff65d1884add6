//! Two reports, side by side.

use std::collections::{BTreeMap, HashMap};

use oatmill_compiler::{MethodTiming, Report};
use oatmill_timings::{Row, Samples};
use serde::Serialize;

const LISTED_METHODS: usize = 10;

/// Something that a stage counts, and that two runs of one build agree on.
type Count = (&'static str, fn(&Row) -> Option<u64>);

pub(super) const INSTRUCTIONS: &str = "instructions";
const COUNTS: [Count; 4] = [
    ("work", |row| Some(row.work)),
    ("visits", |row| Some(row.effect?.visits)),
    ("arena_bytes", |row| Some(row.effect?.arena_bytes)),
    (INSTRUCTIONS, |row| row.instructions),
];

#[derive(Clone, Copy, Serialize)]
pub(super) struct Pair<T> {
    pub(super) old: T,
    pub(super) new: T,
}

impl<T> Pair<T> {
    fn map<U>(self, figure: impl Fn(T) -> U) -> Pair<U> {
        Pair { old: figure(self.old), new: figure(self.new) }
    }
}

#[derive(Serialize)]
pub(super) struct Comparison<'r> {
    pub(super) totals: Totals,
    /// Those of either report, the largest change of time first.
    pub(super) stages: Vec<Stage<'r>>,
    /// There are none if a report lists none.
    pub(super) methods: Option<Methods<'r>>,
    /// The names of those that both reports have.
    #[serde(skip)]
    pub(super) counts: Vec<&'static str>,
}

#[derive(Serialize)]
pub(super) struct Totals {
    pub(super) methods: Pair<u64>,
    pub(super) bytecode_bytes: Pair<u64>,
    pub(super) code_bytes: Pair<u64>,
    pub(super) cpu_seconds: Pair<f64>,
}

#[derive(Serialize)]
pub(super) struct Stage<'r> {
    pub(super) name: &'r str,
    pub(super) seconds: Pair<f64>,
    pub(super) spread_seconds: Pair<Option<f64>>,
    /// Whether the change of time is within noise, if there were enough runs to tell.
    pub(super) is_noise: Option<bool>,
    pub(super) counts: BTreeMap<&'static str, Pair<u64>>,
}

#[derive(Serialize)]
pub(super) struct Methods<'r> {
    /// How many have other work.
    pub(super) changed: usize,
    /// These two are unknown for a summary.
    pub(super) added: Option<usize>,
    pub(super) removed: Option<usize>,
    /// Those whose work changed most.
    pub(super) listed: Vec<Method<'r>>,
}

#[derive(Serialize)]
pub(super) struct Method<'r> {
    pub(super) name: &'r str,
    pub(super) seconds: Pair<f64>,
    pub(super) work: Pair<u64>,
    pub(super) code_bytes: Pair<u64>,
}

impl<'r> Comparison<'r> {
    pub(super) fn new(old: &'r Report, new: &'r Report) -> Self {
        let reports = Pair { old, new };
        let is_shared = |(_, count): &Count| {
            [old, new].iter().all(|it| it.stages.rows().iter().any(|row| count(row) > Some(0)))
        };
        let counts: Vec<_> = COUNTS.into_iter().filter(is_shared).collect();
        let mut rows = BTreeMap::new();
        for (side, report) in [old, new].into_iter().enumerate() {
            for row in report.stages.rows() {
                rows.entry(row.name.as_str()).or_insert([None; 2])[side] = Some(row);
            }
        }
        let stage = |(name, [old, new]): (_, [_; 2])| Stage::new(name, Pair { old, new }, &counts);
        let mut stages: Vec<_> = rows.into_iter().map(stage).collect();
        let shift = |it: &Stage<'_>| (it.seconds.new - it.seconds.old).abs();
        stages.sort_by(|a, b| shift(b).total_cmp(&shift(a)));
        Self {
            totals: Totals {
                methods: reports.map(|report| report.methods.compiled),
                bytecode_bytes: reports.map(|report| report.bytecode_bytes),
                code_bytes: reports.map(|report| report.code_bytes),
                cpu_seconds: reports.map(|report| report.cpu_seconds),
            },
            stages,
            methods: Methods::new(old, new),
            counts: counts.iter().map(|&(name, _)| name).collect(),
        }
    }
}

impl<'r> Stage<'r> {
    fn new(name: &'r str, rows: Pair<Option<&Row>>, counts: &[Count]) -> Self {
        let samples = rows.map(|row| Samples(row.map_or(&[], |row| &row.samples)));
        let count = |&(name, count): &Count| (name, rows.map(|it| it.and_then(count).unwrap_or(0)));
        Self {
            name,
            seconds: rows.map(|row| row.map_or(0.0, |row| row.seconds)),
            spread_seconds: samples.map(|it| (it.0.len() > 1).then(|| it.spread())),
            is_noise: samples.old.differ_from(samples.new).map(|differs| !differs),
            counts: counts.iter().map(count).collect(),
        }
    }
}

impl<'r> Methods<'r> {
    fn new(old: &'r Report, new: &'r Report) -> Option<Self> {
        if old.by_method.is_empty() || new.by_method.is_empty() {
            return None;
        }
        let mut gone: HashMap<_, _> = old.by_method.iter().map(|it| (&it.name, it)).collect();
        let pair = |new: &'r MethodTiming| Some(Pair { old: gone.remove(&new.name)?, new });
        let mut pairs: Vec<_> = new.by_method.iter().filter_map(pair).collect();
        let is_whole = old.unlisted_methods == 0 && new.unlisted_methods == 0;
        let added = is_whole.then_some(new.by_method.len() - pairs.len());

        // The time of a method whose work is equal has changed only by noise.
        pairs.retain(|it| it.old.work != it.new.work);
        pairs
            .sort_by_key(|it| (std::cmp::Reverse(it.old.work.abs_diff(it.new.work)), &it.new.name));
        let listed = pairs.iter().take(LISTED_METHODS).map(|pair| Method {
            name: &pair.new.name,
            seconds: pair.map(|it| it.seconds),
            work: pair.map(|it| it.work),
            code_bytes: pair.map(|it| it.code_bytes),
        });
        let removed = is_whole.then_some(gone.len());
        Some(Self { changed: pairs.len(), added, removed, listed: listed.collect() })
    }
}
