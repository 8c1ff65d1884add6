//! Random functions must do the same before and after each pass. Seeds are fixed, and a failure
//! prints the function as text IR.

mod generator;
mod graphs;
mod interpreter;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};

use oatmill_ir::{Arena, Function, parse, verify};
use oatmill_passes::{
    Pass, bb_opt, code_layout, constant_prop, null_check_elimination, resolve, ssa_transform,
};

use self::generator::Random;
use self::world::Classes;

const SEEDS: u64 = 3000;
const RUNS_PER_FUNCTION: u64 = 6;

const MANDATORY: [(&str, Pass); 2] = [("Resolve", resolve), ("SSATransform", ssa_transform)];
const OPTIONAL: [(&str, Pass); 4] = [
    ("ConstantProp", constant_prop),
    ("NullCheckElimination", null_check_elimination),
    ("BBOpt", bb_opt),
    ("CodeLayout", code_layout),
];

#[test]
fn the_pipeline_preserves_behaviour() {
    for_each_function(|function, _| check_passes(function, OPTIONAL));
}

#[test]
fn passes_preserve_behaviour_in_any_order() {
    for_each_function(|function, random| {
        check_passes(function, [(); 6].map(|()| random.pick(&OPTIONAL)));
    });
}

#[test]
fn dominators_and_loops_match_their_definitions() {
    for_each_function(|function, _| graphs::check_analyses(function));
}

fn for_each_function(check: impl Fn(&mut Function<'_>, &mut Random)) {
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

fn check_passes(
    function: &mut Function<'_>,
    optional: impl IntoIterator<Item = (&'static str, Pass)>,
) {
    let run = |function: &Function<'_>, input| interpreter::run(function, Random(input));
    let expected: Vec<_> = (0..RUNS_PER_FUNCTION).map(|input| run(function, input)).collect();
    for (name, pass) in MANDATORY.into_iter().chain(optional) {
        let before = function.clone();
        pass(function, &Classes);
        let context = std::fmt::from_fn(|f| write!(f, "{name} turned\n{before}into\n{function}"));
        verify(function).unwrap_or_else(|error| panic!("{error}\n{context}"));
        assert!(graphs::every_cycle_polls(function), "a cycle lost its poll\n{context}");
        for (input, expected) in (0..).zip(&expected) {
            let found = run(function, input);
            assert!(expected.agrees_with(&found), "{expected:?}\n{found:?}\n{context}");
        }
    }
}
