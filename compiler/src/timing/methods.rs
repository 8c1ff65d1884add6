//! Sums up the workers' logs of methods.

use std::cmp::Reverse;
use std::hash::Hash;

use oatmill_classpath::ClassEntry;
use oatmill_model::{ClassName, Mutf8};
use rustc_hash::FxHashMap;

use super::method_log::seconds;
use super::{DETAILED_METHODS, GroupTiming, MethodLog, MethodTiming};
use crate::Report;

/// Fills in the report's methods, their groups and their stretches.
pub(crate) fn sum_up(mut logs: Vec<MethodLog<'_, '_>>, report: &mut Report) {
    let (mut inputs, mut packages, mut tiers) =
        (Groups::default(), Groups::default(), Groups::default());
    for MethodLog { methods, tasks, .. } in &mut logs {
        // A hidden class is in its host's package.
        let (mut host, mut input, mut package) = (None, 0, 0);
        for (method, task) in methods.iter_mut().zip(&*tasks) {
            if host.replace(task.host.name()) != Some(task.host.name()) {
                let dotted = |package: &&[u8]| ClassName(Mutf8(package)).dotted().to_string();
                input = inputs.number(input_of(task.host), String::clone);
                package = packages.number(task.method.class().package(), dotted);
            }
            (method.input, method.package) = (input, package);
            inputs.sums[input].add(method);
            packages.sums[package].add(method);
            if let Some(tier) = method.tier.map(|tier| tiers.number(tier, |&it| it.into())) {
                tiers.sums[tier].add(method);
            }
        }
    }
    let (input_places, package_places);
    (report.by_input, input_places) = inputs.slowest_first();
    (report.by_package, package_places) = packages.slowest_first();
    report.by_tier = tiers.slowest_first().0;
    report.by_target = targets(&logs, report);
    report.timeline = logs.iter().flat_map(|log| &log.stretches).copied().collect();

    let methods = logs.into_iter().map(|log| log.methods).reduce(|mut all, more| {
        all.extend(more);
        all
    });
    report.by_method = methods.unwrap_or_default();
    // The bits of numbers that are not negative have the order of the numbers.
    report.by_method.sort_by_cached_key(|method| Reverse(method.seconds.to_bits()));
    for (place, method) in report.by_method.iter_mut().enumerate() {
        (method.input, method.package) =
            (input_places[method.input], package_places[method.package]);
        if place >= DETAILED_METHODS {
            method.stages = Vec::new();
        }
    }
}

fn targets(logs: &[MethodLog<'_, '_>], report: &Report) -> Vec<GroupTiming> {
    let target = |(index, &name): (usize, &&str)| {
        let sums = || logs.iter().filter_map(|log| log.targets.get(index));
        GroupTiming {
            name: name.into(),
            methods: report.by_input.iter().map(|input| input.methods).sum(),
            bytecode_bytes: report.by_input.iter().map(|input| input.bytecode_bytes).sum(),
            code_bytes: sums().map(|sum| sum.0).sum(),
            seconds: seconds(sums().map(|sum| sum.1).sum()),
        }
    };
    report.targets.iter().enumerate().map(target).filter(|it| it.methods > 0).collect()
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
