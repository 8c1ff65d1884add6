//! Fields and elements, as Rust loads and stores them.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicU16};

use crate::memory::prelude::*;

/// A field or an element, of an object that does not move during `'a` or of a class.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    address: WideAddress,
    storage: Storage,
    proof: NoSafepoint<'a>,
}

impl<'a> Place<'a> {
    /// # Safety
    ///
    /// A value of that kind lies there, and no safepoint comes during `'a`.
    #[inline(always)]
    pub(crate) unsafe fn new(address: WideAddress, storage: Storage) -> Self {
        Self { address, storage, proof: NoSafepoint::new() }
    }

    #[inline]
    pub(crate) fn storage(self) -> Storage {
        self.storage
    }

    /// It must hold a reference.
    #[inline]
    pub(crate) fn reference(self) -> Option<RawRef<'a>> {
        assert!(self.storage == Storage::Ref);
        RawRef::at(self.address.get(0), self.proof)
    }

    #[inline]
    pub(crate) fn get(self, thread: &Mutator) -> Value<'_> {
        // SAFETY: the word is of that kind, and fresh.
        unsafe { Value::from_word(thread, Some(self.storage.kind()), self.word()) }
    }

    #[inline]
    pub(crate) fn get_volatile(self, thread: &Mutator) -> Value<'_> {
        // SAFETY: as for `get`.
        unsafe { Value::from_word(thread, Some(self.storage.kind()), self.volatile_word()) }
    }

    /// The value must be a reference if, and only if, the place holds one.
    #[inline]
    pub(crate) fn set(self, value: Value) {
        // SAFETY: the word suits the place.
        unsafe { self.set_word(self.word_for(value)) }
    }

    #[inline]
    pub(crate) fn set_volatile(self, value: Value) {
        // SAFETY: as for `set`.
        unsafe { self.set_volatile_word(self.word_for(value)) }
    }

    #[inline]
    fn word_for(self, value: Value) -> u64 {
        assert_eq!(matches!(value, Value::Ref(_)), self.storage == Storage::Ref);
        value.word()
    }

    #[inline]
    pub(crate) fn word(self) -> u64 {
        let place = self.address;
        match self.storage {
            Storage::Boolean => place.get::<u8>(0).into(),
            Storage::Byte => i32::from(place.get::<i8>(0)).cast_unsigned().into(),
            Storage::Char => place.get::<u16>(0).into(),
            Storage::Short => i32::from(place.get::<i16>(0)).cast_unsigned().into(),
            Storage::Int | Storage::Float | Storage::Ref => place.get::<u32>(0).into(),
            Storage::Long | Storage::Double => place.get(0),
        }
    }

    /// Stores a word, with the write barrier.
    ///
    /// # Safety
    ///
    /// If the place holds a reference, the word is one.
    #[inline]
    pub(crate) unsafe fn set_word(self, word: u64) {
        let place = self.address;
        match self.storage {
            Storage::Boolean | Storage::Byte => place.set(0, word as u8),
            Storage::Char | Storage::Short => place.set(0, word as u16),
            Storage::Int | Storage::Float => place.set(0, word as u32),
            Storage::Long | Storage::Double => place.set(0, word),
            Storage::Ref => place.set_ref(0, CompressedRef(word as u32)),
        }
    }

    /// A plain load and a fence would not do: on aarch64 only an atomic load waits for an earlier
    /// volatile store of compiled code.
    #[inline]
    pub(crate) fn volatile_word(self) -> u64 {
        let place = self.address;
        // SAFETY: each atomic has the size of the place, which is aligned to that.
        unsafe {
            let byte = || AtomicU8::from_ptr(place.pointer()).load(SeqCst);
            let short = || AtomicU16::from_ptr(place.pointer()).load(SeqCst);
            match self.storage {
                Storage::Boolean => byte().into(),
                Storage::Byte => i32::from(byte().cast_signed()).cast_unsigned().into(),
                Storage::Char => short().into(),
                Storage::Short => i32::from(short().cast_signed()).cast_unsigned().into(),
                Storage::Int | Storage::Float | Storage::Ref => place.atomic(0).load(SeqCst).into(),
                Storage::Long | Storage::Double => place.wide_atomic(0).load(SeqCst),
            }
        }
    }

    /// # Safety
    ///
    /// As for [`Self::set_word`].
    #[inline]
    pub(crate) unsafe fn set_volatile_word(self, word: u64) {
        let place = self.address;
        // SAFETY: as for `volatile_word`.
        unsafe {
            match self.storage {
                Storage::Boolean | Storage::Byte => {
                    AtomicU8::from_ptr(place.pointer()).store(word as u8, SeqCst)
                }
                Storage::Char | Storage::Short => {
                    AtomicU16::from_ptr(place.pointer()).store(word as u16, SeqCst)
                }
                Storage::Int | Storage::Float => place.atomic(0).store(word as u32, SeqCst),
                Storage::Long | Storage::Double => place.wide_atomic(0).store(word, SeqCst),
                Storage::Ref => {
                    place.atomic(0).store(word as u32, SeqCst);
                    place.mark_card();
                }
            }
        }
    }
}
