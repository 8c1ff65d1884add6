//! The passes, by name.

use std::fmt;
use std::str::FromStr;

use oatmill_ir::Form;
use oatmill_passes::{Need, PIPELINE, Row, Transform};
use oatmill_timings::Stage;

use crate::Error;
use crate::fault::{Failure, blame};

/// A stage that yields IR. It parses from its name in any letter case.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pass(usize);

impl Pass {
    pub(crate) const BUILD: Self = Self(0);
    /// A trivial method leaves after this.
    pub(crate) const RESOLVE: Self = Self(1);
    pub(crate) const TO_SSA: Self = Self(2);
    /// It replaces calls of some of the JDK's methods by operations.
    pub const INTRINSICS: Self = Self(5);

    /// Every pass, in the order in which they run.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..PIPELINE.len()).map(Self)
    }

    /// Its name, without the prefix that its timing row may have.
    pub fn name(self) -> &'static str {
        self.row().name()
    }

    /// Whether it cannot be disabled.
    pub fn is_mandatory(self) -> bool {
        self.row().need == Need::Mandatory
    }

    /// Whether it runs only on a method that a profile calls hot.
    #[doc(hidden)]
    pub fn is_for_hot(self) -> bool {
        self.row().need == Need::ForHot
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
        self.row().form.filter(|&needed| needed != form)
    }

    /// Runs `job` on this pass's account, for its time and for its faults.
    pub(crate) fn charge<R>(self, job: impl FnOnce() -> R) -> Result<R, Failure> {
        let _timing = self.row().stage.enter();
        blame(self.name(), job)
    }

    pub(crate) fn stage(self) -> &'static Stage {
        &self.row().stage
    }

    pub(crate) fn function(self) -> Option<Transform> {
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
    fn the_mandatory_passes_are_the_named_ones() {
        let fixed = [Pass::BUILD, Pass::RESOLVE, Pass::TO_SSA];
        assert_eq!(fixed.map(Pass::name), ["BuildMIRGraph", "Resolve", "SSATransform"]);
        assert!(Pass::all().filter(|pass| pass.is_mandatory()).eq(fixed));
    }

    #[test]
    fn the_constant_for_intrinsics_is_that_pass() {
        assert_eq!(Pass::INTRINSICS.name(), "Intrinsics");
    }
}
