//! The optimising tier's back end: IR in SSA form through Cranelift.
//!
//! Cranelift's time grows with the instructions and blocks that it is given. So its optimiser is
//! off, and the lowering is written to hand over little.

mod liveness;
mod lower;
mod peephole;
mod repeats;
mod roots;

use std::sync::Arc;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::{CompiledCode, ir as clif};
use oatmill_ir::Function;
use oatmill_oat::BlobBuilder;

pub(crate) use self::lower::Trail;
use self::peephole::Peephole;
use self::repeats::Repeats;
use crate::emitter::Emitter;
use crate::stages::{
    self, ASSEMBLE, CLEANUP, GC_MAP, MIR2LIR, REGISTER_ALLOCATION, SETUP, VERIFIER,
};
use crate::{Error, Listing, Settings, Target, Trivial};

/// Code that names no symbol and has no site, and so can be copied anywhere.
pub(crate) struct Leaf {
    pub(crate) code: Box<[u8]>,
    pub(crate) alignment: u32,
}

/// What one worker keeps from method to method.
pub(crate) struct Optimizer {
    target: Target,
    settings: Settings,
    function: clif::Function,
    cfg: ControlFlowGraph,
    dominators: DominatorTree,
    allocator: regalloc2::Ctx,
    repeats: Repeats,
    peephole: Peephole,
}

impl Optimizer {
    pub(crate) fn new(target: &Target, settings: Settings) -> Self {
        Self {
            target: target.clone(),
            settings,
            function: clif::Function::new(),
            cfg: ControlFlowGraph::new(),
            dominators: DominatorTree::new(),
            allocator: regalloc2::Ctx::default(),
            repeats: Repeats::default(),
            peephole: Peephole::default(),
        }
    }

    /// Gives `builder` everything but the method's name.
    pub(crate) fn compile(
        &mut self,
        function: &Function<'_>,
        is_quick: bool,
        builder: &mut BlobBuilder,
        listing: Option<&mut Listing>,
    ) -> Result<(), Error> {
        let mut trail = listing.as_ref().map(|_| Trail::default());
        let lowered =
            lower::lower(function, &self.target, is_quick, &mut self.function, trail.as_mut());
        let instructions = self.function.dfg.num_insts() as u64;
        let compiled = self.generate(lowered.is_quick)?;
        for stage in [&MIR2LIR, &GC_MAP] {
            stage.add_work(function.size() as u64);
        }
        for stage in [&SETUP, &REGISTER_ALLOCATION, &ASSEMBLE] {
            stage.add_work(instructions);
        }
        let isa = self.target.isa();
        let shortened = self.peephole.run(function.arena, isa, &compiled);
        let body_start = lowered.package(function, isa, &compiled, &shortened, builder);

        let _stage = stages::enter(&CLEANUP);
        CLEANUP.add_work(compiled.buffer.relocs().len() as u64);
        drop(compiled);
        if let Some((listing, trail)) = listing.zip(trail) {
            *listing = Listing::new(&self.function, &lowered.targets, trail);
            self.locate(function, listing, lowered.is_quick, body_start)?;
        }
        Ok(())
    }

    /// It counts as no work, as each worker makes its own, and counts must not depend on how many
    /// there are.
    pub(crate) fn compile_leaf(&mut self, function: &Function<'_>) -> Result<Leaf, Error> {
        let lowered = lower::lower(function, &self.target, false, &mut self.function, None);
        assert!(lowered.targets.is_empty(), "a leaf names {:?}", lowered.targets);
        self.generate_leaf(function)
    }

    pub(crate) fn compile_trivial(
        &mut self,
        function: &Function<'_>,
        trivial: &Trivial,
        listing: Option<&mut Listing>,
    ) -> Result<Leaf, Error> {
        trivial.emit(&mut Emitter::new(function, self.target.isa(), &mut self.function));
        let leaf = self.generate_leaf(function)?;
        if let Some(listing) = listing {
            *listing = Listing::new(&self.function, &[], Trail::default());
            self.locate(function, listing, false, 0)?;
        }
        Ok(leaf)
    }

    fn generate_leaf(&mut self, function: &Function<'_>) -> Result<Leaf, Error> {
        let compiled = self.generate(false)?;
        let code = self.peephole.run(function.arena, self.target.isa(), &compiled).code.into();
        Ok(Leaf { code, alignment: compiled.buffer.alignment })
    }

    /// Generates the code once more, to learn which instruction each byte is for.
    fn locate(
        &mut self,
        function: &Function<'_>,
        listing: &mut Listing,
        is_quick: bool,
        start: u32,
    ) -> Result<(), Error> {
        Listing::number_locations(&mut self.function);
        let numbered = self.generate(is_quick)?;
        let shortened = self.peephole.run(function.arena, self.target.isa(), &numbered);
        listing.locate(&numbered, |offset| start + shortened.moved(offset));
        Ok(())
    }

    /// Runs Cranelift's code generator on the function that was just emitted.
    ///
    /// `Context::compile` would first look for unreachable blocks and constant phis. The lowering
    /// makes next to none, so that time is saved.
    fn generate(&mut self, is_quick: bool) -> Result<Arc<CompiledCode>, Error> {
        let Self { target, settings, function, cfg, dominators, allocator, repeats, .. } = self;
        let generator = target.generator(is_quick);
        if settings.verify {
            let _stage = stages::enter(&VERIFIER);
            cranelift_codegen::verify_function(function, generator)
                .map_err(|errors| Error::Cranelift(errors.to_string()))?;
        }
        let _stage = stages::enter(&SETUP);
        let mut generate = || {
            cfg.compute(function);
            dominators.compute(function, cfg);
            let stencil = generator.compile_function(
                function,
                dominators,
                allocator,
                false,
                &mut ControlPlane::default(),
            );
            Ok(stencil
                .map_err(|error| Error::Cranelift(error.to_string()))?
                .apply_params(&function.params))
        };
        // Verifying is for finding faults, and so takes no short cut.
        if settings.verify {
            generate().map(Arc::new)
        } else {
            repeats.get(function, generator, generate)
        }
    }
}
