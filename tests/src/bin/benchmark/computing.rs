//! Jobs of a second or more on `java`, in which the quality of code and collector counts.

use crate::bench::{Bench, Job};
use crate::table::Goal::AtMost;
use crate::table::Row;
use crate::usage::Usage;

/// Each prints a checksum. The property `size` cuts it short.
pub(crate) const JOBS: [Job; 12] = [
    ("arrays", "-cp {long} ArrayLoops"),
    ("floating-point", "-cp {long} FloatingPoint"),
    ("collections", "-cp {long} Containers"),
    ("strings", "-cp {long} Strings"),
    ("allocation", "-cp {long} Allocation"),
    ("interfaces", "-cp {long} Interfaces"),
    ("streams", "-cp {long} Streams"),
    ("exceptions", "-cp {long} Exceptions"),
    ("locks", "-cp {long} Locks"),
    ("javac", "-cp {long} Javac {benchmark}/long"),
    ("rhino", "-jar {jars}/js.jar -opt -1 {benchmark}/long/scheduler.js"),
    ("h2", "-cp {long}:{jars}/h2.jar Database"),
];

pub(crate) const C1: &str = "-XX:TieredStopAtLevel=1";

/// Each peer's name, its flags, and our target.
const PEERS: [(&str, &str, f64); 2] = [("C1", C1, 1.0), ("java", "", 1.5)];

/// Wall times.
struct Round {
    own: f64,
    peers: [f64; PEERS.len()],
}

pub(crate) fn measure(bench: &Bench) -> Vec<Row> {
    let measure = |job: &Job| {
        // This fills the cache.
        Usage::of(&bench.run(job.1));
        (job.0, bench.repeat(job.0, || round(bench, job)))
    };
    let jobs: Vec<_> = bench.wanted(&JOBS, |job| job.0).into_iter().map(measure).collect();
    let mut rows = Vec::new();
    for (peer, (peer_name, _, target)) in PEERS.into_iter().enumerate() {
        let ratio = |(name, rounds): &(_, Vec<Round>)| {
            let time = Row::new(format!("{peer_name} (s)"), rounds, |it| it.peers[peer]);
            (Row::new(name, rounds, |round| round.own / round.peers[peer]), time)
        };
        let title = format!("Long jobs, geometric mean: wall / {peer_name}'s");
        rows.extend(Row::mean_of(&title, Some(AtMost(target)), jobs.iter().map(ratio).collect()));
    }
    rows
}

fn round(bench: &Bench, (name, arguments): &Job) -> Round {
    let own = Usage::of(&bench.run(arguments));
    let peers = PEERS.map(|(_, flags, _)| {
        let peer = Usage::of(&bench.java(&format!("{flags} {arguments}")));
        assert_ne!(peer.printed, "", "{name} prints no checksum");
        assert_eq!(own.printed, peer.printed, "{name} has another checksum on java");
        peer.wall_seconds
    });
    eprintln!("  oatmill {:.2} s, C1 {:.2} s, java {:.2} s", own.wall_seconds, peers[0], peers[1]);
    Round { own: own.wall_seconds, peers }
}
