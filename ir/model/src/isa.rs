//! The instruction sets that oatmill compiles for.

use std::fmt;

use serde::{Deserialize, Serialize};
use target_lexicon::{
    Aarch64Architecture, Architecture, BinaryFormat, Endianness, Environment, OperatingSystem,
    Riscv64Architecture, Triple, Vendor,
};

/// A target instruction set, always under Linux.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names are those of target triples")]
pub enum Isa {
    X86_64,
    Aarch64,
    Riscv64,
    S390x,
}

impl Isa {
    /// Every instruction set, in the order of its discriminant.
    pub const ALL: [Self; 4] = [Self::X86_64, Self::Aarch64, Self::Riscv64, Self::S390x];

    /// The instruction set of this process, if it is one of ours.
    pub fn host() -> Option<Self> {
        Self::from_name(std::env::consts::ARCH)
    }

    /// The inverse of [`Self::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|isa| isa.name() == name)
    }

    /// The one whose code runs on this target, with its byte order, pointers and calls to C.
    pub fn from_triple(triple: &Triple) -> Option<Self> {
        let abi = |it: &Triple| {
            (
                it.operating_system,
                it.endianness(),
                it.pointer_width(),
                it.default_calling_convention(),
            )
        };
        let name = triple.architecture.to_string();
        let is_meant =
            |isa: &Self| name.starts_with(isa.name()) && abi(&isa.triple()) == abi(triple);
        Self::ALL.into_iter().find(is_meant)
    }

    /// Its usual target.
    pub fn triple(self) -> Triple {
        let architecture = match self {
            Self::X86_64 => Architecture::X86_64,
            Self::Aarch64 => Architecture::Aarch64(Aarch64Architecture::Aarch64),
            Self::Riscv64 => Architecture::Riscv64(Riscv64Architecture::Riscv64),
            Self::S390x => Architecture::S390x,
        };
        Triple {
            architecture,
            vendor: Vendor::Unknown,
            operating_system: OperatingSystem::Linux,
            environment: Environment::Gnu,
            binary_format: BinaryFormat::Elf,
        }
    }

    /// The first part of a target triple.
    pub fn name(self) -> &'static str {
        ["x86_64", "aarch64", "riscv64", "s390x"][self as usize]
    }

    /// The number of bytes that divides the address of every instruction.
    pub fn instruction_alignment(self) -> u32 {
        [1, 4, 2, 2][self as usize]
    }

    /// Whether the most significant byte comes first in memory.
    pub fn is_big_endian(self) -> bool {
        self.triple().endianness() == Ok(Endianness::Big)
    }

    /// Whether a register is set aside for the thread. If not, it is every call's first argument.
    pub fn pins_thread(self) -> bool {
        matches!(self, Self::X86_64 | Self::Aarch64)
    }

    /// Whether other processors may see two stores in the opposite order. Two loads may then
    /// pass each other too.
    pub fn reorders_stores(self) -> bool {
        matches!(self, Self::Aarch64 | Self::Riscv64)
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
