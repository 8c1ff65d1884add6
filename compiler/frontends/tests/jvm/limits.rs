//! Large methods are translated in little space, or refused.

use crate::{assemble, evaluate, translate};

fn repeat(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect::<Vec<_>>().join(" ")
}

/// The function's size, and its result for 1.
fn outcome(code: &str) -> Result<(usize, String), String> {
    translate(assemble(code).bytes, |function| (function.size(), evaluate(function, 1)))
}

#[track_caller]
fn assert_refused(code: &str, cause: &str) {
    let message = outcome(code).unwrap_err();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_table_stays_data() {
    let stores = repeat(8000, |index| format!("dup sipush #{index} sipush #{} iastore", 3 * index));
    let (size, result) =
        outcome(&format!("sipush #8000 newarray 10 {stores} iload_0 iaload ireturn")).unwrap();
    assert!(size < 20 && result == "3", "{size} {result}");
}

#[test]
fn each_of_thousands_of_locals_is_checked() {
    let chain = |skipped: usize| {
        let links = repeat(4000, |slot| {
            let (next, target) = (slot + 1, if slot == skipped { "after" } else { "next" });
            format!(
                "iload_0 ifeq @{target}{slot} next{slot}: \
                 wide iload #{slot} wide istore #{next} after{slot}:"
            )
        });
        format!(".locals 4001 {links} wide iload #4000 ireturn")
    };
    assert_eq!(outcome(&chain(usize::MAX)).unwrap().1, "1");
    assert_refused(&chain(3210), "local 3211 does not hold an int on every path");
}

#[test]
fn nested_regions_share_their_handlers_tests() {
    let nest = |depth: usize| {
        let rows = repeat(depth, |level| format!(".catch from{level} to handler C{level}"));
        let body = repeat(depth, |level| format!("from{}: iload_0 idiv", depth - 1 - level));
        format!("{rows} iload_0 {body} to: ireturn handler: athrow")
    };
    assert!(outcome(&nest(500)).unwrap().0 < 500 * 12);
    assert_refused(&nest(2000), "steps");
}

#[test]
fn a_deep_stack_over_many_edges_is_refused() {
    let branches = repeat(5000, |index| format!("iload_0 ifeq @next{index} next{index}:"));
    assert_refused(&format!(".stack 9000 {} {branches} ireturn", "iload_0 ".repeat(8000)), "steps");
}

#[test]
fn code_after_a_subroutine_that_is_left_early_is_not_copied() {
    let statements = repeat(200, |index| {
        format!(
            "jsr @sub{index} jsr @sub{index} goto @after{index} \
             sub{index}: astore_1 iinc 0 1 iload_0 ifeq @after{index} ret 1 after{index}:"
        )
    });
    let (size, result) = outcome(&format!("{statements} iload_0 ireturn")).unwrap();
    assert!(size < 200 * 25 && result == "401", "{size} {result}");
}

#[test]
fn inlining_is_bounded() {
    let nest = |depth: usize, calls: usize, padding: usize| {
        let subroutines = repeat(depth, |level| {
            let calls = format!("jsr @sub{} ", level + 1).repeat(calls);
            format!("sub{level}: astore {slot} {calls} ret {slot}", slot = level + 2)
        });
        let innermost = format!("sub{depth}: astore_1 {} iinc 0 1 ret 1", "nop ".repeat(padding));
        format!(".locals 200 jsr @sub0 iload_0 ireturn {subroutines} {innermost}")
    };
    assert_eq!(outcome(&nest(10, 2, 0)).unwrap().1, "1025");
    assert_refused(&nest(40, 2, 0), "subroutines are called over 4096 times");
    assert_refused(&nest(100, 1, 0), "subroutines nest more than 64 deep");
    assert_refused(&nest(10, 2, 1000), "steps");
}
