//! Whether the cost of compiling follows the size of the job: oatmill beside itself.

use std::fs;

use oatmill_tests::scratch;
use tempfile::TempDir;

use crate::bench::Bench;
use crate::table::Goal::AtMost;
use crate::table::Row;
use crate::usage::Usage;

const ECJ: &str = "/usr/share/java/ecj.jar";
/// Of middling size, and called from other classes.
const EDITED_CLASS: &str = "org/eclipse/jdt/internal/compiler/ast/IfStatement.class";

type Cost = fn(&Usage) -> f64;

pub(crate) fn after_an_edit(bench: &Bench) -> Vec<Row> {
    let edited = generate(bench, &format!("edit {ECJ} {EDITED_CLASS}"));
    let rounds = bench.repeat("ecj", || {
        let folder = scratch();
        let mut compile = bench.oatmill("compile ecj.jar --strict");
        compile.env("OATMILL_CACHE", folder.path().join("cache"));
        [ECJ.into(), edited.path().join("edited.jar")].map(|version| {
            fs::copy(version, folder.path().join("ecj.jar")).expect("the JAR can be copied");
            Usage::within(folder.path(), &compile)
        })
    });
    let ratio = |name, cost: Cost| Row::new(name, &rounds, |[cold, warm]| cost(warm) / cost(cold));
    let cpu = ratio("Compile ecj again after one class changed: CPU / cold", |it| it.cpu_seconds);
    cpu.aiming(AtMost(0.1)).above([
        ratio("wall / cold", |it| it.wall_seconds),
        Row::new("cold, CPU (s)", &rounds, |[cold, _]| cold.cpu_seconds),
        Row::new("again, CPU (s)", &rounds, |[_, warm]| warm.cpu_seconds),
    ])
}

/// What the least input costs is taken off both sides, so that it hides no growth.
pub(crate) fn at_ten_times(bench: &Bench) -> Vec<Row> {
    /// A name, the JARs, the level, a title and the target. By default the longest methods are past
    /// the optimiser's limit, so only the other two levels show how each tier grows.
    const JOBS: [(&str, &str, &str, &str, f64); 4] = [
        ("input", "input", "default", "Ten times the input", 12.0),
        ("method", "method", "default", "Methods ten times as long", 11.0),
        ("quick", "method", "quick", "The same with --opt quick", 11.0),
        ("full", "method", "full", "The same with --opt full", 11.0),
    ];
    const COSTS: [(&str, &str, Cost); 2] =
        [("CPU", "s", |it| it.cpu_seconds), ("peak memory", "MB", |it| it.peak_megabytes)];

    let folder = generate(bench, "grow {jars}/junit4.jar");
    let mut rows = Vec::new();
    for &(name, job, level, title, target) in bench.wanted(&JOBS, |job| job.0) {
        let compile = |(jar, runs): &(String, u32)| {
            let once =
                |_| bench.compile_cold(folder.path(), &format!("{jar}.jar -j1 --opt {level}"));
            let all = (0..*runs).map(once).fold(Usage::default(), Usage::then);
            Usage { cpu_seconds: all.cpu_seconds / f64::from(*runs), ..all }
        };
        // CPU time comes in hundredths of a second, and the two small jobs may differ by only two.
        let jars = [("least".into(), 20), (format!("{job}-1"), 20), (format!("{job}-10"), 2)];
        let rounds = bench.repeat(name, || jars.each_ref().map(compile));
        for (what, unit, cost) in COSTS {
            let growth =
                Row::new(format!("{title}: growth of {what}"), &rounds, |[least, one, ten]| {
                    (cost(ten) - cost(least)) / (cost(one) - cost(least))
                });
            let details = ["fixed cost", "once", "ten times"].into_iter().enumerate();
            rows.extend(growth.aiming(AtMost(target)).above(details.map(|(index, size)| {
                Row::new(format!("{size} ({unit})"), &rounds, |round| cost(&round[index]))
            })));
        }
    }
    rows
}

pub(crate) fn with_a_million_methods(bench: &Bench) -> Vec<Row> {
    let folder = generate(bench, "many {jars}/h2.jar 1200000");
    let rounds = bench.repeat("huge", || bench.compile_cold(folder.path(), "many/*"));
    let peak =
        Row::new("1.2 million methods: peak memory (GB)", &rounds, |it| it.peak_megabytes / 1e3);
    peak.aiming(AtMost(2.0)).above([Row::new("wall (s)", &rounds, |it| it.wall_seconds)])
}

/// A folder with what `Generate.java` writes.
fn generate(bench: &Bench, arguments: &str) -> TempDir {
    let exports = ["", ".commons", ".tree"].map(|package| {
        format!("--add-exports=java.base/jdk.internal.org.objectweb.asm{package}=ALL-UNNAMED ")
    });
    let java = bench.java(&format!("{} {{benchmark}}/Generate.java {arguments}", exports.concat()));
    let folder = scratch();
    Usage::within(folder.path(), &java);
    folder
}
