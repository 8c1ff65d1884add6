//! The types of addresses, and the accesses through them.

use std::sync::atomic::{AtomicU32, AtomicU64};

use oatmill_model::layout::{CARD_DIRTY, CARD_SHIFT, CARD_TABLE, REFERENCE_SHIFT};
use serde::{Deserialize, Serialize};

/// A place in the low 4 GiB, or null. Like a raw pointer it proves nothing, so outside this floor
/// it takes `unsafe` to read or write there.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[repr(transparent)]
pub(crate) struct Address(pub(crate) u32);

/// The same, but it may also lie in the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct WideAddress(pub(super) u64);

/// A reference as memory and registers hold it, or null. It proves nothing either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(transparent)]
pub(crate) struct CompressedRef(pub(crate) u32);

/// A number.
///
/// # Safety
///
/// Any bits are a value, and no value proves anything.
pub(crate) unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($ty:ty),*) => { $(
        // SAFETY: it is a number.
        unsafe impl Plain for $ty {}
    )* };
}
plain!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64, Address, CompressedRef);

impl CompressedRef {
    pub(crate) const NULL: Self = Self(0);

    pub(crate) fn is_null(self) -> bool {
        self == Self::NULL
    }

    /// Where its object starts.
    #[inline]
    pub(crate) fn address(self) -> WideAddress {
        WideAddress(u64::from(self.0) << REFERENCE_SHIFT)
    }
}

impl Address {
    #[inline]
    pub(crate) fn wide(self) -> WideAddress {
        WideAddress(self.0.into())
    }
}

impl WideAddress {
    pub(crate) fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[inline]
    pub(crate) fn bits(self) -> u64 {
        self.0
    }

    /// The reference to an object that starts here.
    #[inline]
    pub(crate) fn compressed(self) -> CompressedRef {
        CompressedRef((self.0 >> REFERENCE_SHIFT) as u32)
    }

    /// For a distance within an array, which may be over 4 GiB.
    #[inline]
    pub(crate) fn advance(self, distance: u64) -> Self {
        Self(self.0.wrapping_add(distance))
    }

    /// The object that the reference here leads to.
    #[inline]
    pub(super) fn follow(self) -> Self {
        self.get::<CompressedRef>(0).address()
    }

    /// Stores a reference here, without the write barrier.
    #[inline]
    pub(super) fn point_at(self, object: Self) {
        self.set(0, object.compressed());
    }

    /// Stores a reference, with the write barrier.
    #[inline]
    pub(super) fn set_ref(self, offset: u32, value: CompressedRef) {
        self.set(offset, value);
        self.plus(offset).mark_card();
    }

    #[inline]
    pub(super) fn card(self) -> Address {
        Address(CARD_TABLE + (self.0 >> CARD_SHIFT) as u32)
    }

    #[inline]
    pub(crate) fn mark_card(self) {
        self.card().set(0, CARD_DIRTY);
    }
}

/// What both kinds of address can do. `$size` is the type of a distance.
macro_rules! accesses {
    ($address:ty, $size:ty) => {
        impl $address {
            pub(crate) fn is_null(self) -> bool {
                self.0 == 0
            }

            #[inline]
            pub(crate) fn plus(self, offset: u32) -> Self {
                Self(self.0.wrapping_add(offset as $size))
            }

            #[inline]
            pub(crate) fn pointer<T>(self) -> *mut T {
                std::ptr::with_exposed_provenance_mut(self.0 as usize)
            }
        }

        /// The collector's own accesses. It knows what lies where, so the floor as a whole vouches
        /// for them.
        impl $address {
            #[inline]
            pub(super) fn get<T: Plain>(self, offset: u32) -> T {
                // SAFETY: see above.
                unsafe { self.read(offset) }
            }

            #[inline]
            pub(super) fn set<T: Plain>(self, offset: u32, value: T) {
                // SAFETY: see above.
                unsafe { self.write(offset, value) }
            }

            pub(super) fn fill(self, size: $size, byte: u8) {
                // SAFETY: see above.
                unsafe { self.pointer::<u8>().write_bytes(byte, size as usize) }
            }
        }

        /// # Safety
        ///
        /// For each of these, the place holds values of the type and may be given those that are
        /// stored. If it lies in an object, no safepoint has come since its address was taken.
        #[expect(unsafe_op_in_unsafe_fn, reason = "each is one access, under the block's contract")]
        impl $address {
            /// It is volatile, since Java code may race on the place.
            #[inline]
            pub(crate) unsafe fn read<T: Copy>(self, offset: u32) -> T {
                self.plus(offset).pointer::<T>().read_volatile()
            }

            #[inline]
            pub(crate) unsafe fn write<T: Copy>(self, offset: u32, value: T) {
                self.plus(offset).pointer::<T>().write_volatile(value)
            }

            #[inline]
            pub(crate) unsafe fn atomic<'a>(self, offset: u32) -> &'a AtomicU32 {
                AtomicU32::from_ptr(self.plus(offset).pointer())
            }

            #[inline]
            pub(crate) unsafe fn wide_atomic<'a>(self, offset: u32) -> &'a AtomicU64 {
                AtomicU64::from_ptr(self.plus(offset).pointer())
            }

            /// The two may overlap. There is no write barrier.
            pub(crate) unsafe fn copy_from(self, source: Self, size: $size) {
                self.pointer::<u8>().copy_from(source.pointer(), size as usize)
            }

            pub(crate) unsafe fn read_slice<T: Plain>(self, count: u32) -> Vec<T> {
                std::slice::from_raw_parts(self.pointer(), count as usize).to_vec()
            }

            pub(crate) unsafe fn write_slice<T: Plain>(self, values: &[T]) {
                self.pointer::<T>().copy_from(values.as_ptr(), values.len())
            }
        }
    };
}

accesses!(Address, u32);
accesses!(WideAddress, u64);

macro_rules! typed_addresses {
    ($($(#[$doc:meta])* struct $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(Serialize, Deserialize)]
        #[repr(transparent)]
        pub(crate) struct $name(pub(super) Address);

        impl $name {
            /// # Safety
            ///
            /// The number is the address of such a thing.
            #[inline]
            pub(crate) const unsafe fn from_bits(bits: u32) -> Self {
                Self(Address(bits))
            }

            #[inline]
            pub(crate) fn bits(self) -> u32 {
                self.0.0
            }

            #[inline]
            pub(crate) fn address(self) -> Address {
                self.0
            }
        }
    )*};
}

typed_addresses! {
    /// Where a record lies, such as a class's or a method's, or null. A record never moves.
    struct RecordAddress;
    /// Machine code that may be jumped to: a method's entry, a handler or a stub.
    struct CodeAddress;
}

impl RecordAddress {
    pub(crate) const NULL: Self = Self(Address(0));

    pub(crate) fn is_null(self) -> bool {
        self == Self::NULL
    }

    /// Whether its group [is dying](super::Group::is_dying).
    pub(crate) fn is_dying(self) -> bool {
        self.0.is_dying()
    }
}
