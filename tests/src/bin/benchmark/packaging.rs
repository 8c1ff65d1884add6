//! What a package costs to make, and how it starts beside a run from a warm cache.

use std::thread;

use oatmill_tests::scratch;

use crate::bench::{Bench, SETTLING};
use crate::table::Goal::AtMost;
use crate::table::Row;
use crate::usage::{Usage, timed};

/// A name, a program, the arguments that it is trained and timed with, and its target in MB.
const JOBS: [(&str, &str, &str, Option<f64>); 4] = [
    ("hello", "-cp {small} Hello", "", Some(50.0)),
    (
        "h2",
        "-cp {jars}/h2.jar org.h2.tools.RunScript",
        "-url jdbc:h2:mem: -script {benchmark}/small/sales.sql -showResults",
        Some(90.0),
    ),
    ("rhino", "-jar {jars}/js.jar", "{own}/script.js", None),
    (
        "javac",
        "-m jdk.compiler/com.sun.tools.javac.Main",
        "-d out {benchmark}/long/ArrayLoops.java",
        None,
    ),
];
const STARTS_IN_A_ROUND: usize = 10;

pub(crate) fn measure(bench: &Bench) -> Vec<Row> {
    let mut rows = Vec::new();
    for &(name, program, arguments, megabytes) in bench.wanted(&JOBS, |job| job.0) {
        let folder = scratch();
        let making = bench.oatmill(&format!("package -o packaged {program} -- {arguments}"));
        let cpu = Usage::within(folder.path(), &making).cpu_seconds;
        let file = folder.path().join("packaged");
        let size = [file.metadata().unwrap().len() as f64 / 1e6];
        let size = Row::new("its size (MB)", &size, |size| *size);

        let contenders =
            || [bench.command(&file, arguments), bench.run(&format!("{program} {arguments}"))];
        let [own, warm] = contenders().map(|command| Usage::of(&command).printed);
        assert_eq!(own, warm, "the package of {name} prints something else");
        thread::sleep(SETTLING);
        let time = |mut command| timed(scratch().path(), &mut command).0;
        let starts = || Vec::from_iter((0..STARTS_IN_A_ROUND).map(|_| contenders().map(time)));
        let starts = bench.repeat(name, starts).concat();
        rows.extend(
            Row::new(format!("Packaging {name}: CPU (s)"), &[cpu], |cpu| *cpu)
                .aiming(AtMost(30.0))
                .above([
                    match megabytes {
                        Some(most) => size.aiming(AtMost(most)),
                        None => size,
                    },
                    Row::new("its wall / a warm run's", &starts, |[own, warm]| own / warm)
                        .aiming(AtMost(1.1)),
                ]),
        );
    }
    rows
}
