//! Jobs that repeat in one process until their time has settled, so that no warming up counts.

use std::process::Command;

use oatmill_tests::scratch;

use crate::bench::{Bench, Job};
use crate::table::Goal::AtMost;
use crate::table::Row;
use crate::usage::Usage;

/// Each prints the milliseconds of one run, and a checksum.
const PROGRAMS: [Job; 15] = [
    ("json", "-cp {steady} Steady Json"),
    ("graphs", "-cp {steady} Steady Graphs"),
    ("collisions", "-cp {steady} Steady Collisions"),
    ("lists", "-cp {steady} Steady Lists"),
    ("arrays", "-Dsize=1 -cp {steady}:{long} Steady ArrayLoops"),
    ("floating-point", "-Dsize=1 -cp {steady}:{long} Steady FloatingPoint"),
    ("collections", "-Dsize=2 -cp {steady}:{long} Steady Containers"),
    ("strings", "-Dsize=5 -cp {steady}:{long} Steady Strings"),
    ("allocation", "-Dsize=5 -cp {steady}:{long} Steady Allocation"),
    ("interfaces", "-Dsize=15 -cp {steady}:{long} Steady Interfaces"),
    ("visitors", "-Dsize=12 -cp {steady}:{long} Steady Visitors"),
    ("rules", "-Dsize=20 -cp {steady}:{long} Steady Rules"),
    ("streams", "-Dsize=6 -cp {steady}:{long} Steady Streams"),
    ("exceptions", "-Dsize=30000 -cp {steady}:{long} Steady Exceptions"),
    ("locks", "-Dsize=4 -cp {steady}:{long} Steady Locks"),
];

/// The scripts call `Steady` themselves. Groovy's and JRuby's use `invokedynamic`.
const TOOLS: [Job; 6] = [
    ("javac", "-Dsize=1 -cp {steady}:{long} Steady Javac {benchmark}/long"),
    ("h2", "-Dsize=3000 -cp {steady}:{long}:{jars}/h2.jar Steady Database"),
    (
        "rhino",
        "-cp {steady}:{jars}/js.jar org.mozilla.javascript.tools.shell.Main -opt 9 {benchmark}/steady/orders.js",
    ),
    ("clojure", "-cp {steady}:{jars}/clojure.jar clojure.main {benchmark}/steady/orders.clj"),
    (
        "groovy",
        "-cp {steady}:/usr/share/groovy/embeddable/groovy-all-2.4.21-indy.jar groovy.ui.GroovyMain --indy {benchmark}/steady/orders.groovy",
    ),
    (
        "jruby",
        "-Djruby.home=/usr/share/jruby -Djruby.compile.invokedynamic=true -cp {steady}:/usr/share/jruby/lib/jruby.jar org.jruby.Main {benchmark}/steady/orders.rb",
    ),
];

pub(crate) fn measure(bench: &Bench) -> Vec<Row> {
    let jobs = [&PROGRAMS[..], &TOOLS].concat();
    let rows = |job: &Job| rows(bench, job, &bench.run(job.1), Some(1.5));
    let rows = bench.wanted(&jobs, |job| job.0).into_iter().map(rows).collect();
    Row::mean_of("Steady state, geometric mean: time / java's", Some(AtMost(1.1)), rows)
}

/// Each program has taught the cache in an earlier run.
pub(crate) fn without_jit(bench: &Bench) -> Vec<Row> {
    let cache = scratch();
    let oatmill = |arguments: &str| {
        let mut oatmill = bench.oatmill(arguments);
        oatmill.env("OATMILL_CACHE", cache.path()).env("OATMILL_NO_LEARN", "");
        oatmill
    };
    let rows = |job: &Job| {
        Usage::of(&oatmill(&format!("run --aot -Dwindows=1 {}", job.1)));
        Usage::of(&oatmill("cache wait"));
        rows(bench, job, &oatmill(&format!("run --aot -Xusejit:false {}", job.1)), None)
    };
    let rows = bench.wanted(&PROGRAMS, |job| job.0).into_iter().map(rows).collect();
    let title = "With a learned profile and no JIT, geometric mean: time / java's";
    Row::mean_of(title, Some(AtMost(1.35)), rows)
}

/// The ratio, and `java`'s time.
fn rows(bench: &Bench, (name, arguments): &Job, own: &Command, limit: Option<f64>) -> (Row, Row) {
    let rounds = bench.repeat(name, || {
        let lines = [own, &bench.java(arguments)].map(|it| Usage::of(it).printed);
        let [own, java] =
            lines.each_ref().map(|it| it.split_once(' ').expect("it prints two words"));
        assert_eq!(own.1, java.1, "{name} has another checksum on java");
        [own.0, java.0].map(|milliseconds| milliseconds.parse::<f64>().expect("a number"))
    });
    let ratio = Row::new(name, &rounds, |[own, java]| own / java);
    let ratio = limit.into_iter().fold(ratio, |row, limit| row.aiming(AtMost(limit)));
    (ratio, Row::new("java (ms)", &rounds, |[_, java]| *java))
}
