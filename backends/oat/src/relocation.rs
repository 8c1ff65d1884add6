//! The addresses that a method's code leaves open.

use oatmill_model::{Helper, Slot};

/// A place in the code that `Link` must complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relocation<'a> {
    /// Bytes from the start of the code to the field or instruction that `form` names.
    pub offset: u32,
    /// How the address is encoded.
    pub form: Form,
    /// Whose address it is.
    pub target: RelocationTarget<'a>,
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
    /// Until then it holds a number of bytes to add to the address.
    S390xRelative,
}

impl Form {
    /// Every form, in the order of its discriminant.
    pub(crate) const ALL: [Self; 5] = [
        Self::X86Relative,
        Self::Aarch64Branch,
        Self::Aarch64PagePair,
        Self::RiscvPair,
        Self::S390xRelative,
    ];

    /// The number of bytes that it covers.
    pub(crate) fn size(self) -> u32 {
        if matches!(self, Self::Aarch64PagePair | Self::RiscvPair) { 8 } else { 4 }
    }
}

/// What a relocation refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RelocationTarget<'a> {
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
