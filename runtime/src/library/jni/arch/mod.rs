//! C's calling convention, in both directions. No other part of JNI knows it.

#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod host;

pub(super) use host::{ELF_MACHINE, VaList};
use host::{ENTRY_SIZE, INTEGER_REGISTERS, entries};

const FLOAT_REGISTERS: usize = 8;

/// How many distinct C functions [`entry`] can give.
pub(super) const ENTRY_COUNT: usize = 768;

/// A C function of any signature, variadic or not. It passes `index` and all of its arguments to
/// [`super::export::dispatch`], and returns that word as both an integer and a float.
pub(super) fn entry(index: usize) -> usize {
    (entries as *const ()).expose_provenance() + index * ENTRY_SIZE
}

/// The arguments of a call to C, each where it belongs.
#[derive(Default)]
pub(super) struct Call {
    integers: [u64; INTEGER_REGISTERS],
    integer_count: usize,
    floats: [u64; FLOAT_REGISTERS],
    float_count: usize,
    stack: Vec<u64>,
}

impl Call {
    pub(super) fn push(&mut self, is_floating: bool, word: u64) {
        let (registers, count) = match is_floating {
            true => (&mut self.floats[..], &mut self.float_count),
            false => (&mut self.integers[..], &mut self.integer_count),
        };
        match registers.get_mut(*count) {
            Some(register) => (*register, *count) = (word, *count + 1),
            None => self.stack.push(word),
        }
    }

    /// Keeps the next integer register for an argument that is not yet known.
    pub(super) fn reserve(&mut self) -> usize {
        self.integer_count += 1;
        self.integer_count - 1
    }

    pub(super) fn fill(&mut self, reserved: usize, word: u64) {
        self.integers[reserved] = word;
    }
}
