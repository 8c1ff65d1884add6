//! A method's way to the back ends, as one table.

use std::fmt;
use std::str::FromStr;

use oatmill_ir::Form;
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

/// The optimising tier skips the passes that need registers once it has SSA. The baseline tier
/// never has SSA, and skips those that make or need it.
#[rustfmt::skip]
static PIPELINE: [Row; 19] = {
    use Form::{Registers, Ssa};
    use passes::*;
    [
        //  timing row                        function                         mandatory  needs
        row("BuildMIRGraph",                  None,                            true,      None),
        row("Resolve",                        Some(resolve),                   true,      None),
        row("MIROpt:SSATransform",            Some(ssa_transform),             true,      Some(Registers)),
        row("MIROpt:Devirtualize",            Some(devirtualize),              false,     Some(Ssa)),
        row("MIROpt:Inline",                  Some(inline),                    false,     Some(Ssa)),
        row("MIROpt:Intrinsics",              Some(intrinsics),                false,     None),
        row("MIROpt:LocalOpt",                Some(local_opt),                 false,     Some(Registers)),
        row("MIROpt:ConstantProp",            Some(constant_prop),             false,     Some(Ssa)),
        row("MIROpt:ScalarReplacement",       Some(scalar_replacement),        false,     Some(Ssa)),
        row("MIROpt:JumpThreading",           Some(jump_threading),            false,     Some(Ssa)),
        row("MIROpt:NullCheckElimination",    Some(null_check_elimination),    false,     Some(Ssa)),
        row("MIROpt:LoopPeeling",             Some(loop_peeling),              false,     Some(Ssa)),
        row("MIROpt:GVN",                     Some(gvn),                       false,     Some(Ssa)),
        row("MIROpt:LICM",                    Some(licm),                      false,     Some(Ssa)),
        row("MIROpt:BoundsCheckElimination",  Some(bounds_check_elimination),  false,     Some(Ssa)),
        row("MIROpt:SuspendCheckElimination", Some(suspend_check_elimination), false,     Some(Ssa)),
        row("MIROpt:BBOpt",                   Some(bb_opt),                    false,     Some(Ssa)),
        row("MIROpt:WriteBarrierElimination", Some(write_barrier_elimination), false,     Some(Ssa)),
        row("MIROpt:CodeLayout",              Some(code_layout),               false,     Some(Ssa)),
    ]
};

/// A stage that yields IR. It parses from its name in any letter case.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pass(usize);

impl Pass {
    pub(crate) const BUILD: Self = Self(0);
    /// A trivial method leaves after this.
    pub(crate) const RESOLVE: Self = Self(1);
    pub(crate) const TO_SSA: Self = Self(2);

    /// Every pass, in the order in which they run.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..PIPELINE.len()).map(Self)
    }

    /// Its name, without the prefix that its timing row may have.
    pub fn name(self) -> &'static str {
        let row = self.row().stage.name();
        row.strip_prefix("MIROpt:").unwrap_or(row)
    }

    /// Whether it cannot be disabled.
    pub fn is_mandatory(self) -> bool {
        self.row().is_mandatory
    }

    /// Whether it takes IR, as all but `BuildMIRGraph` do.
    pub fn takes_ir(self) -> bool {
        self.row().run.is_some()
    }

    /// Whether it is on the way to a back end that takes this form.
    #[doc(hidden)]
    pub fn leads_to(self, form: Form) -> bool {
        match self {
            Self::TO_SSA => form == Form::Ssa,
            _ => self.needs_other_than(form).is_none(),
        }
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

    pub(crate) fn stage(self) -> &'static Stage {
        &self.row().stage
    }

    pub(crate) fn function(self) -> Option<passes::Pass> {
        self.row().run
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pass_gets_the_form_that_it_needs() {
        let fixed = [Pass::BUILD, Pass::RESOLVE, Pass::TO_SSA];
        assert_eq!(fixed.map(Pass::name), ["BuildMIRGraph", "Resolve", "SSATransform"]);
        assert!(Pass::all().filter(|pass| pass.is_mandatory()).eq(fixed));
        for pass in Pass::all().filter(|pass| pass.leads_to(Form::Ssa)) {
            let form = if pass <= Pass::TO_SSA { Form::Registers } else { Form::Ssa };
            assert_eq!(pass.needs_other_than(form), None, "{pass}");
        }
    }
}
