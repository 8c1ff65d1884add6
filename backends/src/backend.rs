//! One worker's way from a function to a blob.

use std::sync::Arc;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::{CompiledCode, ir as clif};
use oatmill_ir::Function;
use oatmill_oat::{Blob, BlobBuilder, Frame};
use rustc_hash::FxHashMap;

use crate::emitter::Emitter;
use crate::lower::Trail;
use crate::repeats::Repeats;
use crate::stages::{
    self, ASSEMBLE, CLEANUP, REGISTER_ALLOCATION, SETUP, SPECIAL_MIR2LIR, VERIFIER,
};
use crate::{Error, Listing, Target, Trivial, lower, package};

/// How to generate code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Allocates registers in a single pass and calls helpers outside loops, for slower code.
    pub quick: bool,
    /// Has Cranelift verify what it is given.
    pub verify: bool,
}

/// Generates code for one target. A worker keeps one, which reuses its memory from method to method.
pub struct Backend {
    target: Target,
    settings: Settings,
    function: clif::Function,
    cfg: ControlFlowGraph,
    dominators: DominatorTree,
    allocator: regalloc2::Ctx,
    builder: BlobBuilder,
    templates: FxHashMap<Trivial, Template>,
    repeats: Repeats,
    is_listing: bool,
    listing: Option<Listing>,
}

/// The code that all trivial methods of one shape have.
struct Template {
    code: Box<[u8]>,
    alignment: u32,
}

impl Backend {
    /// A back end for `target`.
    pub fn new(target: &Target, settings: Settings) -> Self {
        Self {
            target: target.clone(),
            settings,
            function: clif::Function::new(),
            cfg: ControlFlowGraph::new(),
            dominators: DominatorTree::new(),
            allocator: regalloc2::Ctx::default(),
            builder: BlobBuilder::new(target.isa()),
            templates: FxHashMap::default(),
            repeats: Repeats::default(),
            is_listing: false,
            listing: None,
        }
    }

    /// Has each method from now on leave a listing, at the cost of generating its code twice.
    pub fn start_listing(&mut self) {
        self.is_listing = true;
    }

    /// The listing of the last method.
    pub fn take_listing(&mut self) -> Option<Listing> {
        self.listing.take()
    }

    /// The stage in which the last call on this thread failed.
    pub fn stage(&self) -> &'static str {
        stages::current()
    }

    /// Compiles a function in SSA form.
    pub fn compile(&mut self, function: &Function<'_>, bytecode_size: u32) -> Result<Blob, Error> {
        stages::begin_method();
        let isa = self.target.isa();
        let mut trail = self.is_listing.then(Trail::default);
        let lowered =
            lower::lower(function, &self.target, self.settings, &mut self.function, trail.as_mut());
        let instructions = self.function.dfg.num_insts() as u64;
        let compiled = self.generate(lowered.is_quick)?;
        for stage in [&SETUP, &REGISTER_ALLOCATION, &ASSEMBLE] {
            stage.add_work(instructions);
        }
        package::package(function, isa, &lowered, &compiled, &mut self.builder);

        let _stage = stages::enter(&CLEANUP);
        CLEANUP.add_work(compiled.buffer.relocs().len() as u64);
        drop(compiled);
        let blob = self.builder.finish(function.method, bytecode_size);
        if let Some(trail) = trail {
            self.list(
                Listing::new(&self.function, &lowered.targets, trail),
                &blob,
                lowered.is_quick,
            )?;
        }
        Ok(blob)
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
        if self.is_listing || !self.templates.contains_key(trivial) {
            trivial.emit(&mut Emitter::new(function, self.target.isa(), &mut self.function));
            let buffer = &self.generate(self.settings.quick).ok()?.buffer;
            self.templates.insert(
                *trivial,
                Template { code: buffer.data().into(), alignment: buffer.alignment },
            );
        }
        let template = &self.templates[trivial];
        self.builder.start(&template.code, template.alignment, Frame::default());
        let blob = self.builder.finish(function.method, bytecode_size);
        if self.is_listing {
            self.list(
                Listing::new(&self.function, &[], Trail::default()),
                &blob,
                self.settings.quick,
            )
            .ok()?;
        }
        Some(blob)
    }

    /// Generates the code of `blob` once more, to learn which instruction each byte is for.
    fn list(&mut self, mut listing: Listing, blob: &Blob, is_quick: bool) -> Result<(), Error> {
        Listing::number_locations(&mut self.function);
        listing.locate(&*self.generate(is_quick)?, blob);
        self.listing = Some(listing);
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
