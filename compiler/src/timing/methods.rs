//! The time of each method, and its sums.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;
use std::time::Duration;

use oatmill_classpath::ClassEntry;
use oatmill_model::{ClassName, Mutf8};
use oatmill_oat::Blob;
use oatmill_timings::{Growth, Lap};
use rustc_hash::FxHashMap;

use super::{Activity, Clock, DETAILED_METHODS, GroupTiming, MethodTiming, StageTiming};
use crate::Report;
use crate::plan::Task;

/// What a worker has measured of one method.
pub(crate) struct Timed {
    method: MethodTiming,
    lap: Lap,
    stretches: Vec<Activity>,
}

impl Timed {
    /// To be called on the thread that compiled the method.
    pub(crate) fn new(task: &Task<'_>, blobs: &[Blob], lap: Lap, clock: &Clock) -> Self {
        let (worst_stage, worst_time) = lap.worst_stage();
        let method = MethodTiming {
            name: task.method.reference().to_string(),
            input: 0,
            package: 0,
            tier: blobs.first().map(|blob| blob.tier().name()),
            bytecode_bytes: task.bytecode_size.into(),
            code_bytes: blobs.iter().map(|blob| blob.body().len() as u64).sum(),
            seconds: lap.time().as_nanos() as f64 / 1e9,
            worst_stage,
            worst_stage_seconds: worst_time.as_nanos() as f64 / 1e9,
            work: lap.work,
            stages: Vec::new(),
            interval: clock.interval(lap.start, lap.end),
        };
        let stretches = lap.stretches.iter().map(|stretch| Activity {
            name: stretch.stage,
            interval: clock.interval(stretch.start, stretch.end),
        });
        Self { method, stretches: stretches.collect(), lap }
    }
}

/// Gathers the methods of a job.
#[derive(Default)]
pub(crate) struct MethodLog<'a> {
    methods: Vec<MethodTiming>,
    inputs: Groups<String>,
    packages: Groups<&'a [u8]>,
    tiers: Groups<&'static str>,
    /// The last method's class, and the number of its input.
    host: Option<ClassName<'a>>,
    input: usize,
    stretches: Vec<Activity>,
    growth: Growth,
    /// The time and the place of each method that has its stages, the fastest on top.
    detailed: BinaryHeap<Reverse<(u64, usize)>>,
    /// For each, its code and its back end's time.
    targets: Vec<(u64, Duration)>,
}

impl<'a> MethodLog<'a> {
    pub(crate) fn add(&mut self, task: &Task<'a>, Timed { mut method, lap, stretches }: Timed) {
        if self.host.replace(task.host.name()) != Some(task.host.name()) {
            self.input = self.inputs.number(input_of(task.host), String::clone);
        }
        let dotted = |package: &&[u8]| ClassName(Mutf8(package)).dotted().to_string();
        method.input = self.input;
        method.package = self.packages.number(task.method.class().package(), dotted);
        self.inputs.sums[method.input].add(&method);
        self.packages.sums[method.package].add(&method);
        if let Some(tier) = method.tier.map(|tier| self.tiers.number(tier, |&it| it.into())) {
            self.tiers.sums[tier].add(&method);
        }
        self.detail_if_slow(&mut method, &lap);
        self.growth.add(method.bytecode_bytes, lap.stages);
        self.stretches.extend(stretches);
        self.methods.push(method);
    }

    /// Takes one worker's code and time for each target.
    pub(crate) fn add_targets(&mut self, sums: impl Iterator<Item = (u64, Duration)>) {
        for (index, (code_bytes, time)) in sums.enumerate() {
            self.targets.resize(self.targets.len().max(index + 1), Default::default());
            self.targets[index].0 += code_bytes;
            self.targets[index].1 += time;
        }
    }

    fn detail_if_slow(&mut self, method: &mut MethodTiming, lap: &Lap) {
        let key = Reverse((method.seconds.to_bits(), self.methods.len()));
        if self.detailed.len() == DETAILED_METHODS {
            let Some(Reverse((_, place))) = self.detailed.peek().copied().filter(|&it| key < it)
            else {
                return;
            };
            self.methods[place].stages = Vec::new();
            self.detailed.pop();
        }
        self.detailed.push(key);
        let stage =
            |&(name, time): &(_, Duration)| StageTiming { name, seconds: time.as_secs_f64() };
        method.stages.extend(lap.stages.iter().map(stage));
        method.stages.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    }

    pub(crate) fn finish(mut self, report: &mut Report) {
        let (input_places, package_places);
        (report.by_input, input_places) = self.inputs.slowest_first();
        (report.by_package, package_places) = self.packages.slowest_first();
        report.by_tier = self.tiers.slowest_first().0;
        for method in &mut self.methods {
            method.input = input_places[method.input];
            method.package = package_places[method.package];
        }
        // The bits of numbers that are not negative have the order of the numbers.
        self.methods.sort_by_cached_key(|method| Reverse(method.seconds.to_bits()));
        let target = |(name, &(code_bytes, time)): (&&str, &(u64, Duration))| GroupTiming {
            name: (*name).into(),
            methods: self.methods.len() as u64,
            bytecode_bytes: report.by_input.iter().map(|input| input.bytecode_bytes).sum(),
            code_bytes,
            seconds: time.as_secs_f64(),
        };
        report.by_target = report.targets.iter().zip(&self.targets).map(target).collect();
        report.by_method = self.methods;
        report.superlinear = self.growth.superlinear();
        report.timeline = self.stretches;
    }
}

/// The archive, module or folder that a class lies in.
fn input_of(class: ClassEntry<'_>) -> String {
    let origin = class.origin();
    let file = origin.file.to_string_lossy();
    let place = format!("/{}.class", String::from_utf8_lossy(class.name().bytes()));
    file.strip_suffix(&place).filter(|folder| !folder.is_empty()).unwrap_or(&file).to_owned()
}

impl GroupTiming {
    fn add(&mut self, method: &MethodTiming) {
        self.methods += 1;
        self.bytecode_bytes += method.bytecode_bytes;
        self.code_bytes += method.code_bytes;
        self.seconds += method.seconds;
    }
}

#[derive(Default)]
struct Groups<K> {
    numbers: FxHashMap<K, usize>,
    sums: Vec<GroupTiming>,
}

impl<K: Eq + Hash> Groups<K> {
    fn number(&mut self, key: K, name: impl FnOnce(&K) -> String) -> usize {
        *self.numbers.entry(key).or_insert_with_key(|key| {
            self.sums.push(GroupTiming { name: name(key), ..GroupTiming::default() });
            self.sums.len() - 1
        })
    }

    /// The groups, and the place there of each number.
    fn slowest_first(self) -> (Vec<GroupTiming>, Vec<usize>) {
        let mut numbered: Vec<_> = self.sums.into_iter().enumerate().collect();
        numbered.sort_by(|(_, a), (_, b)| b.seconds.total_cmp(&a.seconds));
        let mut places = vec![0; numbered.len()];
        numbered.iter().enumerate().for_each(|(place, &(number, _))| places[number] = place);
        (numbered.into_iter().map(|(_, sum)| sum).collect(), places)
    }
}
