//! How to compile.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;

use oatmill_ir::Terminator::{Branch, Switch};
use oatmill_ir::{Block, Function};
use oatmill_model::MethodRef;

use crate::bisection::Bisection;
use crate::{Error, Pass, Pattern, Profile};

/// How to compile. Start from the default, and change what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The number of workers, by default one for each core. The output does not depend on it.
    pub threads: NonZeroUsize,
    /// Whether to give every method to the baseline tier. By default it has those that are
    /// unlikely to be hot.
    pub quick: bool,
    /// Whether to give it only those that would take the optimiser too long.
    pub full: bool,
    /// Which methods are worth compiling.
    pub filter: Filter,
    /// What to inline by, and which code to put together. Without one, an APK gets its own.
    pub profile: Option<Profile>,
    /// Unless it is empty, only methods that match one of these are compiled.
    pub only: Vec<Pattern>,
    /// No method that matches one of these is compiled.
    pub exclude: Vec<Pattern>,
    /// Passes to leave out. None may be mandatory.
    pub disabled: Vec<Pass>,
    /// Passes whose input is given to [`Observer::printed`](crate::Observer::printed).
    pub print_before: Vec<Pass>,
    /// Passes whose output is.
    pub print_after: Vec<Pass>,
    /// Whether each optimised method's Cranelift IR is given there too.
    pub print_clif: bool,
    /// Passes whose remarks are given to [`Observer::remark`](crate::Observer::remark).
    pub remarks: Vec<Pass>,
    /// Whether the reason for each method's tier is.
    pub tier_remarks: bool,
    /// Whether to verify the IR after each pass, and Cranelift's too.
    pub verify_ir: bool,
    /// Whether to fill in [`Report::missing_classes`](crate::Report::missing_classes).
    pub list_missing: bool,
    /// Whether to fill in [`Report::stages`](crate::Report::stages).
    pub timings: bool,
    /// Whether the stages also count machine instructions, where the kernel can. That swells their
    /// times, so it is for a run of its own.
    pub counts_instructions: bool,
    /// Whether to fill in [`Report::dependencies`](crate::Report::dependencies).
    pub list_dependencies: bool,
    /// Whether to write nothing if there are any [`Report::errors`](crate::Report::errors).
    pub strict: bool,
    #[doc(hidden)]
    pub bisection: Option<Bisection>,
    /// The internal names of the only classes to compile.
    #[doc(hidden)]
    pub classes: Option<Arc<BTreeSet<Vec<u8>>>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            threads: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            quick: false,
            full: false,
            filter: Filter::Everything,
            profile: None,
            only: Vec::new(),
            exclude: Vec::new(),
            disabled: Vec::new(),
            print_before: Vec::new(),
            print_after: Vec::new(),
            print_clif: false,
            remarks: Vec::new(),
            tier_remarks: false,
            verify_ir: false,
            list_missing: false,
            timings: false,
            counts_instructions: false,
            list_dependencies: false,
            strict: false,
            bisection: None,
            classes: None,
        }
    }
}

/// How hard to optimise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Quick,
    Default,
    Full,
}

/// Which methods are worth compiling. The others count as skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// All that have bytecode.
    Everything,
    /// Not those that are likely to run once: class initialisers, methods with over 20,000 bytes of
    /// bytecode, and those with over 1,200 and no branch.
    Speed,
    /// Those that [`Options::profile`] marks as hot.
    SpeedProfile,
    /// None: the classes are only verified.
    Verify,
}

impl Filter {
    const MAX_BYTES: u32 = 20_000;
    const MAX_BRANCHLESS_BYTES: u32 = 1_200;

    /// Whether a method is kept, as far as can be told without a profile or translating it.
    fn admits(self, method: MethodRef<'_>, bytecode_size: u32) -> bool {
        match self {
            Self::Everything | Self::SpeedProfile => true,
            Self::Speed => method.name != "<clinit>" && bytecode_size <= Self::MAX_BYTES,
            Self::Verify => false,
        }
    }

    /// Whether a method is still kept once it is translated.
    pub(crate) fn admits_body(self, function: &Function<'_>, bytecode_size: u32) -> bool {
        let branches =
            |&block: &Block| matches!(function[block].terminator, Branch { .. } | Switch { .. });
        self != Self::Speed
            || bytecode_size <= Self::MAX_BRANCHLESS_BYTES
            || function.order.iter().any(branches)
    }
}

impl Options {
    /// Refuses options that ask for what cannot be. Every job starts with this.
    pub fn check(&self) -> Result<(), Error> {
        if self.quick && self.full {
            return Err(Error::options("a compile cannot be both quick and full"));
        }
        if let Some(pass) = self.disabled.iter().find(|pass| pass.is_mandatory()) {
            return Err(Error::options(format!("{pass} is mandatory and cannot be disabled")));
        }
        if let Some(pass) = self.print_before.iter().find(|pass| !pass.takes_ir()) {
            return Err(Error::options(format!("there is no IR to print before {pass}")));
        }
        Ok(())
    }

    pub(crate) fn selects(&self, method: MethodRef<'_>, bytecode_size: u32) -> bool {
        let is_in = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(method));
        self.filter.admits(method, bytecode_size)
            && (self.only.is_empty() || is_in(&self.only))
            && !is_in(&self.exclude)
            && self.bisection.as_ref().is_none_or(|bisection| bisection.admits(method))
    }

    pub(crate) fn level(&self) -> Level {
        match (self.quick, self.full) {
            (true, _) => Level::Quick,
            (_, true) => Level::Full,
            _ => Level::Default,
        }
    }

    /// The passes that are not disabled.
    pub(crate) fn passes(&self) -> impl Iterator<Item = Pass> {
        Pass::all().filter(|pass| !self.disabled.contains(pass))
    }

    /// Whether the caller is to learn something from each method's way, so that none may be spared it.
    pub(crate) fn watches_methods(&self) -> bool {
        let lists = [&self.print_before, &self.print_after, &self.remarks];
        let flags =
            [self.print_clif, self.tier_remarks, self.verify_ir, self.list_missing, self.timings];
        lists.iter().any(|it| !it.is_empty()) || flags.contains(&true) || self.bisection.is_some()
    }

    /// All that shapes the output of one build, in words that are the same whenever it is.
    pub fn summary(&self) -> String {
        let disabled: Vec<_> = Pass::all().filter(|pass| self.disabled.contains(pass)).collect();
        let [only, exclude] =
            [&self.only, &self.exclude].map(|it| Vec::from_iter(it.iter().map(Pattern::as_str)));
        let Self { quick, full, filter, .. } = self;
        let profile = self.profile.as_ref().map(Profile::summary).unwrap_or_default();
        format!(
            "quick={quick} full={full} filter={filter:?} only={only:?} exclude={exclude:?} \
             disabled={disabled:?}{profile}"
        )
    }
}
