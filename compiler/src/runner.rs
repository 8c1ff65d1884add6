//! The one loop that takes a function along the pipeline. Timing, effects, printing, verification
//! and blame happen here, so that no pass carries any of them.

use std::fmt::{self, Write};

use oatmill_ir::{Arena, Function, Program};
use oatmill_timings::Stage;

use crate::Pass;
use crate::fault::{Failure, blame};
use crate::timing::Meter;

static PRINT: Stage = Stage::new("PrintIR");
static VERIFY: Stage = Stage::new("VerifyIR");

type Watcher<'o> = &'o dyn Fn(Pass, &Function<'_>);

/// Runs passes, with what is to happen around them.
#[derive(Default)]
pub(crate) struct Runner<'o> {
    pub(crate) print_before: &'o [Pass],
    pub(crate) print_after: &'o [Pass],
    pub(crate) verifies: bool,
    /// Is shown what each pass leaves.
    pub(crate) watcher: Option<Watcher<'o>>,
    /// The IR that has been printed, for the caller to take.
    pub(crate) printed: String,
}

impl Runner<'_> {
    /// Runs `BuildMIRGraph`, which is `front_end`.
    pub(crate) fn build<'a, E: fmt::Display>(
        &mut self,
        arena: &'a Arena,
        front_end: impl FnOnce() -> Result<Function<'a>, E>,
    ) -> Result<Function<'a>, Failure> {
        let meter = Meter::before_building(arena);
        let built = Pass::BUILD.charge(front_end)?;
        let function = built.map_err(|cause| Failure::Rejected(cause.to_string()))?;
        if let Some(meter) = meter {
            let stage = Pass::BUILD.stage();
            stage.add_work(meter.charge(stage, &function).instructions());
        }
        self.inspect(Pass::BUILD, &function)?;
        Ok(function)
    }

    pub(crate) fn run<'a>(
        &mut self,
        passes: &[Pass],
        function: &mut Function<'a>,
        program: &'a dyn Program,
    ) -> Result<(), Failure> {
        let mut meter = Meter::of(function);
        for &pass in passes {
            let Some(run) = pass.function() else { continue };
            if self.print_before.contains(&pass) {
                self.print(format_args!("; before {pass}\n{function}"));
            }
            let before = meter.map(|meter| meter.resumed(function.arena));
            pass.charge(|| {
                run(function, program);
                if let Some(before) = before {
                    pass.stage().add_work(before.instructions());
                    meter = Some(before.charge(pass.stage(), function));
                }
            })?;
            self.inspect(pass, function)?;
        }
        Ok(())
    }

    /// Says why nothing is printed of the passes after `Resolve` that are not on a method's way.
    pub(crate) fn skip(&mut self, function: &Function<'_>, reason: &str, way: &[Pass]) {
        let is_skipped = |pass: &Pass| *pass > Pass::RESOLVE && !way.contains(pass);
        if self.print_before.iter().chain(self.print_after).any(is_skipped) {
            self.print(format_args!("; {} {reason}\n", function.method));
        }
    }

    /// Looks at what `pass` has left, and holds it responsible.
    fn inspect(&mut self, pass: Pass, function: &Function<'_>) -> Result<(), Failure> {
        let stage = pass.name();
        if let Some(watch) = self.watcher {
            blame(stage, || watch(pass, function))?;
        }
        if self.print_after.contains(&pass) {
            blame(stage, || self.print(format_args!("; after {pass}\n{function}")))?;
        }
        if self.verifies {
            let _timing = VERIFY.enter();
            VERIFY.add_work(function.size() as u64);
            blame(stage, || oatmill_ir::verify(function))?
                .map_err(|error| Failure::Fault { stage, cause: format!("broken IR: {error}") })?;
        }
        Ok(())
    }

    pub(crate) fn print(&mut self, text: fmt::Arguments<'_>) {
        let _timing = PRINT.enter();
        writeln!(self.printed, "{text}").expect("a string takes any text");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_blamed_on_its_stage() {
        let failure =
            Runner::default().build::<String>(&Arena::new(), || panic!("lost")).unwrap_err();
        let Failure::Fault { stage, cause } = failure else { panic!("{failure:?}") };
        assert_eq!(stage, "BuildMIRGraph");
        assert!(cause.starts_with("lost (") && cause.contains("runner.rs"), "{cause}");
    }

    #[test]
    fn broken_ir_is_blamed_on_the_stage_that_left_it() {
        let arena = Arena::new();
        let text = "function T.f()I static {\nb0:\nreturn\n}";
        let mut runner = Runner { verifies: true, ..Runner::default() };
        let built =
            runner.build(&arena, || oatmill_ir::parse(&arena, text).map(|mut all| all.remove(0)));
        assert!(matches!(built, Err(Failure::Fault { stage: "BuildMIRGraph", .. })), "{built:?}");
    }
}
