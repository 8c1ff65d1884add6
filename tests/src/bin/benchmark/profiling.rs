//! Call-heavy jobs, compiled ahead with and without the profile of an earlier run.

use oatmill_tests::scratch;

use crate::bench::Bench;
use crate::table::Goal::AtLeast;
use crate::table::Row;
use crate::usage::Usage;

/// A job's name, what is compiled for it, and its arguments. Each prints a checksum.
type Job = (&'static str, &'static str, &'static str);

/// Their time goes into calls between small methods of their own.
const CALL_HEAVY: [Job; 3] = [
    ("interfaces", "{long}", "-cp {long} Interfaces"),
    ("visitors", "{long}", "-cp {long} Visitors"),
    ("rules", "{long}", "-cp {long} Rules"),
];

/// These also spend much in `java.base`, which is not compiled again, and in large methods.
const MIXED: [Job; 4] = [
    ("streams", "{long}", "-cp {long} Streams"),
    ("javac", "jrt:jdk.compiler", "-cp {long} Javac {benchmark}/long"),
    ("rhino", "{jars}/js.jar", "-jar {jars}/js.jar -opt -1 {benchmark}/long/scheduler.js"),
    ("h2", "{long}:{jars}/h2.jar", "-cp {long}:{jars}/h2.jar Database"),
];

pub(crate) fn measure(bench: &Bench) -> Vec<Row> {
    let jobs = [&CALL_HEAVY[..], &MIXED].concat();
    let wanted = bench.wanted(&jobs, |job| job.0);
    let group = |title: &str, target, members: &[Job]| {
        let members = members.iter().filter(|job| wanted.contains(job));
        let title = format!("{title}, geometric mean: speed-up by a profile");
        Row::mean_of(&title, target, members.map(|job| rows(bench, job)).collect())
    };
    let call_heavy = group("Call-heavy jobs", Some(AtLeast(1.2)), &CALL_HEAVY);
    call_heavy.into_iter().chain(group("Other jobs", None, &MIXED)).collect()
}

/// The speed-up, and the time without a profile.
fn rows(bench: &Bench, (name, code, arguments): &Job) -> (Row, Row) {
    let folder = scratch();
    let oatmill = |words: String| Usage::within(folder.path(), &bench.oatmill(&words));
    let checksum = oatmill(format!("run --save-profile profile {arguments}")).printed;
    assert_ne!(checksum, "", "{name} prints no checksum");
    oatmill(format!("compile {code} --cpu native -o plain.oat"));
    oatmill(format!("compile {code} --cpu native -o guided.oat --profile profile"));
    // Code that moved up would be the same on both sides.
    let run = |file| {
        let usage = oatmill(format!("run --aot -Xjitsamples:0 --oat {file} {arguments}"));
        assert_eq!(usage.printed, checksum, "{name} has another checksum from {file}");
        usage.wall_seconds
    };
    // This fills the cache.
    run("plain.oat");
    let rounds = bench.repeat(name, || ["plain.oat", "guided.oat"].map(run));
    (
        Row::new(name, &rounds, |[plain, guided]| plain / guided),
        Row::new("without a profile (s)", &rounds, |[plain, _]| *plain),
    )
}
