//! What runs out is an exception, after which the program goes on.

use super::sandbox;
use crate::sandbox::{Run, under};

/// What `Strained` prints under these limits of `prlimit`'s, before it shows that it goes on.
#[track_caller]
fn strain(limits: &[&str], options: &str, resource: &str) -> String {
    let sandbox = sandbox();
    // The limits are for the run, and not for the compiler.
    sandbox.launch("--aot -cp programs Strained nothing", 0);
    let launcher = sandbox.launcher(&format!("--aot {options} -cp programs Strained {resource}"));
    let run = Run::of(&mut under(&[&["prlimit"], limits].concat(), &launcher), 0);
    assert_eq!(run.stderr, "");
    run.stdout.strip_suffix("goes on\n").expect("it goes on").to_owned()
}

#[test]
fn a_limited_address_space_holds_a_heap_and_hundreds_of_threads() {
    let expected = "no huge stack\nunable to create native thread\nafter hundreds\n";
    assert_eq!(strain(&["--as=2147483648"], "-Xmx32m", "threads"), expected);
    assert_eq!(strain(&["--as=4294967296"], "", "threads"), expected);
}

#[test]
fn native_memory_runs_out_before_the_runtime_has_none() {
    assert_eq!(strain(&["--as=1610612736"], "-Xmx32m", "buffers"), "no more memory\n");
}

#[test]
fn files_may_be_opened_up_to_the_hard_limit() {
    assert_eq!(strain(&["--nofile=64:350"], "", "files"), "3\n");
}

#[test]
fn a_signal_is_served_though_the_first_stack_is_small() {
    assert_eq!(strain(&["--stack=131072"], "", "signal"), "");
}

#[test]
fn too_many_classes_leave_room_for_the_error() {
    assert_eq!(strain(&[], "", "classes"), "Metaspace\nMetaspace\na monitor and a constant\n");
}

#[test]
fn the_heap_may_run_out_together_with_the_stack() {
    assert_eq!(strain(&[], "-Xmx8m -Xss256k", "heap"), "");
}

#[test]
fn the_stack_may_run_out_anywhere() {
    let sandbox = sandbox();
    let overflows = ["a method handle", "a loader", "an initialiser", "reflection"]
        .map(|way| format!("{way} throws java.lang.StackOverflowError\n"));
    let expected = overflows.concat()
        + "the deepest array returns\na definition returns\na collection returns\n";
    for way in ["--aot", "-Xint", "--no-oat"] {
        let run = sandbox.launch(&format!("{way} -Xss136k -cp programs AtTheBrink"), 0);
        assert_eq!(run.stdout, expected, "{way}");
    }
}
