//! `tests/isolate`, on which every other test relies.

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::sandbox::{Run, Sandbox};

const ISOLATE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/isolate");

/// Runs `script` as if it were a test, after the shell commands of `caller`.
fn as_test(caller: &str, script: &str) -> Run {
    let (sandbox, mut shell) = (Sandbox::new(), Command::new("sh"));
    let test = sandbox.path("test-0123456789abcdef");
    symlink("/bin/sh", &test).unwrap();
    shell.arg("-c").arg(format!(r#"{caller}; exec env --block-signal "$@""#));
    Run::of(shell.args(["sh", ISOLATE]).arg(test).args(["-c", script]), 0)
}

#[test]
fn a_test_inherits_nothing_from_its_caller() {
    let script =
        "grep -E 'Sig(Blk|Ign)' /proc/self/status | xargs; umask; ulimit -n; ulimit -s; cat; env";
    let hostile = "trap '' INT HUP; umask 077; ulimit -Sn 64; ulimit -Ss 512; exec </etc/passwd; \
                   export _JAVA_OPTIONS=-Xmx1 LC_ALL=C";
    assert_eq!(as_test(hostile, script).stdout, as_test(":", script).stdout);
}

#[test]
fn a_command_that_hangs_is_ended() {
    let run = as_test("export OATMILL_COMMAND_SECONDS=1", "sleep 600; echo $?");
    assert_eq!(run.says("sleep 600").stdout, "137\n");
}
