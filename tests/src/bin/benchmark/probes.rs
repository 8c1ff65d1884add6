//! What programs do in hot paths, one operation at a time, once it has warmed up.

use oatmill_tests::output_of;

use crate::bench::Bench;
use crate::table::Goal::AtMost;
use crate::table::Row;

const PROGRAM: &str = "-cp {probes} Probes";

pub(crate) fn measure(bench: &Bench) -> Vec<Row> {
    let names = output_of(&mut bench.java(PROGRAM));
    let rows = |name: &&str| {
        let arguments = format!("{PROGRAM} {name}");
        let rounds = bench.repeat(name, || {
            let lines =
                [bench.run(&arguments), bench.java(&arguments)].map(|mut it| output_of(&mut it));
            let [own, java] = lines.each_ref().map(|line| Vec::from_iter(line.split_whitespace()));
            assert_eq!(own[2], java[2], "{name} has another checksum");
            [own[1], java[1]].map(|nanoseconds| nanoseconds.parse::<f64>().expect("a number"))
        });
        let ratio = Row::new(name, &rounds, |[own, java]| own / java).aiming(AtMost(2.5));
        (ratio, Row::new("java (ns)", &rounds, |[_, java]| *java))
    };
    let names = Vec::from_iter(names.lines());
    let probes = bench.wanted(&names, |name| name).into_iter().map(rows).collect();
    Row::mean_of("The probes, geometric mean: time / java's", Some(AtMost(1.15)), probes)
}
