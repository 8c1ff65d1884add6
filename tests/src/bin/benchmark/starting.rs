//! Jobs so short that `java` spends them starting and warming up.

use std::process::Command;
use std::thread;

use oatmill_tests::{files_written, scratch};

use crate::bench::{Bench, Job, SETTLING};
use crate::table::Goal::AtMost;
use crate::table::Row;
use crate::usage::{Usage, timed};

const HELLO: &str = "hello";
pub(crate) const JOBS: [Job; 6] = [
    (HELLO, "-cp {small} Hello"),
    ("javac", "-m jdk.compiler/com.sun.tools.javac.Main -d out {benchmark}/long/ArrayLoops.java"),
    (
        "ecj",
        "-cp {jars}/ecj.jar org.eclipse.jdt.internal.compiler.batch.Main \
         -11 -proc:none -nowarn -d out {benchmark}/long/ArrayLoops.java",
    ),
    ("rhino", "-jar {jars}/js.jar {own}/script.js"),
    (
        "h2",
        "-cp {jars}/h2.jar org.h2.tools.RunScript -url jdbc:h2:mem: \
         -script {benchmark}/small/sales.sql -showResults",
    ),
    (
        "baksmali",
        "-cp {jars}/baksmali.jar org.jf.baksmali.Main d -o out \
         {apps}/tests/com.teleca.jamendo_35.apk",
    ),
];

/// A round times the shortest job this often.
const HELLOS_IN_A_ROUND: usize = 10;

pub(crate) fn measure(bench: &Bench) -> Vec<Row> {
    let jobs = bench.wanted(&JOBS, |job| job.0);
    for (_, arguments) in &jobs {
        Usage::of(&bench.run(arguments));
    }
    thread::sleep(SETTLING);
    let mut rows = Vec::new();
    for &(name, arguments) in jobs {
        let contenders = || [bench.run(arguments), bench.java(arguments)];
        compare_results(name, contenders());
        let (title, target, runs) = match name {
            HELLO => ("Hello world".to_owned(), 0.3, HELLOS_IN_A_ROUND),
            _ => (format!("A small job in {name}"), 0.33, 1),
        };
        let time = |mut command| timed(scratch().path(), &mut command).0 * 1e3;
        let times =
            bench.repeat(name, || Vec::from_iter((0..runs).map(|_| contenders().map(time))));
        rows.extend(beside_java(&format!("{title}: wall"), "ms", &times.concat(), target));
        if name != HELLO {
            let peaks = bench.repeat(name, || contenders().map(|it| Usage::of(&it).peak_megabytes));
            rows.extend(beside_java(&format!("{title}: peak memory"), "MB", &peaks, 0.75));
        }
    }
    rows
}

fn compare_results(name: &str, contenders: [Command; 2]) {
    let [own, java] = contenders.map(|mut command| {
        let folder = scratch();
        (timed(folder.path(), &mut command).1, files_written(folder.path()))
    });
    assert_eq!(own.0, java.0, "{name} prints something else on java");
    assert!(own.1 == java.1, "{name} writes something else on java");
}

fn beside_java(title: &str, unit: &str, rounds: &[[f64; 2]], target: f64) -> Vec<Row> {
    let ratio = Row::new(format!("{title} / java's"), rounds, |[own, java]| own / java);
    ratio.aiming(AtMost(target)).above([
        Row::new(format!("oatmill ({unit})"), rounds, |[own, _]| *own),
        Row::new(format!("java ({unit})"), rounds, |[_, java]| *java),
    ])
}
