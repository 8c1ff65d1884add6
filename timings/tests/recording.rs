//! What a collector records. Work of a known CPU time gives lower bounds and the wall clock upper
//! ones, so a busy machine cannot fail these.

use std::any::Any;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use oatmill_timings::{Counter, Effect, Lap, LapTimer, Outcome, Row, Stage, Stopwatch, Timings};
use rustix::time::{ClockId, clock_gettime};
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::Registry;

static OUTER: Stage = Stage::new("Outer");
static INNER: Stage = Stage::new("Inner");

const SPIN: Duration = Duration::from_millis(10);

fn spin() {
    let used = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap();
    let start = used();
    while used() - start < SPIN {}
}

fn spins(timings: &Timings, name: &str) -> f64 {
    timings.breakdown().row(name).unwrap().seconds / SPIN.as_secs_f64() * 1.05
}

fn counts(timings: &Timings, name: &str) -> Option<(u64, u64)> {
    timings.breakdown().row(name).map(|row| (row.calls, row.work))
}

#[test]
fn each_instant_belongs_to_the_innermost_stage_alone() {
    let (timings, start) = (Timings::new(), Instant::now());
    timings.record(|| {
        spin();
        let _outer = OUTER.enter();
        spin();
        let inner: Box<dyn Any> = Box::new(INNER.enter());
        (0..3).for_each(|_| spin());
        drop(inner);
        spin();
    });
    assert!(timings.breakdown().total_seconds() <= start.elapsed().as_secs_f64() * 1.01);
    for (name, least) in [(Row::OTHER, 1.0), ("Outer", 2.0), ("Inner", 3.0)] {
        assert!(spins(&timings, name) >= least, "{}", timings.breakdown());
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
                    spin();
                });
            });
        }
    });
    assert_eq!(counts(timings, "Outer"), Some((3, 15)));
    assert!(spins(timings, "Outer") >= 3.0);
}

#[test]
fn nothing_is_recorded_outside_record() {
    let timings = Timings::new();
    drop(OUTER.enter());
    OUTER.add_work(1);
    assert_eq!(
        timings.breakdown().to_string(),
        "Other:                       100.000%      0 µs\n"
    );
}

#[test]
fn an_inner_record_suspends_the_outer_one() {
    let (first, second, start) = (Timings::new(), Timings::new(), Instant::now());
    first.record(|| {
        let _outer = OUTER.enter();
        second.record(|| {
            let _inner = INNER.enter();
            spin();
        });
        spin();
    });
    let recorded = first.breakdown().total_seconds() + second.breakdown().total_seconds();
    assert!(recorded <= start.elapsed().as_secs_f64() * 1.01);
    assert_eq!((counts(&first, "Inner"), counts(&second, "Outer")), (None, None));
    assert!(spins(&first, "Outer") >= 1.0 && spins(&second, "Inner") >= 1.0);
}

#[test]
fn guards_may_be_dropped_out_of_order_or_late() {
    let timings = Timings::new();
    let late = timings.record(|| {
        let (outer, inner) = (OUTER.enter(), INNER.enter());
        drop(outer);
        spin();
        inner
    });
    drop(late);
    assert!(spins(&timings, "Inner") >= 1.0);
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
fn time_off_the_processor_belongs_to_no_stage() {
    let timings = &Timings::new();
    let threads = 4 * thread::available_parallelism().unwrap().get();
    let work = || {
        let _outer = OUTER.enter();
        spin();
        let _inner = INNER.enter();
        thread::sleep(3 * SPIN);
    };
    thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(|| timings.record(work))));
    let each = |name| spins(timings, name) / threads as f64;
    assert!((1.0..1.2).contains(&each("Outer")) && each("Inner") < 0.1, "{}", timings.breakdown());
}

#[test]
fn counters_belong_to_the_innermost_stage() {
    static KEPT: Counter = Counter::new("kept", Outcome::Missed);
    static MOVED: Counter = Counter::new("moved", Outcome::Done);
    let timings = Timings::new();
    MOVED.add(100);
    for _ in 0..2 {
        timings.record(|| {
            let _outer = OUTER.enter();
            let _inner = INNER.enter();
            KEPT.add(5);
            MOVED.add(1);
        });
    }
    let breakdown = timings.breakdown();
    let counters = |stage| &breakdown.row(stage).unwrap().counters;
    let sums = counters("Inner").iter().map(|it| (it.name.as_str(), it.count));
    assert!(sums.eq([("moved", 2), ("kept", 10)]) && counters("Outer").is_empty());
}

/// Tells the name of each new span, and that of its parent.
struct Listener(mpsc::Sender<(&'static str, Option<&'static str>)>);

impl Layer<Registry> for Listener {
    fn on_new_span(&self, _: &Attributes<'_>, id: &Id, context: Context<'_, Registry>) {
        let span = context.span(id).unwrap();
        self.0.send((span.name(), span.parent().map(|parent| parent.name()))).unwrap();
    }
}

#[test]
fn the_programs_subscriber_sees_named_stages_whether_or_not_they_are_recorded() {
    let (timings, (sender, heard)) = (Timings::new(), mpsc::channel());
    let work = || drop((OUTER.enter(), INNER.enter()));
    timings.record(work);
    assert_eq!(LevelFilter::current(), LevelFilter::OFF, "recording turns no other span on");
    tracing::subscriber::with_default(Registry::default().with(Listener(sender)), || {
        work();
        timings.record(|| tracing::info_span!("own").in_scope(work));
    });
    let inner = ("Inner", Some("Outer"));
    let expected = [("Outer", None), inner, ("own", None), ("Outer", Some("own")), inner];
    assert_eq!(Vec::from_iter(heard.try_iter()), expected);
    assert_eq!((counts(&timings, "Inner"), timings.breakdown().rows().len()), (Some((2, 0)), 3));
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
            spin();
            thread::sleep(5 * SPIN);
        })
    });
    let lap = lap.unwrap();
    assert_eq!(lap.work, 7);
    assert!(lap.time() + 4 * SPIN <= lap.end - lap.start, "{lap:?}");
    assert!(lap.stretches.iter().any(|it| it.stage == "Inner" && it.end - it.start >= 5 * SPIN));
    assert!(spins(&timings, "Inner") >= 1.0);
    let sum = timings.breakdown().row("Inner").unwrap().effect.unwrap();
    assert_eq!((sum.visits, sum.blocks_removed), (8, -2));
}

#[test]
fn under_a_lap_timer_each_outermost_stage_starts_when_the_last_ended() {
    let (timings, mut timer) = (Timings::new(), LapTimer::new());
    assert_eq!(timer.measure(|| 1), (1, None));
    let mut run = |stage: &'static Stage| {
        let piece = || {
            spin();
            drop(stage.enter());
        };
        timer.measure(piece).1.unwrap().stages.clone()
    };
    let laps = timings.record(|| [run(&OUTER), run(&INNER)]);
    assert_eq!(
        laps.each_ref().map(|stages| (stages.len(), stages[0].0)),
        [(1, "Outer"), (1, "Inner")]
    );
    assert!(spins(&timings, "Inner") >= 1.0 && spins(&timings, Row::OTHER) < 0.5);
}

#[test]
fn the_stopwatch_sees_the_work_of_other_threads() {
    let stopwatch = Stopwatch::start();
    let burn =
        move || while stopwatch.elapsed().cpu < SPIN && stopwatch.elapsed().wall < 1000 * SPIN {};
    thread::spawn(burn).join().unwrap();
    assert!(stopwatch.elapsed().cpu >= SPIN);
}
