//! The one loop that takes a function along the pipeline. Timing, effects, printing, verification,
//! bisection and blame happen here, so that no pass carries any of them.

use std::fmt;

use oatmill_ir::{Arena, Function, Program};
use oatmill_passes::{Transform, remarks};
use oatmill_timings::Stage;

use crate::fault::{Failure, blame};
use crate::pending_output::PendingOutput;
use crate::timing::Meter;
use crate::{Options, Pass, Remark};

static PRINT: Stage = Stage::new("PrintIR");
static VERIFY: Stage = Stage::new("VerifyIR");

type Watcher<'o> = &'o dyn Fn(Pass, &Function<'_>);

/// Runs passes, with what is to happen around them.
pub(crate) struct Runner<'o> {
    options: &'o Options,
    /// Is shown what each pass leaves.
    pub(crate) watcher: Option<Watcher<'o>>,
    /// For the caller to take.
    pub(crate) output: PendingOutput,
    /// The function as the last pass left it, in a timed job.
    meter: Option<Meter>,
}

impl<'o> Runner<'o> {
    pub(crate) fn new(options: &'o Options) -> Self {
        Self { options, watcher: None, output: PendingOutput::default(), meter: None }
    }

    /// Turns to a function that this did not build or last work on.
    pub(crate) fn take_up(&mut self, function: &Function<'_>) {
        self.meter = Meter::of(function);
    }

    /// Runs `BuildMIRGraph`, which is `front_end`.
    pub(crate) fn build<'a, E: fmt::Display>(
        &mut self,
        arena: &'a Arena,
        front_end: impl FnOnce() -> Result<Function<'a>, E>,
    ) -> Result<Function<'a>, Failure> {
        let meter = Meter::before_building(arena);
        let built = Pass::BUILD.charge(|| {
            let (built, stage) = (front_end(), Pass::BUILD.stage());
            self.meter = meter.zip(built.as_ref().ok()).map(|(it, built)| it.charge(stage, built));
            self.meter.inspect(|meter| stage.add_work(meter.instructions()));
            built
        })?;
        let function = built.map_err(|cause| Failure::Rejected(cause.to_string()))?;
        self.inspect(Pass::BUILD, &function)?;
        Ok(function)
    }

    pub(crate) fn run<'a>(
        &mut self,
        passes: &[Pass],
        function: &mut Function<'a>,
        program: &'a dyn Program,
    ) -> Result<(), Failure> {
        let Options { print_before, bisection, .. } = self.options;
        let method = function.variant_of.unwrap_or(function.method);
        for &pass in passes {
            let is_allowed = bisection.as_ref().is_none_or(|it| it.allows(method, pass));
            let Some(run) = pass.function().filter(|_| is_allowed) else { continue };
            if print_before.contains(&pass) {
                self.print(format_args!("; before {pass}\n{function}"));
            }
            if function.is_hot || !pass.is_for_hot() {
                self.apply(pass, run, function, program)?;
            }
            self.inspect(pass, function)?;
        }
        Ok(())
    }

    fn apply<'a>(
        &mut self,
        pass: Pass,
        run: Transform,
        function: &mut Function<'a>,
        program: &'a dyn Program,
    ) -> Result<(), Failure> {
        let before = self.meter.map(|meter| meter.resumed(function.arena));
        let (is_remarked, mut meter) = (self.options.remarks.contains(&pass), None);
        self.remarking(pass.name(), is_remarked, function, program, |function| {
            pass.charge(|| {
                run(function, program);
                #[cfg(debug_assertions)]
                crate::planted::spoil(pass, function);
                before.inspect(|before| pass.stage().add_work(before.instructions()));
                meter = before.map(|before| before.charge(pass.stage(), function));
            })
        })?;
        self.meter = meter;
        Ok(())
    }

    /// Runs `job`, and keeps its remarks as those of `stage` if they are wanted, in the bytecode's order.
    #[inline]
    pub(crate) fn remarking<'a, R>(
        &mut self,
        stage: &'static str,
        is_wanted: bool,
        function: &mut Function<'a>,
        program: &dyn Program,
        job: impl FnOnce(&mut Function<'a>) -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        if !is_wanted {
            return job(function);
        }
        let (result, remarks) = remarks::collect(|| job(function));
        let _timing = PRINT.enter();
        let placed = remarks.into_iter().map(|it| Remark::new(stage, it, function, program));
        let mut placed: Vec<_> = blame(stage, || placed.collect())?;
        placed.sort_by_cached_key(|it| {
            Vec::from_iter(it.places.iter().rev().map(|place| place.offset))
        });
        placed.into_iter().for_each(|remark| self.output.remark(remark));
        result
    }

    /// Says why nothing is printed of the passes after `Resolve` that are not on a method's way.
    pub(crate) fn skip(&mut self, function: &Function<'_>, reason: &str, way: &[Pass]) {
        let is_skipped = |pass: &Pass| *pass > Pass::RESOLVE && !way.contains(pass);
        if self.options.print_before.iter().chain(&self.options.print_after).any(is_skipped) {
            self.print(format_args!("; {} {reason}\n", function.method));
        }
    }

    /// Looks at what `pass` has left, and holds it responsible.
    fn inspect(&mut self, pass: Pass, function: &Function<'_>) -> Result<(), Failure> {
        let stage = pass.name();
        if let Some(watch) = self.watcher {
            blame(stage, || watch(pass, function))?;
        }
        if self.options.print_after.contains(&pass) {
            blame(stage, || self.print(format_args!("; after {pass}\n{function}")))?;
        }
        if self.options.verify_ir {
            let _timing = VERIFY.enter();
            VERIFY.add_work(function.size() as u64);
            blame(stage, || oatmill_ir::verify(function))?
                .map_err(|error| Failure::Fault { stage, cause: format!("broken IR: {error}") })?;
        }
        Ok(())
    }

    pub(crate) fn print(&mut self, text: fmt::Arguments<'_>) {
        let _timing = PRINT.enter();
        self.output.print(format!("{text}\n"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_blamed_on_its_stage() {
        let options = Options::default();
        let failure =
            Runner::new(&options).build::<String>(&Arena::new(), || panic!("lost")).unwrap_err();
        let Failure::Fault { stage, cause } = failure else { panic!("{failure:?}") };
        assert_eq!(stage, "BuildMIRGraph");
        assert!(cause.starts_with("lost (") && cause.contains("runner.rs"), "{cause}");
    }

    #[test]
    fn broken_ir_is_blamed_on_the_stage_that_left_it() {
        let arena = Arena::new();
        let text = "function T.f()I static {\nb0:\nreturn\n}";
        let options = Options { verify_ir: true, ..Options::default() };
        let mut runner = Runner::new(&options);
        let built =
            runner.build(&arena, || oatmill_ir::parse(&arena, text).map(|mut all| all.remove(0)));
        assert!(matches!(built, Err(Failure::Fault { stage: "BuildMIRGraph", .. })), "{built:?}");
    }
}
