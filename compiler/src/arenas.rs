//! The memory in which a worker compiles a method.

use oatmill_ir::Arena;

/// A method with so much bytecode may outgrow the usual arena.
const LONG_METHOD_BYTES: u32 = 16 << 10;
/// Pages that are never touched cost nothing.
const USUAL_BYTES: usize = 8 << 20;
const LARGE_BYTES: usize = 64 << 20;

/// Each method finds its arena in a state that depends on that method alone, and so do the bytes that
/// a pass takes.
pub(crate) struct Arenas {
    usual: Arena,
    /// It is kept while long methods follow each other, since fresh pages cost a tenth of their time.
    large: Option<Arena>,
}

impl Arenas {
    pub(crate) fn new() -> Self {
        Self { usual: Arena::with_capacity(USUAL_BYTES), large: None }
    }

    /// Gives back the memory of long methods, unless there is one among these.
    pub(crate) fn expect(&mut self, mut bytecode_sizes: impl Iterator<Item = u32>) {
        self.large.take_if(|_| bytecode_sizes.all(|size| size < LONG_METHOD_BYTES));
    }

    /// The arena for a method of this size.
    pub(crate) fn get(&mut self, bytecode_size: u32) -> &mut Arena {
        match bytecode_size {
            ..LONG_METHOD_BYTES => &mut self.usual,
            _ => self.large.get_or_insert_with(|| Arena::with_capacity(LARGE_BYTES)),
        }
    }

    /// Empties that arena, and gives back all of it if it has grown.
    pub(crate) fn renew(&mut self, bytecode_size: u32) {
        let capacity = if bytecode_size < LONG_METHOD_BYTES { USUAL_BYTES } else { LARGE_BYTES };
        let arena = self.get(bytecode_size);
        arena.reset();
        if arena.allocated_bytes() > capacity * 3 / 2 {
            *arena = Arena::with_capacity(capacity);
        }
    }
}
