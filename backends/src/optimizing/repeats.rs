//! Spares Cranelift the functions that it has lately compiled.
//!
//! Cranelift IR names a class or a method only by its place among the function's symbols, and a
//! bytecode position only by its place among the origins. So constructors, delegates, bridges and
//! lambda classes come to the same few functions, whose machine code each then packages as its own.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::ptr;
use std::sync::Arc;

use cranelift_codegen::ir as clif;
use cranelift_codegen::isa::TargetIsa;
use oatmill_model::transcribe;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Error;
use crate::generated::Generated;

/// Longer functions repeat too seldom to pay for their keys.
const MAX_INSTRUCTIONS: usize = 64;
/// At either of these all is forgotten.
const MAX_SEEN: usize = 1 << 16;
const MAX_KEPT: usize = 1 << 12;

#[derive(Default)]
pub(crate) struct Repeats {
    /// By the hash of a key. Most functions never come again, so code is kept only the second time.
    seen: FxHashMap<u64, Option<Kept>>,
    kept: usize,
    key: Vec<u8>,
}

struct Kept {
    /// All that the code was made from.
    key: Box<[u8]>,
    code: Arc<Generated>,
}

impl Repeats {
    /// What `generate` makes of `function` with `generator`, or has made of an equal one.
    pub(crate) fn get(
        &mut self,
        function: &clif::Function,
        generator: &dyn TargetIsa,
        generate: impl FnOnce() -> Result<Generated, Error>,
    ) -> Result<Arc<Generated>, Error> {
        if function.dfg.num_insts() > MAX_INSTRUCTIONS {
            return generate().map(Arc::new);
        }
        // Cranelift's own incremental cache goes by the same hash of the stencil.
        let setting = (ptr::from_ref(generator).addr(), function.params.base_srcloc().bits());
        self.key.clear();
        transcribe((&function.stencil, setting), &mut self.key);
        if self.seen.len() == MAX_SEEN || self.kept == MAX_KEPT {
            self.seen.clear();
            self.kept = 0;
        }
        let place = match self.seen.entry(FxBuildHasher.hash_one(&self.key)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(None);
                return generate().map(Arc::new);
            }
        };
        if let Some(kept) = place.as_ref().filter(|kept| *kept.key == self.key) {
            return Ok(Arc::clone(&kept.code));
        }
        let code = Arc::new(generate()?);
        *place = Some(Kept { key: self.key[..].into(), code: Arc::clone(&code) });
        self.kept += 1;
        Ok(code)
    }
}
