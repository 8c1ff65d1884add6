//! How values are typed in registers and in memory.

use crate::ClassName;

use std::fmt;

use serde::{Deserialize, Serialize};

/// The type of a value in a register. Booleans, bytes, chars and shorts are all `Int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names are Java's")]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Ref,
}

impl Kind {
    /// Every kind, in the order of its discriminant.
    pub const ALL: [Self; 5] = [Self::Int, Self::Long, Self::Float, Self::Double, Self::Ref];

    /// The spelling in text IR.
    pub fn name(self) -> &'static str {
        ["int", "long", "float", "double", "ref"][self as usize]
    }

    /// Whether bytecode gives it two registers or stack entries.
    pub fn is_wide(self) -> bool {
        matches!(self, Self::Long | Self::Double)
    }

    /// How many of bytecode's variables or stack entries a value takes.
    pub fn slots(self) -> usize {
        1 + usize::from(self.is_wide())
    }

    /// `Int` or `Long`.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Long)
    }

    /// `Float` or `Double`.
    pub fn is_floating(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The type of a field or an array element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names are Java's")]
pub enum Storage {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Ref,
}

struct StorageFacts {
    storage: Storage,
    name: &'static str,
    letter: u8,
    size: u32,
    kind: Kind,
}

static STORAGES: [StorageFacts; 9] = {
    const fn row(
        storage: Storage,
        name: &'static str,
        letter: u8,
        size: u32,
        kind: Kind,
    ) -> StorageFacts {
        StorageFacts { storage, name, letter, size, kind }
    }
    [
        row(Storage::Boolean, "boolean", b'Z', 1, Kind::Int),
        row(Storage::Byte, "byte", b'B', 1, Kind::Int),
        row(Storage::Char, "char", b'C', 2, Kind::Int),
        row(Storage::Short, "short", b'S', 2, Kind::Int),
        row(Storage::Int, "int", b'I', 4, Kind::Int),
        row(Storage::Long, "long", b'J', 8, Kind::Long),
        row(Storage::Float, "float", b'F', 4, Kind::Float),
        row(Storage::Double, "double", b'D', 8, Kind::Double),
        row(Storage::Ref, "ref", b'L', 4, Kind::Ref),
    ]
};

impl From<Kind> for Storage {
    /// That which holds every value of the kind.
    fn from(kind: Kind) -> Self {
        [Self::Int, Self::Long, Self::Float, Self::Double, Self::Ref][kind as usize]
    }
}

impl Storage {
    /// The storage of the type whose descriptor starts with `letter`.
    pub fn from_letter(letter: u8) -> Option<Self> {
        let letter = if letter == b'[' { b'L' } else { letter };
        STORAGES.iter().find(|facts| facts.letter == letter).map(|facts| facts.storage)
    }

    /// The inverse of [`Self::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        STORAGES.iter().find(|facts| facts.name == name).map(|facts| facts.storage)
    }

    /// The spelling in Java, or `ref`.
    pub fn name(self) -> &'static str {
        STORAGES[self as usize].name
    }

    /// A primitive type's descriptor, and the class of its boxes.
    pub fn boxing(self) -> Option<(&'static str, &'static str)> {
        const BOXINGS: [(&str, &str); 8] = [
            ("Z", "java/lang/Boolean"),
            ("B", "java/lang/Byte"),
            ("C", "java/lang/Character"),
            ("S", "java/lang/Short"),
            ("I", "java/lang/Integer"),
            ("J", "java/lang/Long"),
            ("F", "java/lang/Float"),
            ("D", "java/lang/Double"),
        ];
        BOXINGS.get(self as usize).copied()
    }

    /// The storage of the primitive type whose boxes have this class.
    pub fn of_box(class: ClassName<'_>) -> Option<Self> {
        let mut all = STORAGES.iter().map(|facts| facts.storage);
        all.find(|storage| storage.boxing().is_some_and(|(_, name)| class.0 == name))
    }

    /// The size in the heap, in bytes, which is also the alignment.
    #[inline]
    pub fn size(self) -> u32 {
        STORAGES[self as usize].size
    }

    /// What a load yields.
    #[inline]
    pub fn kind(self) -> Kind {
        STORAGES[self as usize].kind
    }
}
