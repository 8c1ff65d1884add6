//! References as bare numbers, which the next safepoint makes wrong.
//!
//! Every safepoint is reached through a thread. So a [`RawRef`] is lent to a closure that cannot
//! capture one, and its lifetime keeps it there.

use std::marker::PhantomData;
use std::mem::offset_of;
use std::num::NonZeroU32;
use std::panic::RefUnwindSafe;

use oatmill_model::layout::{self, ArrayHeader, ObjectHeader};

use super::Shape;
use crate::memory::prelude::*;

/// A closure that has captured no thread.
///
/// `Send` would refuse handles too. `RefUnwindSafe` is the one other automatic trait that looks
/// through references, and it refuses cells, of which a thread is made.
pub(crate) trait Threadless: RefUnwindSafe {}

impl<T: RefUnwindSafe> Threadless for T {}

/// Proves that no object moves during `'a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct NoSafepoint<'a>(PhantomData<*const &'a ()>);

impl NoSafepoint<'_> {
    #[inline]
    pub(super) fn new() -> Self {
        Self(PhantomData)
    }
}

/// An object, by its compressed address. An `Option` of it is a reference as compiled code holds one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub(crate) struct RawRef<'a>(NonZeroU32, NoSafepoint<'a>);

/// A nullable reference, as a register holds it.
#[inline]
pub(crate) fn bits_of(object: Option<RawRef<'_>>) -> u32 {
    object.map_or(0, RawRef::bits)
}

/// The offset of an array's element.
#[inline]
pub(crate) fn element_offset(storage: Storage, index: u32) -> u64 {
    u64::from(layout::array_data(storage)) + u64::from(index) * u64::from(storage.size())
}

impl<'a> RawRef<'a> {
    /// # Safety
    ///
    /// The number is null or a reference, and no safepoint comes during `'a`.
    #[inline]
    pub(crate) unsafe fn from_bits(bits: u32) -> Option<Self> {
        Self::at(CompressedRef(bits), NoSafepoint::new())
    }

    #[inline]
    pub(super) fn at(reference: CompressedRef, proof: NoSafepoint<'a>) -> Option<Self> {
        Some(Self(NonZeroU32::new(reference.0)?, proof))
    }

    #[inline]
    pub(crate) fn bits(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub(crate) fn compressed(self) -> CompressedRef {
        CompressedRef(self.bits())
    }

    #[inline]
    pub(crate) fn address(self) -> WideAddress {
        self.compressed().address()
    }

    #[inline]
    pub(crate) fn proof(self) -> NoSafepoint<'a> {
        self.1
    }

    #[inline]
    pub(crate) fn class_record(self) -> RecordAddress {
        RecordAddress(self.address().class_record())
    }

    /// An array's length.
    #[inline]
    pub(crate) fn length(self) -> u32 {
        self.address().length()
    }

    /// It must be an array, and the index in bounds.
    #[inline]
    pub(crate) fn element(self, index: u32) -> Place<'a> {
        let storage = Shape::of(self.address()).element.expect("it is an array");
        assert!(index < self.length());
        // SAFETY: the array has that element.
        unsafe { Place::new(self.address().advance(element_offset(storage, index)), storage) }
    }

    /// # Safety
    ///
    /// The object has a field of that kind there.
    #[inline]
    pub(crate) unsafe fn field(self, offset: u32, storage: Storage) -> Place<'a> {
        // SAFETY: the caller vouches for the place, and the object stays where it is.
        unsafe { Place::new(self.address().plus(offset), storage) }
    }
}

impl WideAddress {
    /// The record of the class of the object here.
    #[inline]
    pub(super) fn class_record(self) -> Address {
        self.get(offset_of!(ObjectHeader, class) as u32)
    }

    /// The length of the array here.
    #[inline]
    pub(super) fn length(self) -> u32 {
        self.get(offset_of!(ArrayHeader, length) as u32)
    }
}
