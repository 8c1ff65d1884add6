//! What a register can be used as.
//!
//! Classes are not tracked, since none is loaded. Array types are, as far as descriptors give them:
//! only the array says whether `aget` loads an `int` or a `float`.

use std::fmt;
use std::ops::{BitAnd, BitOr};

use oatmill_model::{ClassName, FieldType, Kind, Storage};

/// A set of kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Kinds(u8);

impl Kinds {
    pub(super) const NONE: Self = Self(0);
    pub(super) const INT: Self = Self::of(Kind::Int);
    pub(super) const REF: Self = Self::of(Kind::Ref);
    pub(super) const NARROW: Self = Self(Self::INT.0 | Self::of(Kind::Float).0);
    pub(super) const WIDE: Self = Self(Self::of(Kind::Long).0 | Self::of(Kind::Double).0);

    pub(super) const fn of(kind: Kind) -> Self {
        Self(1 << kind as u8)
    }

    pub(super) fn intersects(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    pub(super) fn iter(mut self) -> impl Iterator<Item = Kind> {
        std::iter::from_fn(move || {
            let &kind = Kind::ALL.get(self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(kind)
        })
    }
}

impl From<Kind> for Kinds {
    fn from(kind: Kind) -> Self {
        Self::of(kind)
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Display for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut kinds = self.iter();
        f.write_str(kinds.next().map_or("no usable value", Kind::name))?;
        kinds.try_for_each(|kind| write!(f, " or {kind}"))
    }
}

/// What a register holds. A wide value is in its first register, and the second is unusable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Type {
    /// More than one for a constant. None if it is unassigned, or if paths disagree.
    pub(super) kinds: Kinds,
    /// How many levels of array a reference is known to have.
    dimensions: u8,
    /// What those hold. It is `None` for a number and for null, which passes for any array.
    innermost: Option<Storage>,
}

impl Type {
    pub(super) const UNUSABLE: Self = Self::plain(Kinds::NONE);
    pub(super) const OBJECT: Self = Self::nested(0, Storage::Ref);

    /// A number, or null.
    pub(super) const fn plain(kinds: Kinds) -> Self {
        Self { kinds, dimensions: 0, innermost: None }
    }

    const fn nested(dimensions: u8, innermost: Storage) -> Self {
        Self { kinds: Kinds::REF, dimensions, innermost: Some(innermost) }
    }

    pub(super) fn of_field(ty: FieldType<'_>) -> Self {
        ty.class().map_or(Self::plain(ty.kind().into()), Self::of_class)
    }

    pub(super) fn of_class(class: ClassName<'_>) -> Self {
        let dimensions = class.rank();
        let letter = class.bytes().get(dimensions).filter(|_| dimensions > 0);
        let innermost = letter.and_then(|&letter| Storage::from_letter(letter));
        Self::nested(dimensions as u8, innermost.unwrap_or(Storage::Ref))
    }

    /// Whether a reference can only be null.
    pub(super) fn is_null(self) -> bool {
        self.innermost.is_none()
    }

    /// How the elements are stored and what they are, if it is known to be an array.
    pub(super) fn element(self) -> Option<(Storage, Self)> {
        Some(match (self.dimensions.checked_sub(1)?, self.innermost?) {
            (0, storage) if storage != Storage::Ref => {
                (storage, Self::plain(storage.kind().into()))
            }
            (dimensions, innermost) => (Storage::Ref, Self::nested(dimensions, innermost)),
        })
    }

    /// What is known of a register that has one type or the other.
    pub(super) fn join(self, other: Self) -> Self {
        let kinds = self.kinds & other.kinds;
        match (self.innermost, other.innermost) {
            _ if !kinds.intersects(Kinds::REF) => Self::plain(kinds),
            (None, _) => Self { kinds, ..other },
            (_, None) => Self { kinds, ..self },
            _ if self == other => self,
            _ => Self::nested(self.reference_levels().min(other.reference_levels()), Storage::Ref),
        }
    }

    /// How many levels hold references: `int[][]` is also an `Object[]`.
    fn reference_levels(self) -> u8 {
        self.dimensions - u8::from(self.innermost != Some(Storage::Ref))
    }
}

/// Whether an access of one of DEX's seven variants can reach a field or an element. The plain and
/// the wide one, given as `Int` and `Long`, also serve floating-point values.
pub(super) fn accesses(variant: Storage, storage: Storage) -> bool {
    variant == storage
        || matches!(
            (variant, storage),
            (Storage::Int, Storage::Float) | (Storage::Long, Storage::Double)
        )
}

/// The kinds that an access of this variant can move.
pub(super) fn kinds_of_variant(variant: Storage) -> Kinds {
    match variant {
        Storage::Int => Kinds::NARROW,
        Storage::Long => Kinds::WIDE,
        _ => variant.kind().into(),
    }
}
