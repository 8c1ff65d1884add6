//! What `kill -QUIT` prints.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use oatmill_tests::output_of;

use crate::sandbox::{Sandbox, class_files};

#[test]
fn it_shows_held_locks_and_deadlocks() {
    let sandbox = Sandbox::new();
    sandbox.write_classes("stuck", &class_files(&["tracing/Stuck.java"]));
    // The timer ends a program that never answers.
    let mut launcher = sandbox.launcher("-XX:SelfDestructTimer=4 -cp stuck Stuck");
    let mut child = launcher.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().as_deref(), Some("stuck"));
    output_of(Command::new("sh").args(["-c", &format!("kill -QUIT {}", child.id())]));
    let dump: Vec<_> = lines.by_ref().take_while(|line| line != "Found 1 deadlock.").collect();
    assert!(child.wait().unwrap().success());

    let dump = dump.join("\n");
    let address_after = |text: &str| {
        let (_, rest) = dump.split_once(text).unwrap_or_else(|| panic!("no {text:?} in:\n{dump}"));
        rest.split_once('>').unwrap().0
    };
    let monitor = address_after("Stuck.wantLock(Stuck.java:8)\n\t- locked <");
    assert_eq!(address_after("\t- waiting to lock <"), monitor);
    assert_eq!(address_after("\"holder\":\n  waiting to lock monitor <"), monitor);
    let lock = address_after("Locked ownable synchronizers:\n\t- <");
    assert_eq!(address_after("\"parked\":\n  waiting for ownable synchronizer <"), lock);
    assert!(
        dump.contains("(a java.lang.Class for Stuck),\n  which is held by \"parked\""),
        "{dump}"
    );
}
