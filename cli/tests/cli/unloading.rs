//! A program that keeps dropping classes stays within its limits. The runtime tests check what is
//! unloaded, and when.

use std::sync::LazyLock;

use crate::sandbox::{ClassFiles, Run, Sandbox, class_files};

/// Runs the benchmark's program, with `java`'s options and its own arguments.
#[track_caller]
fn churn(options: &str, arguments: &str) -> Run {
    static CLASSES: LazyLock<ClassFiles> =
        LazyLock::new(|| class_files(&["../../../tests/benchmark/Churn.java"]));
    let sandbox = Sandbox::new();
    sandbox.write_classes("churn", &CLASSES);
    sandbox.launch(&format!("--no-oat {options} -cp churn Churn {arguments}"), 0)
}

#[test]
fn memory_stays_flat() {
    let run = churn("-Xmx32m -XX:MaxMetaspaceSize=2m", "20000 101 2");
    let peak = |line: &str| line.split_once(' ').unwrap().1.parse::<f64>().unwrap();
    let peaks = Vec::from_iter(run.stdout.lines().map(peak));
    // The later classes would take over 50 MB if they stayed.
    assert!(peaks[9] - peaks[4] < 15.0, "{peaks:?}");
}

#[test]
fn classes_that_grow_bring_a_collection_and_are_logged() {
    let run = churn("-Xms1g -verbose:class", "12000 12000 1");
    let unloaded = run.stdout.matches("[info][class,unload] unloading class Churn$Script").count();
    assert!(unloaded > 5000, "{unloaded}");
}

#[test]
fn the_code_cache_is_used_again() {
    let run = churn("-Xbatch -verbose:jit -Xjitmaxsize:64k", "1500 1 1");
    let sizes = run.stderr.lines().filter_map(|line| {
        line.split_once(" bytes at ")?.0.rsplit_once(' ')?.1.parse::<u32>().ok()
    });
    let compiled: u32 = sizes.sum();
    assert!(compiled > 2 * (64 << 10), "{compiled}");
    assert!(!run.stderr.contains("the code cache is full"));
}
