//! The shapes that make textbook algorithms quadratic, or recursive ones overflow the stack.

use oatmill_ir::{Arena, parse, verify, visits};
use oatmill_model::Unresolving;
use oatmill_passes::PIPELINE;

const PIECES: usize = 40_000;
/// A quadratic pass would make tens of thousands.
const VISITS_PER_INSTRUCTION: u64 = 1000;
const BYTES_PER_INSTRUCTION: usize = 4096;

/// Runs the passes on the pieces in turn, each of which starts block `n` and leads to `n + 1`.
/// `v0` is an int and `v1` a reference; `b1` starts with `prologue`, and `b2` is a handler.
fn check(prologue: &str, piece: impl Fn(usize) -> String) {
    let end = 3 + PIECES;
    let pieces: String = (3..end).map(|n| format!("b{n}:\n{}\n", piece(n))).collect();
    let text = format!(
        "function T.f(ILT;)I static {{\nb0(v0:int, v1:ref):\ngoto b1\nb1:\n{prologue}\ngoto b3\n\
         b2:\nv2:ref = catch\nreturn v0\n{pieces}b{end}:\nreturn v0\n}}\n"
    );
    let arena = Arena::new();
    let mut function = parse(&arena, &text).unwrap().remove(0);
    function.sweep();
    let (size, bytes, start) = (function.size(), arena.allocated_bytes(), visits());
    for row in &PIPELINE {
        if let Some(run) = row.run.filter(|_| row.form.is_none_or(|form| form == function.form)) {
            run(&mut function, &Unresolving);
        }
    }
    let (work, bytes) = (visits() - start, arena.allocated_bytes() - bytes);
    assert!(work < VISITS_PER_INSTRUCTION * size as u64, "{work} visits for {size} instructions");
    assert!(bytes < BYTES_PER_INSTRUCTION * size, "{bytes} bytes for {size} instructions");
    verify(&function).unwrap();
}

#[test]
fn a_straight_line_of_array_stores() {
    check("v3:int = array_length v1", |n| {
        let store = format!("v4:int = const {n}\nbounds_check v4, v3\narray_store int v1, v4, v0");
        format!("null_check v1\n{store}\ngoto b{}", n + 1)
    });
}

#[test]
fn a_row_of_checks_with_one_handler() {
    check("", |n| {
        let load = "v0:int = add v0, v0\nv1:ref = array_load ref v1, v0";
        format!("{load}\nnull_check v1\ntry b{} catch b2", n + 1)
    });
}

#[test]
fn loops_nested_deeply() {
    let middle = 3 + PIECES / 2;
    check("v3:int = const 1\nv4:int = const 1", |n| match n < middle {
        true => format!("suspend_check\nv0:int = add v0, v3\ngoto b{}", n + 1),
        false => {
            let header = 2 * middle - 1 - n;
            format!("v3:int = move v4\nbranch lt v0, v3 then b{header} else b{}", n + 1)
        }
    });
}

#[test]
fn a_loop_that_passes_a_change_along_every_register() {
    let zeros: String = (3..4 + PIECES).map(|n| format!("v{n}:int = const 0\n")).collect();
    let moves: String = (3..3 + PIECES).map(|n| format!("v{n}:int = move v{}\n", n + 1)).collect();
    // One block holds the loop, or the sum of the live ranges would itself be quadratic.
    let last = 3 + PIECES;
    let (body, exit) = (last + 1, last + 2);
    let prologue = format!(
        "{zeros}goto b{body}\nb{body}:\nsuspend_check\n{moves}v{last}:int = move v0\n\
         branch eq v3, v0 then b{exit} else b{body}\nb{exit}:"
    );
    check(&prologue, |n| format!("goto b{}", n + 1));
}

#[test]
fn a_switch_whose_cases_fall_through() {
    let cases: Vec<_> = (4..3 + PIECES).map(|n| format!("{n}: b{n}")).collect();
    check("", |n| match n {
        3 => format!("switch v0 [{}] else b4", cases.join(", ")),
        _ => format!("v3:int = const {n}\nv0:int = xor v0, v3\ngoto b{}", n + 1),
    });
}

#[test]
fn a_ladder_of_irreducible_loops() {
    check("", |n| {
        let (back, ahead) = ((n - 1).max(3), (n + 2).min(3 + PIECES));
        format!(
            "suspend_check\nv0:int = neg v0\nswitch v0 [0: b{back}, 1: b{ahead}] else b{}",
            n + 1
        )
    });
}

/// A shape whose pieces have `weight` blocks is given a piece of its own only so often.
fn sparsely(n: usize, weight: usize, piece: String) -> String {
    if n.is_multiple_of(weight) { piece } else { format!("goto b{}", n + 1) }
}

#[test]
fn a_row_of_loops_over_an_array() {
    check("v3:int = const 1", |n| {
        let test = format!("branch lt v4, v0 then body{n} else b{}", n + 1);
        let store = "v5:int = array_length v1\nbounds_check v4, v5\narray_store int v1, v4, v0";
        let body = format!("bounds_check v4, v0\ninit_check A {{}}\n{store}\nv4:int = add v4, v3");
        let head = format!("v4:int = const 0\ngoto head{n}\nhead{n}:\nsuspend_check\n{test}");
        sparsely(n, 4, format!("{head}\nbody{n}:\n{body}\ngoto head{n}"))
    });
}

#[test]
fn a_chain_of_objects_that_meet_in_phis() {
    let new = "v3:ref = new A {size=16}\nput A.x:I {offset=8} v3, v0";
    check(new, |n| {
        let (load, next) = ("v0:int = get A.x:I {offset=8} v3", n + 1);
        let test = format!("v4:int = const {n}\nbranch lt v0, v4 then anew{n} else b{next}");
        sparsely(n, 4, format!("{load}\n{test}\nanew{n}:\nv0:int = neg v0\n{new}\ngoto b{next}"))
    });
}

#[test]
fn a_row_of_locked_objects_that_hold_each_other() {
    check("", |n| {
        let new = "v3:ref = new A {size=16}\nmonitor_enter v3\nput A.next:LA; {offset=8} v3, v1";
        sparsely(n, 2, format!("{new}\nmonitor_exit v3\nv1:ref = move v3\ngoto b{}", n + 1))
    });
}

#[test]
fn a_ladder_of_comparisons_and_merging_stores() {
    check("v3:int = array_length v1", |n| {
        let (load, next) = ("v4:int = get A.x:I {offset=8} v1\nbounds_check v4, v3", n + 1);
        let store = format!("v0:int = add v0, v4\nput A.x:I {{offset=8}} v1, v0\ngoto b{next}");
        sparsely(
            n,
            2,
            format!("{load}\nbranch lt v4, v0 then set{n} else b{next}\nset{n}:\n{store}"),
        )
    });
}
