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

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir as clif;
use oatmill_ir::Function;
use oatmill_oat::BlobBuilder;

pub(crate) use self::lower::Trail;
use self::peephole::Peephole;
use self::repeats::Repeats;
use crate::emitter::Emitter;
use crate::generated::Generated;
use crate::late::Deferred;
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
        let generated = self.generate(lowered.is_quick)?;
        for stage in [&MIR2LIR, &GC_MAP] {
            stage.add_work(function.size() as u64);
        }
        for stage in [&SETUP, &REGISTER_ALLOCATION, &ASSEMBLE] {
            stage.add_work(instructions);
        }
        let (arena, isa, deferred) = (function.arena, self.target.isa(), lowered.deferred);
        let list = |(listing, trail)| self.list(listing, deferred, trail, lowered.is_quick);
        let listed = listing.zip(trail).map(list).transpose()?;
        let preamble = lowered.preamble(arena, isa, &generated);
        let start = preamble.size();
        let shortened = self.peephole.run(arena, isa, &generated, deferred, start);
        lowered.package(function, isa, &generated, (preamble, &shortened), builder);
        if let Some((listing, numbered)) = listed {
            listing.locate(&numbered, |offset| start + shortened.moved(offset));
        }

        let _stage = stages::enter(&CLEANUP);
        CLEANUP.add_work(generated.fields.len() as u64);
        drop(generated);
        Ok(())
    }

    /// It counts as no work, as each worker makes its own, and counts must not depend on how many
    /// there are.
    pub(crate) fn compile_leaf(&mut self, function: &Function<'_>) -> Result<Leaf, Error> {
        let lowered = lower::lower(function, &self.target, false, &mut self.function, None);
        assert!(lowered.deferred.names.is_empty(), "a leaf names a symbol");
        self.generate_leaf(function, None)
    }

    pub(crate) fn compile_trivial(
        &mut self,
        function: &Function<'_>,
        trivial: &Trivial,
        listing: Option<&mut Listing>,
    ) -> Result<Leaf, Error> {
        trivial.emit(&mut Emitter::new(function, self.target.isa(), &mut self.function));
        self.generate_leaf(function, listing)
    }

    fn generate_leaf(
        &mut self,
        function: &Function<'_>,
        listing: Option<&mut Listing>,
    ) -> Result<Leaf, Error> {
        let (generated, nothing) = (self.generate(false)?, Deferred::default());
        let listed =
            listing.map(|it| self.list(it, nothing, Trail::default(), false)).transpose()?;
        let shortened =
            self.peephole.run(function.arena, self.target.isa(), &generated, nothing, 0);
        if let Some((listing, numbered)) = listed {
            listing.locate(&numbered, |offset| shortened.moved(offset));
        }
        Ok(Leaf { code: shortened.code.into(), alignment: shortened.alignment })
    }

    /// Lists Cranelift's IR, and generates its code once more to learn which instruction each byte is for.
    fn list<'l>(
        &mut self,
        listing: &'l mut Listing,
        deferred: Deferred<'_>,
        trail: Trail,
        is_quick: bool,
    ) -> Result<(&'l mut Listing, Arc<Generated>), Error> {
        *listing = Listing::new(&self.function, deferred, trail);
        Listing::number_locations(&mut self.function);
        Ok((listing, self.generate(is_quick)?))
    }

    /// Runs Cranelift's code generator on the function that was just emitted.
    ///
    /// `Context::compile` would first look for unreachable blocks and constant phis. The lowering
    /// makes next to none, so that time is saved.
    fn generate(&mut self, is_quick: bool) -> Result<Arc<Generated>, Error> {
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
            Generated::new(function, dominators, generator, allocator)
        };
        // Verifying is for finding faults, and so takes no short cut.
        if settings.verify {
            generate().map(Arc::new)
        } else {
            repeats.get(function, generator, generate)
        }
    }
}
