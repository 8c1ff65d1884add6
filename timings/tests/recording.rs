//! What a collector records. Sleeps give lower bounds and the wall clock upper ones, so a busy
//! machine cannot fail these.

use std::any::Any;
use std::thread;
use std::time::{Duration, Instant};

use oatmill_timings::{Effect, Lap, Row, Stage, Stopwatch, Timings};

static OUTER: Stage = Stage::new("Outer");
static INNER: Stage = Stage::new("Inner");

const NAP: Duration = Duration::from_millis(10);

fn nap() {
    thread::sleep(NAP);
}

fn naps(timings: &Timings, name: &str) -> f64 {
    timings.breakdown().row(name).unwrap().seconds / NAP.as_secs_f64() * 1.01
}

fn counts(timings: &Timings, name: &str) -> Option<(u64, u64)> {
    timings.breakdown().row(name).map(|row| (row.calls, row.work))
}

#[test]
fn each_instant_belongs_to_the_innermost_stage_alone() {
    let (timings, start) = (Timings::new(), Instant::now());
    timings.record(|| {
        nap();
        let _outer = OUTER.enter();
        nap();
        let inner: Box<dyn Any> = Box::new(INNER.enter());
        (0..3).for_each(|_| nap());
        drop(inner);
        nap();
    });
    assert!(timings.breakdown().total_seconds() <= start.elapsed().as_secs_f64() * 1.01);
    for (name, least) in [(Row::OTHER, 1.0), ("Outer", 2.0), ("Inner", 3.0)] {
        assert!(naps(&timings, name) >= least, "{}", timings.breakdown());
    }
}

#[test]
fn threads_and_namesakes_are_merged() {
    static NAMESAKE: Stage = Stage::new("Outer");
    let timings = &Timings::new();
    thread::scope(|scope| {
        for stage in [&OUTER, &OUTER, &NAMESAKE] {
            scope.spawn(move || {
                timings.record(|| {
                    let _entered = stage.enter();
                    stage.add_work(5);
                    nap();
                });
            });
        }
    });
    assert_eq!(counts(timings, "Outer"), Some((3, 15)));
    assert!(naps(timings, "Outer") >= 3.0);
}

#[test]
fn nothing_is_recorded_outside_record() {
    let timings = Timings::new();
    drop(OUTER.enter());
    OUTER.add_work(1);
    assert_eq!(
        timings.breakdown().to_string(),
        "Other:                       100.000%    0.00 s\n"
    );
}

#[test]
fn an_inner_record_suspends_the_outer_one() {
    let (first, second, start) = (Timings::new(), Timings::new(), Instant::now());
    first.record(|| {
        let _outer = OUTER.enter();
        second.record(|| {
            let _inner = INNER.enter();
            nap();
        });
        nap();
    });
    let recorded = first.breakdown().total_seconds() + second.breakdown().total_seconds();
    assert!(recorded <= start.elapsed().as_secs_f64() * 1.01);
    assert_eq!((counts(&first, "Inner"), counts(&second, "Outer")), (None, None));
    assert!(naps(&first, "Outer") >= 1.0 && naps(&second, "Inner") >= 1.0);
}

#[test]
fn guards_may_be_dropped_out_of_order_or_late() {
    let timings = Timings::new();
    let late = timings.record(|| {
        let (outer, inner) = (OUTER.enter(), INNER.enter());
        drop(outer);
        nap();
        inner
    });
    drop(late);
    assert!(naps(&timings, "Inner") >= 1.0);
}

#[test]
fn a_panic_ends_the_period() {
    let timings = Timings::new();
    let failed = std::panic::catch_unwind(|| {
        timings.record(|| {
            let _outer = OUTER.enter();
            panic!("a stage fails");
        })
    });
    drop(OUTER.enter());
    assert!(failed.is_err());
    assert_eq!(counts(&timings, "Outer"), Some((1, 0)));
}

#[test]
fn the_program_may_have_its_own_subscriber() {
    static FIRST_USED_HERE: Stage = Stage::new("Fresh");
    let timings = Timings::new();
    tracing::subscriber::with_default(tracing_subscriber::registry(), || {
        timings.record(|| tracing::info_span!("own").in_scope(|| drop(FIRST_USED_HERE.enter())));
    });
    assert_eq!(counts(&timings, "Fresh"), Some((1, 0)));
    assert_eq!(timings.breakdown().rows().len(), 2);
}

#[test]
fn a_lap_has_its_own_work_and_leaves_out_waiting() {
    assert_eq!(Lap::measure(|| 1), (1, None));
    let mut effect = Effect::default();
    (effect.visits, effect.blocks_removed) = (4, -1);
    let timings = Timings::new();
    let ((), lap) = timings.record(|| {
        INNER.add_work(100);
        INNER.add_effect(effect);
        Lap::measure(|| {
            let _inner = INNER.enter();
            INNER.add_work(3);
            INNER.add_effect(effect);
            (0..5).for_each(|_| nap());
        })
    });
    let lap = lap.unwrap();
    assert_eq!(lap.work, 7);
    assert!(lap.time() + 4 * NAP <= lap.end - lap.start, "{lap:?}");
    assert!(lap.stretches.iter().any(|it| it.stage == "Inner" && it.end - it.start >= 5 * NAP));
    assert!(naps(&timings, "Inner") >= 5.0);
    let sum = timings.breakdown().row("Inner").unwrap().effect.unwrap();
    assert_eq!((sum.visits, sum.blocks_removed), (8, -2));
}

#[test]
fn the_stopwatch_sees_the_work_of_other_threads() {
    let stopwatch = Stopwatch::start();
    let spin =
        move || while stopwatch.elapsed().cpu < NAP && stopwatch.elapsed().wall < 1000 * NAP {};
    thread::spawn(spin).join().unwrap();
    assert!(stopwatch.elapsed().cpu >= NAP);
}
