//! The ways to use a variable that `VarHandle` and `Unsafe` offer.

use crate::{ClassName, FieldType, MethodType, Storage};

/// What is done to a variable. All from `Exchange` on are atomic and sequentially consistent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the others are named after their arithmetic")]
pub enum AccessMode {
    /// `-> value`
    Load,
    /// `-> value`, as from a volatile field. It also serves for acquiring and opaque loads.
    LoadVolatile,
    /// `value`
    Store,
    /// `value`, after all earlier accesses. It also serves for opaque stores.
    StoreRelease,
    /// `value`, as to a volatile field.
    StoreVolatile,
    /// `value -> old value`, as are the four after it.
    Exchange,
    Add,
    And,
    Or,
    Xor,
    /// `expected, value -> old value`
    CompareExchange,
    /// `expected, value -> int`: whether it stored.
    CompareSet,
}

/// Each mode's name in text IR, and the methods of `VarHandle` that it serves for.
#[rustfmt::skip]
const MODES: [(&str, &str); 12] = [
    ("load", "get"),
    ("load_volatile", "getVolatile getAcquire getOpaque"),
    ("store", "set"),
    ("store_release", "setRelease setOpaque"),
    ("store_volatile", "setVolatile"),
    ("exchange", "getAndSet getAndSetAcquire getAndSetRelease"),
    ("add", "getAndAdd getAndAddAcquire getAndAddRelease"),
    ("and", "getAndBitwiseAnd getAndBitwiseAndAcquire getAndBitwiseAndRelease"),
    ("or", "getAndBitwiseOr getAndBitwiseOrAcquire getAndBitwiseOrRelease"),
    ("xor", "getAndBitwiseXor getAndBitwiseXorAcquire getAndBitwiseXorRelease"),
    ("compare_exchange", "compareAndExchange compareAndExchangeAcquire compareAndExchangeRelease"),
    ("compare_set", "compareAndSet weakCompareAndSet weakCompareAndSetPlain \
                     weakCompareAndSetAcquire weakCompareAndSetRelease"),
];

impl AccessMode {
    /// Every mode, in the order of its discriminant.
    #[rustfmt::skip]
    pub const ALL: [Self; 12] = {
        use AccessMode::*;
        [Load, LoadVolatile, Store, StoreRelease, StoreVolatile, Exchange, Add, And, Or, Xor, CompareExchange, CompareSet]
    };

    /// The spelling in text IR.
    pub fn name(self) -> &'static str {
        MODES[self as usize].0
    }

    /// The mode of the method of `VarHandle` that has this name.
    pub fn of_method(name: &[u8]) -> Option<Self> {
        let methods = |mode: Self| MODES[mode as usize].1.split(' ');
        Self::ALL.into_iter().find(|&mode| methods(mode).any(|known| known.as_bytes() == name))
    }

    /// How many values of the variable's type it takes.
    pub fn value_count(self) -> usize {
        match self {
            Self::Load | Self::LoadVolatile => 0,
            Self::CompareExchange | Self::CompareSet => 2,
            _ => 1,
        }
    }

    /// The type of its result, on a variable of this type.
    pub fn result(self, variable: Storage) -> Option<Storage> {
        match self {
            Self::Store | Self::StoreRelease | Self::StoreVolatile => None,
            Self::CompareSet => Some(Storage::Boolean),
            _ => Some(variable),
        }
    }

    /// Whether compiled code can do it to a variable of this type.
    pub fn suits(self, variable: Storage) -> bool {
        let is_word = matches!(variable, Storage::Int | Storage::Long);
        match self {
            Self::Add | Self::And | Self::Or | Self::Xor => is_word,
            Self::Exchange | Self::CompareExchange | Self::CompareSet => {
                is_word || variable == Storage::Ref
            }
            _ => true,
        }
    }
}

/// The sort of variable that the type of a call on a `VarHandle` suggests. Each comment says what
/// the *key* of a handle is, with which compiled code finds the variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coordinates<'a> {
    /// A static field. The key is its address.
    Static,
    /// A field in an instance of this class. The key is its offset.
    Field(ClassName<'a>),
    /// An element of an array. The key is the record of the handle's array class.
    Element,
    /// Several elements of a `byte[]`. The key is one of the two below.
    Bytes,
}

impl Coordinates<'_> {
    /// The key of a view of bytes in the machine's own order.
    pub const NATIVE_ORDER: i32 = 1;
    /// The key of one in the opposite order.
    pub const SWAPPED_ORDER: i32 = 2;
}

/// A call on a `VarHandle` that converts no argument or result, provided that the handle is of the
/// sort that its type suggests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the types explain the fields")]
pub struct VariableUse<'a> {
    pub coordinates: Coordinates<'a>,
    pub storage: Storage,
}

impl<'a> VariableUse<'a> {
    /// Examines a call, given the parameters that follow the handle.
    pub fn new(
        mode: AccessMode,
        params: &[FieldType<'a>],
        result: Option<FieldType<'a>>,
    ) -> Option<Self> {
        let (place, values) = params.split_at(params.len().checked_sub(mode.value_count())?);
        let storage = values.first().copied().or(result)?.storage();
        let is_index = |index: FieldType<'_>| index.storage() == Storage::Int;
        let coordinates = match *place {
            [] => Coordinates::Static,
            [object] => Coordinates::Field(object.class()?),
            [array, index] if is_index(index) => match array.class()?.component()?.storage() {
                element if element == storage => Coordinates::Element,
                Storage::Byte if is_viewed(mode, storage) => Coordinates::Bytes,
                _ => return None,
            },
            _ => return None,
        };
        let fits = mode.suits(storage)
            && values.iter().all(|value| value.storage() == storage)
            && result.is_none_or(|result| mode.result(storage) == Some(result.storage()));
        fits.then_some(Self { coordinates, storage })
    }

    /// Like [`Self::new`], from a type whose first parameter is the handle.
    pub fn of_call(mode: AccessMode, ty: MethodType<'a>) -> Option<Self> {
        Self::new(mode, &Vec::from_iter(ty.params().skip(1)), ty.result())
    }
}

/// The other modes of a view check its alignment.
fn is_viewed(mode: AccessMode, storage: Storage) -> bool {
    matches!(mode, AccessMode::Load | AccessMode::Store)
        && matches!(storage, Storage::Char | Storage::Short | Storage::Int | Storage::Long)
}
