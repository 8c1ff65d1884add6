//! One compiled method, before it has an address.

use oatmill_model::{Helper, Slot};

/// A place in the code that `Link` must complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relocation<'a> {
    /// Bytes from the start of the code to the field or instruction that `form` names.
    pub offset: u32,
    /// How the address is encoded.
    pub form: Form,
    /// Whose address it is.
    pub target: Target<'a>,
}

/// The encodings of an address. All are relative to the code, which can thus be mapped anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// A 32-bit field that counts bytes from its own end.
    X86Relative,
    /// A `b` or `bl`.
    Aarch64Branch,
    /// An `adrp` and the `add` after it.
    Aarch64PagePair,
    /// An `auipc` and the uncompressed `jalr` or `addi` after it.
    RiscvPair,
    /// A 32-bit field that counts halfwords from the start of its instruction, two bytes earlier.
    S390xRelative,
}

/// What a relocation refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target<'a> {
    /// The slot itself.
    Slot(Slot<'a>),
    /// A thunk that calls the method record in the `state` of this method or dynamic slot.
    Thunk(Slot<'a>),
    /// The code of this slot's method, which is bound and needs no initialisation check. Where the
    /// file does not hold that code, it is the `Thunk`.
    Method(Slot<'a>),
    /// A thunk that jumps to the helper.
    Helper(Helper),
    /// The blob's own literal data, so many bytes from the start of its code.
    Literal(u32),
}

/// A point at which the runtime may find a frame stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The offset of the return address, or of the instruction that faults.
    pub native_pc: u32,
    /// Why the frame is stopped there.
    pub kind: SiteKind,
    /// The offset of the bytecode instruction: in bytes for a class file, in code units for DEX.
    pub bytecode_pc: u32,
    /// The offset at which to resume if the call throws.
    pub handler: Option<u32>,
}

/// Why a frame is stopped at a [`Site`]. A fault and a return address may share an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SiteKind {
    /// It made a call.
    Call,
    /// It faulted on a null reference. Such a site has no handler and no roots.
    NullFault,
    /// It trapped on a zero divisor. Such a site has no handler and no roots.
    ZeroFault,
}

/// The shape of a method's stack frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// Bytes from the stack pointer, once the prologue has run, up to the frame pointer.
    pub size: u32,
    /// Bytes from that stack pointer to root 0. Root `n` lies `4 * n` bytes further up.
    pub roots_offset: u32,
}
