//! Random functions must do the same before and after each pass. Seeds are fixed, and a failure
//! prints the function as text IR.

mod generator;
mod graphs;
mod interpreter;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};

use oatmill_ir::{Arena, Form, Function, Terminator, parse, verify};
use oatmill_passes::{Need, PIPELINE, Row};

use self::generator::Random;
use self::interpreter::run;
use self::world::Classes;

const SEEDS: u64 = 2000;
const RUNS_PER_FUNCTION: u64 = 6;
/// How many edges a run may take before any pass.
const FUEL: usize = 150;

/// The optional passes that take this form, in their order.
fn optional(form: Form) -> Vec<&'static Row> {
    let takes = |row: &&Row| row.need != Need::Mandatory && row.form.is_none_or(|it| it == form);
    PIPELINE.iter().filter(takes).collect()
}

#[test]
fn the_pipeline_preserves_behaviour() {
    let mut changes = Vec::new();
    for form in [Form::Ssa, Form::Registers] {
        for_each_function(|function, _| changes.extend(check_passes(function, &optional(form))));
    }
    // The generator makes no call that a pass could remove, and `tests/files` has those.
    let is_about_calls =
        |name| ["Devirtualize", "Inline", "InlineBoxes", "Intrinsics"].contains(&name);
    for name in PIPELINE[1..].iter().map(Row::name).filter(|&name| !is_about_calls(name)) {
        let count = changes.iter().filter(|&&changed| changed == name).count() as u64;
        assert!(count > SEEDS / 50, "only {count} functions gave {name} something to do");
    }
}

#[test]
fn passes_preserve_behaviour_in_any_order() {
    for_each_function(|function, random| {
        check_passes(function, &[(); 12].map(|()| random.pick(&optional(Form::Ssa))));
    });
}

#[test]
fn passes_preserve_behaviour_whatever_a_profile_says() {
    const COUNTS: [[u32; 2]; 5] = [[0, 0], [0, 500], [500, 0], [3, 70], [u32::MAX, u32::MAX]];
    for_each_function(|function, random| {
        for block in function.order.clone() {
            if let Terminator::Branch { if_true, if_false, .. } = &mut function[block].terminator {
                [if_true.count, if_false.count] = random.pick(&COUNTS);
            }
        }
        check_passes(function, &optional(Form::Ssa));
    });
}

#[test]
fn dominators_and_loops_match_their_definitions() {
    for_each_function(|function, _| graphs::check_analyses(function));
}

fn for_each_function(mut check: impl FnMut(&mut Function<'_>, &mut Random)) {
    for seed in 0..SEEDS {
        let (arena, mut random) = (Arena::new(), Random(seed));
        let text = generator::function(&mut random);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut function = parse(&arena, &text).unwrap().remove(0);
            function.sweep();
            verify(&function).unwrap();
            check(&mut function, &mut random);
        }));
        assert!(outcome.is_ok(), "seed {seed}:\n{text}");
    }
}

/// Runs them after the mandatory ones that they need, and returns those that changed something.
fn check_passes(function: &mut Function<'_>, optional: &[&'static Row]) -> Vec<&'static str> {
    let needs_ssa = optional.iter().any(|row| row.form == Some(Form::Ssa));
    let is_needed = |row: &&Row| row.need == Need::Mandatory && (needs_ssa || row.form.is_none());
    let rows = PIPELINE.iter().filter(is_needed).chain(optional.iter().copied());
    let inputs = 0..RUNS_PER_FUNCTION;
    let expected: Vec<_> = inputs.map(|input| run(function, Random(input), FUEL)).collect();
    let (mut changes, mut before, mut must_poll) = (Vec::new(), String::new(), true);
    for (name, pass) in rows.filter_map(|row| Some((row.name(), row.run?))) {
        pass(function, &Classes);
        let after = function.to_string();
        let context = std::fmt::from_fn(|f| write!(f, "{name} turned\n{before}into\n{after}"));
        verify(function).unwrap_or_else(|error| panic!("{error}\n{context}"));
        if after == before {
            continue;
        }
        // From then on it is for the interpreter to find a loop that neither polls nor ends.
        must_poll &= name != "SuspendCheckElimination";
        assert!(!must_poll || graphs::every_cycle_polls(function), "a poll is lost\n{context}");
        for (input, expected) in (0..).zip(&expected) {
            // A pass may add edges.
            let found = run(function, Random(input), if expected.ends() { 4 * FUEL } else { FUEL });
            assert!(expected.agrees_with(&found), "{expected:?}\n{found:?}\n{context}");
        }
        changes.push(name);
        before = after;
    }
    changes
}
