//! Real tools, on `oatmill run --aot` with a warm cache, on `java`, and on `java -Xint`.

use std::path::Path;

use oatmill_tests::{Inputs, WORKLOADS, jdk_home, scratch};

use crate::sorted;
use crate::usage::Usage;

const ROUNDS: usize = 3;

pub(crate) fn print(oatmill: &Path) {
    let (folder, jdk) = (scratch(), jdk_home().display().to_string());
    let inputs = Inputs::new(folder.path().join("inputs"));
    let cache = format!("OATMILL_CACHE={}/cache", folder.path().display());
    let (oatmill, java) = (oatmill.display().to_string(), format!("{jdk}/bin/java"));
    let own = ["env", &cache, &oatmill, "run", "--aot", "--jdk", &jdk];
    let measure = |launcher: &[&str], steps: &[&str]| {
        let folder = scratch();
        let step = |step: &&str| {
            let launcher = launcher.iter().map(|&word| word.to_owned());
            Usage::of(launcher.chain(inputs.arguments(step)), folder.path())
        };
        steps.iter().map(step).fold(Usage::default(), Usage::then)
    };

    println!("{:<20}{:>27}{:>27}{:>18}", "", "wall (s)", "peak memory (MB)", "time / that of");
    let contenders = format!("{:>9}{:>9}{:>9}", "oatmill", "java", "-Xint");
    println!("{:<20}{contenders}{contenders}{:>9}{:>9}  target", "tool", "java", "-Xint");
    for workload in &WORKLOADS {
        // This fills the cache.
        measure(&own, workload.steps);
        let rounds = [(); ROUNDS].map(|()| {
            [
                measure(&own, workload.steps),
                measure(&[&java], workload.java_steps),
                measure(&[&java, "-Xint"], workload.java_steps),
            ]
        });
        let medians = |figure: fn(&Usage) -> f64| {
            [0, 1, 2].map(|it| sorted(rounds.iter().map(|round| figure(&round[it])))[ROUNDS / 2])
        };
        let (times, peaks) = (medians(|it| it.wall_seconds), medians(|it| it.peak_megabytes));
        let ratios = [times[0] / times[1], times[0] / times[2]];
        let cells = |figures: &[f64], digits: usize| {
            figures.iter().map(|figure| format!("{figure:>9.digits$}")).collect::<String>()
        };
        let cells = cells(&times, 2) + &cells(&peaks, 0) + &cells(&ratios, 2);
        println!("{:<20}{cells}  <= 1.0", workload.name);
    }
}
