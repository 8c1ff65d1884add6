//! Keeps the constant initialiser of a primitive array as data, as DEX does.

use oatmill_ir::{ArenaVec, Constant};
use oatmill_model::Storage;

use super::Translator;
use super::decode::{Bytecode, Instruction};
use crate::emit::number;

/// Fewer elements are stored faster one by one.
const MIN_ELEMENTS: usize = 6;
/// The most zeros between two elements, which ecj does not store.
const MAX_GAP: usize = 16;
/// `dup`, the index, the value and the store.
const STEP: usize = 4;

/// The first elements of an array, and how many instructions they stand for.
pub(super) struct Initializer<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) instructions: usize,
}

impl<'a> Translator<'a> {
    /// Recognises the stores after a `newarray` that is on top of the stack. Whatever might throw
    /// or is invalid is left to ordinary translation.
    pub(super) fn initializer(
        &self,
        element: Storage,
        before: &[Instruction<'a>],
        after: &[Instruction<'a>],
    ) -> Option<Initializer<'a>> {
        let length = self.count(before.last()?)?;
        if self.stack.free_slots() < 2 + element.kind().slots() {
            return None;
        }
        let size = element.size() as usize;
        let mut bytes = ArenaVec::new_in(self.emit.arena());
        let mut stores = 0;
        for step in after.as_chunks::<STEP>().0 {
            let next = bytes.len() / size;
            let is_next = |&(index, _): &_| (next..length.min(next + 1 + MAX_GAP)).contains(&index);
            let Some((index, bits)) = self.element(element, step).filter(is_next) else { break };
            bytes.resize(index * size, 0);
            bytes.extend_from_slice_copy(&bits.to_le_bytes()[..size]);
            stores += 1;
        }
        (stores >= MIN_ELEMENTS)
            .then(|| Initializer { bytes: bytes.into_bump_slice(), instructions: stores * STEP })
    }

    /// The index and the bits that one step stores.
    fn element(&self, element: Storage, step: &[Instruction<'a>; STEP]) -> Option<(usize, u64)> {
        let [dup, index, value, store] = step;
        let (stored_as, mask) = match element {
            Storage::Boolean => (Storage::Byte, 1),
            _ => (element, u64::MAX),
        };
        if dup.bytecode != (Bytecode::Dup { slots: 1, under: 0 })
            || store.bytecode != Bytecode::ArrayStore(stored_as)
        {
            return None;
        }
        let bits = match self.literal(value).filter(|value| value.kind() == element.kind())? {
            Constant::Int(value) => value as u64,
            Constant::Long(value) => value as u64,
            Constant::Float(bits) => bits.into(),
            Constant::Double(bits) => bits,
            Constant::Null => return None,
        };
        Some((self.count(index)?, bits & mask))
    }

    fn count(&self, instruction: &Instruction<'a>) -> Option<usize> {
        match self.literal(instruction)? {
            Constant::Int(value) => value.try_into().ok(),
            _ => None,
        }
    }

    fn literal(&self, instruction: &Instruction<'a>) -> Option<Constant> {
        match instruction.bytecode {
            Bytecode::Const(constant) => Some(constant),
            Bytecode::Ldc { index, is_wide } => number(self.pool.constant(index).ok()?)
                .filter(|constant| constant.kind().is_wide() == is_wide),
            _ => None,
        }
    }
}
