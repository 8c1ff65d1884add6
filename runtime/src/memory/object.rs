//! How Rust holds Java objects, which the collector may move at any safepoint.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

use serde::{Deserialize, Serialize};

use super::Shape;
use crate::memory::Plain;
use crate::memory::prelude::*;

/// A handle to an object: the address of a word that the collector keeps up to date. It is never
/// null, and is also JNI's `jobject`. To compare objects, use [`Self::is`].
///
/// It borrows the thread that a [scope](Mutator::scope) lends, and each call of a native or a helper
/// is such a scope. It is not `Send`, so it cannot be used while its thread is blocked.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(crate) struct Object<'scope>(NonNull<CompressedRef>, PhantomData<&'scope ()>);

/// What a nullable handle holds.
pub(crate) fn compressed(object: Option<Object>) -> CompressedRef {
    object.map_or(CompressedRef::NULL, Object::compressed)
}

impl Object<'_> {
    /// # Safety
    ///
    /// The word is a root that holds an object for as long as the handle is used.
    #[inline]
    pub(crate) unsafe fn from_word(word: NonNull<CompressedRef>) -> Self {
        Self(word, PhantomData)
    }

    pub(crate) fn word(self) -> NonNull<CompressedRef> {
        self.0
    }

    /// Where it is until the next safepoint.
    #[inline]
    pub(crate) fn address(self) -> WideAddress {
        self.compressed().address()
    }

    /// The reference to it until the next safepoint.
    #[inline]
    pub(crate) fn compressed(self) -> CompressedRef {
        // SAFETY: the word lasts as long as the handle, and only a stopped world changes it.
        unsafe { self.0.read_volatile() }
    }

    #[inline]
    pub(crate) fn raw(self, proof: NoSafepoint<'_>) -> RawRef<'_> {
        RawRef::at(self.compressed(), proof).expect("a handle is not null")
    }

    /// Lends its address to `work`, which can reach no safepoint.
    #[inline]
    pub(crate) fn with_raw<R>(self, work: impl FnOnce(RawRef<'_>) -> R + Threadless) -> R {
        work(self.raw(NoSafepoint::new()))
    }

    pub(crate) fn is(self, other: Object) -> bool {
        self.compressed() == other.compressed()
    }

    /// An array's length.
    pub(crate) fn length(self) -> u32 {
        self.address().length()
    }

    /// An element of any array. The index must be in bounds.
    pub(crate) fn get(self, thread: &Mutator, index: u32) -> Value<'_> {
        thread.without_safepoint(|thread, proof| self.raw(proof).element(index).get(thread))
    }

    /// The index must be in bounds, and the array able to hold the value.
    pub(crate) fn set(self, index: u32, value: Value) {
        self.with_raw(|array| array.element(index).set(value));
    }

    /// An element of an array of references.
    pub(crate) fn element(self, thread: &Mutator, index: u32) -> Option<Object<'_>> {
        self.get(thread, index).object()
    }

    pub(crate) fn set_element(self, index: u32, value: Option<Object>) {
        self.set(index, value.into());
    }

    /// Every element of an array of references.
    pub(crate) fn elements(self, thread: &Mutator) -> Vec<Option<Object<'_>>> {
        (0..self.length()).map(|index| self.element(thread, index)).collect()
    }

    /// A copy of a primitive array whose elements have the size of `T`.
    pub(crate) fn to_vec<T: Plain>(self) -> Vec<T> {
        self.region(0..self.length())
    }

    /// A copy of some of its elements.
    pub(crate) fn region<T: Plain>(self, range: Range<u32>) -> Vec<T> {
        assert!(range.start <= range.end && range.end <= self.length());
        let first =
            self.data(size_of::<T>()).advance(u64::from(range.start) * size_of::<T>() as u64);
        // SAFETY: they are numbers of that size, and in bounds.
        unsafe { first.read_slice(range.len() as u32) }
    }

    /// Overwrites the first elements of such an array.
    pub(crate) fn write<T: Plain>(self, values: &[T]) {
        assert!(values.len() <= self.length() as usize);
        // SAFETY: as for `region`.
        unsafe { self.data(size_of::<T>()).write_slice(values) };
    }

    /// Overwrites the first bytes of any primitive array with as many of these as it has room for.
    pub(crate) fn write_bytes(self, bytes: impl Iterator<Item = u8> + Threadless) {
        let size = Shape::of(self.address()).element_size;
        let data = self.data(size as usize);
        let offsets = 0..u64::from(self.length()) * u64::from(size);
        offsets.zip(bytes).for_each(|(offset, byte)| data.advance(offset).set(0, byte));
    }

    fn data(self, element_size: usize) -> WideAddress {
        let offset = Shape::of(self.address()).data_offset(element_size as u32);
        self.address().plus(offset.expect("an array of such elements"))
    }
}

/// A reference that a thread holds, or null. Only the collector can give it a bare number.
#[repr(transparent)]
pub(crate) struct Root(pub(super) Cell<CompressedRef>);

impl Root {
    /// # Safety
    ///
    /// The reference is null or an object's, and each collection is shown the root while it is in use.
    #[inline]
    pub(crate) unsafe fn new(reference: CompressedRef) -> Self {
        Self(Cell::new(reference))
    }

    pub(super) fn null() -> Self {
        Self(Cell::new(CompressedRef::NULL))
    }

    #[inline]
    pub(crate) fn compressed(&self) -> CompressedRef {
        self.0.get()
    }

    #[inline]
    pub(crate) fn raw<'a>(&self, proof: NoSafepoint<'a>) -> Option<RawRef<'a>> {
        RawRef::at(self.compressed(), proof)
    }

    #[inline]
    pub(crate) fn get<'t>(&self, thread: &'t Mutator) -> Option<Object<'t>> {
        thread.handle(self.raw(NoSafepoint::new()))
    }

    #[inline]
    pub(crate) fn set(&self, object: Option<Object>) {
        self.0.set(compressed(object));
    }

    #[inline]
    pub(crate) fn set_raw(&self, object: Option<RawRef<'_>>) {
        self.0.set(CompressedRef(super::bits_of(object)));
    }
}

/// A reference that any thread may use for as long as its [`Group`] lives. It may be null.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, PartialEq, Eq)]
pub(crate) struct Global(Address);

impl Global {
    /// One of the permanent group.
    pub(crate) fn new(object: Option<Object>) -> Self {
        Group::PERMANENT.global(object)
    }

    pub(super) fn at(word: Address, object: Option<Object>) -> Self {
        // SAFETY: the word is new, and only the barrier stores to it.
        unsafe { crate::memory::heap::add_roots(word, 1) };
        word.wide().set_ref(0, compressed(object));
        Self(word)
    }

    /// Where it is kept, which never changes.
    pub(crate) fn word(self) -> Address {
        self.0
    }

    pub(crate) fn compressed(self) -> CompressedRef {
        self.0.get(0)
    }

    pub(crate) fn raw(self, proof: NoSafepoint<'_>) -> Option<RawRef<'_>> {
        RawRef::at(self.compressed(), proof)
    }

    pub(crate) fn get(self, thread: &Mutator) -> Option<Object<'_>> {
        thread.handle(self.raw(NoSafepoint::new()))
    }

    pub(crate) fn set(self, object: Option<Object>) {
        self.set_compressed(compressed(object));
    }

    pub(super) fn set_compressed(self, object: CompressedRef) {
        self.0.wide().set_ref(0, object);
    }
}
