//! Each class's `java.lang.Class`, and what the VM keeps on its behalf.

use std::mem::offset_of;
use std::sync::atomic::Ordering;

use oatmill_model::layout::ClassRecord;

use super::Module;
use crate::classes::jdk::lang::CLASS;
use crate::classes::jdk::loading::{
    CLASS_COMPONENT, CLASS_MODULE, CLASS_RECORD, MIRROR_FACTS, MIRROR_LOADER,
};
use crate::classes::prelude::*;
use crate::classes::{instances, metadata};
use crate::memory::heap;

const MIRROR: u32 = offset_of!(ClassRecord, mirror) as u32;

impl Class {
    #[inline]
    pub(crate) fn of_mirror(mirror: Object) -> Self {
        mirror.with_raw(Self::of_raw_mirror).expect("a mirror has its class")
    }

    /// Its `java.lang.Class`, which is made on first use.
    #[inline]
    pub(crate) fn mirror(self, thread: &Thread) -> Result<Object<'_>> {
        match self.existing_mirror(thread) {
            Some(mirror) => Ok(mirror),
            None => {
                thread.scope(|thread| self.make_mirror(thread)).and_then(|()| self.mirror(thread))
            }
        }
    }

    /// The class of a `java.lang.Class`, unless that is still being made.
    #[inline]
    pub(crate) fn of_raw_mirror(mirror: RawRef<'_>) -> Option<Self> {
        debug_assert_eq!(Some(mirror.class()), CLASS.loaded());
        // SAFETY: a mirror has the word, which only `adopt_mirror` sets.
        let record: RecordAddress = unsafe { mirror.address().read(CLASS_RECORD.offset()) };
        (!record.is_null()).then(|| Self::of_record(record))
    }

    /// Its mirror, if that has been made.
    #[inline]
    pub(crate) fn raw_mirror(self, _: NoSafepoint<'_>) -> Option<RawRef<'_>> {
        // SAFETY: a class's record has the word, which is a root.
        unsafe { RawRef::from_bits(self.record().address().atomic(MIRROR).load(Ordering::Acquire)) }
    }

    #[inline]
    fn existing_mirror(self, thread: &Thread) -> Option<Object<'_>> {
        thread.without_safepoint(|thread, proof| thread.handle(self.raw_mirror(proof)))
    }

    #[cold]
    fn make_mirror(self, thread: &Thread) -> Result<()> {
        let component = self.component().map(|component| component.mirror(thread)).transpose()?;
        self.adopt_mirror(thread, blank(thread)?, component)
    }

    /// Fills in a [blank] mirror, and makes it its own unless it has one by then.
    pub(super) fn adopt_mirror(
        self,
        thread: &Thread,
        mirror: Object,
        component: Option<Object>,
    ) -> Result<()> {
        // SAFETY: a mirror has the word.
        unsafe { mirror.address().write(CLASS_RECORD.offset(), self.record()) };
        CLASS_COMPONENT.set(mirror, component);
        MIRROR_LOADER.set(mirror, self.loader().object(thread));
        CLASS_MODULE.set(mirror, self.module().object(thread));
        if let Some(facts) = &*MIRROR_FACTS {
            facts.modifiers.set(mirror, metadata::class_modifiers(thread, self)?);
            facts.is_primitive.set(mirror, self.is_primitive());
            facts.protection_domain.set(mirror, self.protection_domain(thread));
        }
        let (word, reference) = (self.record().address().plus(MIRROR), mirror.compressed().0);
        // SAFETY: the word is the class's own, and its card is marked before any safepoint.
        unsafe {
            if word
                .atomic(0)
                .compare_exchange(0, reference, Ordering::Release, Ordering::Relaxed)
                .is_ok()
            {
                heap::add_roots(word, 1);
                self.group().add_anchor(word);
                word.wide().mark_card();
            }
        }
        Ok(())
    }

    /// An array class has none, whatever its elements have.
    pub(crate) fn protection_domain(self, thread: &Thread) -> Option<Object<'_>> {
        self.0.origin.protection_domain?.get(thread)
    }

    /// The array that was last given to [`Self::set_signers`].
    pub(crate) fn signers(self, thread: &Thread) -> Option<Object<'_>> {
        self.0.lazy.signers.get()?.get(thread)
    }

    pub(crate) fn set_signers(self, signers: Option<Object>) {
        self.0.lazy.signers.get_or_init(|| self.group().global(None)).set(signers);
    }
}

/// A `java.lang.Class` that stands for no class yet.
pub(super) fn blank(thread: &Thread) -> Result<Object<'_>> {
    instances::new_object(thread, CLASS.load(thread)?)
}

/// Completes the mirrors that were made before their module had an object.
pub(super) fn patch_module(thread: &Thread, module: Module) {
    let object = module.object(thread);
    for class in Class::all().filter(|class| class.module() == module) {
        thread.scope(|thread| {
            class.existing_mirror(thread).map(|mirror| CLASS_MODULE.set(mirror, object))
        });
    }
}
