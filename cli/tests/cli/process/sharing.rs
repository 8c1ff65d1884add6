//! What a process inherits, and what the runtime shares with a library: signals, floating point,
//! streams and the exit.

use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use oatmill_tests::{jdk_home, output_of};

use crate::sandbox::{Run, Sandbox, own_file, under};

const NEAREST_THIRD: &str = "0x1.5555555555555p-2";

/// It also has `libsharing.so`.
fn sandbox() -> Sandbox {
    let (sandbox, mut cc) = (super::sandbox(), Command::new("cc"));
    cc.args(["-shared", "-fPIC", "-o"]).arg(sandbox.path("libsharing.so"));
    for headers in ["include", "include/linux"] {
        cc.arg("-I").arg(jdk_home().join(headers));
    }
    output_of(cc.arg(own_file("process/sharing.c")).arg("-lm"));
    sandbox
}

fn sharing(sandbox: &Sandbox, steps: &str) -> Command {
    sandbox.launcher(&format!("--aot -Djava.library.path=. -cp programs Sharing {steps}"))
}

#[test]
fn signals_that_were_blocked_at_the_start_still_come() {
    let sandbox = sandbox();
    let mut blocked = under(&["env", "--block-signal"], &sharing(&sandbox, "null terminate"));
    assert_eq!(Run::of(&mut blocked, 143).stdout, "null\nhook\n");
}

#[test]
fn a_library_and_the_runtime_each_get_their_own_faults() {
    let sandbox = sandbox();
    let mut earlier = sharing(&sandbox, "fault null fault");
    earlier.env("LD_PRELOAD", sandbox.path("libsharing.so")).env("INSTALL_AT_LOAD", "1");
    let later = sharing(&sandbox, "install-and-pass-on fault null fault");
    let mut interposed = sharing(&sandbox, "install fault null fault");
    interposed.env("LD_PRELOAD", jdk_home().join("lib/libjsig.so"));
    for mut launcher in [earlier, later, interposed] {
        assert_eq!(Run::of(&mut launcher, 0).stdout, "rescued\nnull\nrescued\n");
    }
}

#[test]
fn a_fault_that_nobody_handles_is_reported() {
    let sandbox = sandbox();
    let output = sharing(&sandbox, "fault").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.signal(), Some(6), "{message}");
    assert!(message.contains("SIGSEGV") && message.contains("Java_Sharing_fault"), "{message}");
}

#[test]
fn loading_a_library_leaves_floating_point_as_it_was() {
    let sandbox = sandbox();
    let mut preloaded = sharing(&sandbox, "divide");
    preloaded.env("LD_PRELOAD", sandbox.path("libsharing.so"));
    for mut launcher in [sharing(&sandbox, "divide"), preloaded] {
        assert_eq!(Run::of(&mut launcher, 0).stdout.trim(), NEAREST_THIRD);
    }
}

#[test]
fn no_thread_calls_a_library_that_the_exit_is_destroying() {
    let sandbox = sandbox();
    for steps in ["leave-a-daemon", "leave-a-daemon exit"] {
        Run::of(&mut sharing(&sandbox, steps), 0);
    }
}

#[test]
fn streams_that_are_closed_or_full_do_no_harm() {
    let sandbox = sandbox();
    let mut launcher = sharing(&sandbox, "gc null");
    launcher.env("JDK_JAVA_OPTIONS", "-verbose:gc").stderr(File::create("/dev/full").unwrap());
    assert_eq!(Run::of(&mut launcher, 0).stdout, "null\n");
    Run::of(&mut under(&["sh", "-c", r#"exec "$@" <&- >&- 2>&-"#, "sh"], &launcher), 0);
}
