//! A method's way to the back ends as one table, and the one loop that takes a function along it.
//! Timing, printing, verification and blame happen here, so that no pass carries any of them.

use std::fmt::{self, Write};
use std::str::FromStr;

use oatmill_ir::{Form, Function};
use oatmill_model::Resolver;
use oatmill_passes as passes;
use oatmill_timings::Stage;

use crate::Error;
use crate::fault::{Failure, blame};

struct Row {
    stage: Stage,
    /// The first row has none, since it makes the function.
    run: Option<passes::Pass>,
    is_mandatory: bool,
    needs: Option<Form>,
}

const fn row(
    name: &'static str,
    run: Option<passes::Pass>,
    is_mandatory: bool,
    needs: Option<Form>,
) -> Row {
    Row { stage: Stage::new(name), run, is_mandatory, needs }
}

#[rustfmt::skip]
static PIPELINE: [Row; 7] = {
    use Form::{Registers, Ssa};
    [
        //  timing row                     function                              mandatory  needs
        row("BuildMIRGraph",               None,                                 true,      None),
        row("Resolve",                     Some(passes::resolve),                true,      None),
        row("MIROpt:SSATransform",         Some(passes::ssa_transform),          true,      Some(Registers)),
        row("MIROpt:ConstantProp",         Some(passes::constant_prop),          false,     Some(Ssa)),
        row("MIROpt:NullCheckElimination", Some(passes::null_check_elimination), false,     Some(Ssa)),
        row("MIROpt:BBOpt",                Some(passes::bb_opt),                 false,     Some(Ssa)),
        row("MIROpt:CodeLayout",           Some(passes::code_layout),            false,     Some(Ssa)),
    ]
};

static PRINT: Stage = Stage::new("PrintIR");
static VERIFY: Stage = Stage::new("VerifyIR");

/// A stage that yields IR. It parses from its name in any letter case.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pass(usize);

impl Pass {
    pub(crate) const BUILD: Self = Self(0);
    /// A trivial method leaves after this.
    pub(crate) const RESOLVE: Self = Self(1);

    /// Every pass, in the order in which they run.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..PIPELINE.len()).map(Self)
    }

    /// Its name, without the prefix that its timing row may have.
    pub fn name(self) -> &'static str {
        self.row().stage.name().trim_start_matches("MIROpt:")
    }

    /// Whether no code can be made without it.
    pub fn is_mandatory(self) -> bool {
        self.row().is_mandatory
    }

    /// Whether it takes IR, as all but `BuildMIRGraph` do.
    pub fn takes_ir(self) -> bool {
        self.row().run.is_some()
    }

    /// The form that it needs, if that is not `form`.
    pub(crate) fn needs_other_than(self, form: Form) -> Option<Form> {
        self.row().needs.filter(|&needed| needed != form)
    }

    /// Runs `job` on this pass's account, for its time and for its faults.
    pub(crate) fn charge<R>(self, job: impl FnOnce() -> R) -> Result<R, Failure> {
        let _timing = self.row().stage.enter();
        blame(self.name(), job)
    }

    fn row(self) -> &'static Row {
        &PIPELINE[self.0]
    }
}

impl FromStr for Pass {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let spellings = |pass: Self| [pass.name(), pass.row().stage.name()];
        Self::all()
            .find(|&pass| spellings(pass).iter().any(|known| known.eq_ignore_ascii_case(name)))
            .ok_or_else(|| {
                let names: Vec<_> = Self::all().map(Self::name).collect();
                Error::options(format!("no such pass; the passes are {}", names.join(", ")))
            })
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Runs passes, with what is to happen around them.
#[derive(Default)]
pub(crate) struct Runner<'o> {
    pub(crate) print_before: &'o [Pass],
    pub(crate) print_after: &'o [Pass],
    pub(crate) verifies: bool,
    /// The IR that has been printed, for the caller to take.
    pub(crate) printed: String,
}

impl Runner<'_> {
    /// Runs `BuildMIRGraph`, which is `front_end`.
    pub(crate) fn build<'a, E: fmt::Display>(
        &mut self,
        front_end: impl FnOnce() -> Result<Function<'a>, E>,
    ) -> Result<Function<'a>, Failure> {
        let stage = &Pass::BUILD.row().stage;
        let built = Pass::BUILD
            .charge(|| front_end().inspect(|function| stage.add_work(function.size() as u64)))?;
        let function = built.map_err(|cause| Failure::Rejected(cause.to_string()))?;
        self.inspect(Pass::BUILD, &function)?;
        Ok(function)
    }

    pub(crate) fn run<'a>(
        &mut self,
        passes: &[Pass],
        function: &mut Function<'a>,
        resolver: &'a dyn Resolver,
    ) -> Result<(), Failure> {
        for &pass in passes {
            let Row { stage, run: Some(run), .. } = pass.row() else { continue };
            if self.print_before.contains(&pass) {
                self.print(format_args!("; before {pass}\n{function}"));
            }
            pass.charge(|| {
                stage.add_work(function.size() as u64);
                run(function, resolver);
            })?;
            self.inspect(pass, function)?;
        }
        Ok(())
    }

    /// Says why nothing is printed of passes that a trivial method skips.
    pub(crate) fn skip(&mut self, passes: &[Pass], function: &Function<'_>) {
        if self.print_before.iter().chain(self.print_after).any(|pass| passes.contains(pass)) {
            self.print(format_args!("; {} is trivial and leaves after Resolve\n", function.method));
        }
    }

    /// Looks at what `pass` has left, and holds it responsible.
    fn inspect(&mut self, pass: Pass, function: &Function<'_>) -> Result<(), Failure> {
        let stage = pass.name();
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
    fn each_pass_gets_the_form_that_it_needs() {
        let to_ssa: Pass = "ssatransform".parse().unwrap();
        assert!(to_ssa.is_mandatory());
        for pass in Pass::all() {
            let form = if pass <= to_ssa { Form::Registers } else { Form::Ssa };
            assert_eq!(pass.needs_other_than(form), None, "{pass}");
        }
        assert_eq!([Pass::BUILD.name(), Pass::RESOLVE.name()], ["BuildMIRGraph", "Resolve"]);
    }

    #[test]
    fn a_panic_is_blamed_on_its_stage() {
        let failure = Runner::default().build::<String>(|| panic!("lost")).unwrap_err();
        let Failure::Fault { stage, cause } = failure else { panic!("{failure:?}") };
        assert_eq!(stage, "BuildMIRGraph");
        assert!(cause.starts_with("lost (") && cause.contains("pipeline.rs"), "{cause}");
    }

    #[test]
    fn broken_ir_is_blamed_on_the_stage_that_left_it() {
        let arena = oatmill_ir::Arena::new();
        let text = "function T.f()I static {\nb0:\nreturn\n}";
        let mut runner = Runner { verifies: true, ..Runner::default() };
        let built = runner.build(|| oatmill_ir::parse(&arena, text).map(|mut all| all.remove(0)));
        assert!(matches!(built, Err(Failure::Fault { stage: "BuildMIRGraph", .. })), "{built:?}");
    }
}
