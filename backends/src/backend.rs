//! One worker's way from a function to a blob.

use oatmill_ir::{Form, Function};
use oatmill_oat::{Blob, BlobBuilder, Frame, Tier};
use rustc_hash::FxHashMap;

use crate::baseline::{Baseline, Task};
use crate::optimizing::{Leaf, Optimizer};
use crate::stages::{self, CLEANUP, SPECIAL_MIR2LIR};
use crate::{Error, Listing, Target, Trivial};

/// How to generate code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Has Cranelift verify what it is given.
    pub verify: bool,
}

/// Generates code for one target. A worker keeps one, which reuses its memory from method to method.
pub struct Backend {
    target: Target,
    baseline: Option<Baseline>,
    optimizer: Optimizer,
    builder: BlobBuilder,
    /// The code that all trivial methods of one shape have.
    templates: FxHashMap<Trivial, Leaf>,
    /// That of the last method, if listings are wanted.
    listing: Option<Listing>,
}

impl Backend {
    /// A back end for `target`.
    pub fn new(target: &Target, settings: Settings) -> Self {
        Self {
            target: target.clone(),
            baseline: Baseline::new(target.isa()),
            optimizer: Optimizer::new(target, settings),
            builder: BlobBuilder::new(target.isa()),
            templates: FxHashMap::default(),
            listing: None,
        }
    }

    /// Whether it has a baseline tier, and so takes functions over registers.
    pub fn has_baseline(&self) -> bool {
        self.baseline.is_some()
    }

    /// Has each method from now on leave a listing, which may cost generating its code twice.
    pub fn start_listing(&mut self) {
        self.listing = Some(Listing::default());
    }

    /// The listing of the last method.
    pub fn take_listing(&mut self) -> Option<Listing> {
        self.listing.as_mut().map(std::mem::take)
    }

    /// The stage in which the last call on this thread failed.
    pub fn stage(&self) -> &'static str {
        stages::current()
    }

    /// Compiles a function for a tier. Baseline code is made straight from one over registers. From
    /// one in SSA, it is what Cranelift makes at its quickest.
    pub fn compile(
        &mut self,
        function: &Function<'_>,
        tier: Tier,
        bytecode_size: u32,
    ) -> Result<Blob, Error> {
        stages::begin_method();
        let Self { target, baseline, optimizer, builder, listing, .. } = self;
        let listing = listing.as_mut();
        match (function.form, baseline) {
            (Form::Ssa, _) => {
                optimizer.compile(function, tier == Tier::Baseline, builder, listing)?
            }
            (Form::Registers, Some(baseline)) => {
                baseline.compile(Task { function, target, optimizer, builder, listing })?;
            }
            (Form::Registers, None) => panic!("{} has no baseline tier", target.isa()),
        }
        let _stage = stages::enter(&CLEANUP);
        Ok(builder.finish(function.method, tier, bytecode_size))
    }

    /// Gives a trivial method the code of its shape, which only the first of that shape generates.
    /// `None` means that the method must take the long way after all.
    pub fn compile_trivial(
        &mut self,
        function: &Function<'_>,
        trivial: &Trivial,
        bytecode_size: u32,
    ) -> Option<Blob> {
        stages::begin_method();
        let _stage = stages::enter(&SPECIAL_MIR2LIR);
        SPECIAL_MIR2LIR.add_work(1);
        if self.listing.is_some() || !self.templates.contains_key(trivial) {
            let compiled = self.optimizer.compile_trivial(function, trivial, self.listing.as_mut());
            self.templates.insert(*trivial, compiled.ok()?);
        }
        let template = &self.templates[trivial];
        self.builder.start(&template.code, template.alignment, Frame::default());
        Some(self.builder.finish(function.method, Tier::Trivial, bytecode_size))
    }
}
