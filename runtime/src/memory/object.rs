//! How Rust holds Java objects, which the collector may move at any safepoint.

use std::mem::offset_of;
use std::ptr::NonNull;

use oatmill_model::layout::{self, ArrayHeader, ObjectHeader};

use super::Shape;
use crate::memory::prelude::*;
use crate::memory::{Plain, Reader, Stored, Writer};

/// A handle to an object: the address of a word that the collector keeps up to date. It is never
/// null, and is also JNI's `jobject`.
///
/// One from [`Mutator::handle`] lasts until the innermost [`Mutator::scope`] ends, and each call of a
/// native or a helper is such a scope. To compare objects, use [`Self::is`].
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(crate) struct Object(pub(crate) NonNull<Address>);

/// The address of a nullable handle's object.
pub(crate) fn address_of(object: Option<Object>) -> Address {
    object.map_or(Address::NULL, Object::address)
}

impl Address {
    /// The record of the class of the object here.
    #[inline]
    pub(crate) fn class_record(self) -> Self {
        self.get(offset_of!(ObjectHeader, class) as u32)
    }

    /// The length of the array here.
    #[inline]
    pub(crate) fn length(self) -> u32 {
        self.get(offset_of!(ArrayHeader, length) as u32)
    }
}

/// The offset of an array's element.
#[inline]
pub(crate) fn element_offset(storage: Storage, index: u32) -> u32 {
    layout::array_data(storage) + index * storage.size()
}

impl Object {
    /// Where it is until the next safepoint.
    #[inline]
    pub(crate) fn address(self) -> Address {
        // SAFETY: the word lasts as long as the handle may be used, and only a stopped world changes it.
        unsafe { self.0.read_volatile() }
    }

    pub(crate) fn is(self, other: Self) -> bool {
        self.address() == other.address()
    }

    pub(crate) fn get<T: Plain>(self, offset: u32) -> T {
        self.address().get(offset)
    }

    pub(crate) fn set<T: Plain>(self, offset: u32, value: T) {
        self.address().set(offset, value);
    }

    pub(crate) fn get_ref(self, thread: &Mutator, offset: u32) -> Option<Self> {
        thread.handle(self.get(offset))
    }

    pub(crate) fn set_ref(self, offset: u32, value: Option<Self>) {
        self.address().set_ref(offset, address_of(value));
    }

    /// An array's length.
    pub(crate) fn length(self) -> u32 {
        self.address().length()
    }

    /// An element of an array of references. The index must be in bounds.
    pub(crate) fn element(self, thread: &Mutator, index: u32) -> Option<Self> {
        assert!(index < self.length());
        self.get_ref(thread, element_offset(Storage::Ref, index))
    }

    /// The index must be in bounds, and the array able to hold the value.
    pub(crate) fn set_element(self, index: u32, value: Option<Self>) {
        assert!(index < self.length());
        self.set_ref(element_offset(Storage::Ref, index), value);
    }

    /// Every element of an array of references.
    pub(crate) fn elements(self, thread: &Mutator) -> Vec<Option<Self>> {
        (0..self.length()).map(|index| self.element(thread, index)).collect()
    }

    /// A copy of a primitive array whose elements have the size of `T`.
    pub(crate) fn to_vec<T: Plain>(self) -> Vec<T> {
        self.data::<T>().read_slice(self.length())
    }

    /// Overwrites the first elements of such an array.
    pub(crate) fn write<T: Plain>(self, values: &[T]) {
        assert!(values.len() <= self.length() as usize);
        self.data::<T>().write_slice(values);
    }

    fn data<T>(self) -> Address {
        let offset = Shape::of(self.address()).data_offset(size_of::<T>() as u32);
        self.address().plus(offset.expect("an array of such elements"))
    }
}

/// A reference that any thread may use for as long as its [`Group`] lives. It may be null.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Global(Address);

impl Stored for Global {
    fn write(&self, out: &mut Writer) {
        out.put(&self.0);
    }

    fn read(input: &mut Reader) -> Self {
        Self(input.get())
    }
}

impl Global {
    /// One of the permanent group.
    pub(crate) fn new(object: Option<Object>) -> Self {
        Group::PERMANENT.global(object)
    }

    pub(super) fn at(word: Address, object: Option<Object>) -> Self {
        crate::memory::heap::add_roots(word, 1);
        word.set_ref(0, address_of(object));
        Self(word)
    }

    /// Where it is kept, which never changes.
    pub(crate) fn word(self) -> Address {
        self.0
    }

    pub(crate) fn address(self) -> Address {
        self.0.get(0)
    }

    pub(crate) fn get(self, thread: &Mutator) -> Option<Object> {
        thread.handle(self.address())
    }

    pub(crate) fn set(self, object: Option<Object>) {
        self.set_address(address_of(object));
    }

    pub(crate) fn set_address(self, object: Address) {
        self.0.set_ref(0, object);
    }
}
