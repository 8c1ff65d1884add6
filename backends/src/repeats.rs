//! Spares Cranelift the functions that it has lately compiled.
//!
//! Cranelift IR names a class or a method only by its place among the function's symbols, and a
//! bytecode position only by its place among the origins. So constructors, delegates, bridges and
//! lambda classes come to the same few functions, whose machine code each then packages as its own.

use std::ptr;
use std::sync::Arc;

use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{CompiledCode, ir as clif};
use oatmill_model::transcribe;
use rustc_hash::FxHashMap;

use crate::Error;

/// Longer functions too seldom repeat.
const MAX_INSTRUCTIONS: usize = 96;
/// An entry takes about 8 KB.
const GENERATION: usize = 256;

type Generation = FxHashMap<Box<[u8]>, Arc<CompiledCode>>;

/// Code by all that it was made from. What a whole generation has no use for is forgotten.
#[derive(Default)]
pub(crate) struct Repeats {
    young: Generation,
    old: Generation,
    key: Vec<u8>,
}

impl Repeats {
    /// What `generate` makes of `function` with `generator`, or has made of an equal one.
    pub(crate) fn get(
        &mut self,
        function: &clif::Function,
        generator: &dyn TargetIsa,
        generate: impl FnOnce() -> Result<CompiledCode, Error>,
    ) -> Result<Arc<CompiledCode>, Error> {
        if function.dfg.num_insts() > MAX_INSTRUCTIONS {
            return generate().map(Arc::new);
        }
        // Cranelift's own incremental cache goes by the same hash of the stencil.
        let setting = (ptr::from_ref(generator).addr(), function.params.base_srcloc().bits());
        self.key.clear();
        transcribe((&function.stencil, setting), &mut self.key);
        if let Some(code) = self.young.get(&self.key[..]) {
            return Ok(Arc::clone(code));
        }
        let (key, code) = match self.old.remove_entry(&self.key[..]) {
            Some(entry) => entry,
            None => (self.key[..].into(), Arc::new(generate()?)),
        };
        if self.young.len() == GENERATION {
            self.old.clear();
            std::mem::swap(&mut self.young, &mut self.old);
        }
        self.young.insert(key, Arc::clone(&code));
        Ok(code)
    }
}
