//! One method's code in the [cache](super::cache), with its slots and the classes that it names.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use oatmill_model::layout::SlotRecord;
use oatmill_model::{FieldType, MethodRef, Slot};
use oatmill_oat::Blob;
use rustc_hash::FxHashSet;

use super::slots::SlotAddress;
use super::{cache, counters, slots};
use crate::classes::{Body, Dependent, Fact};
use crate::execution::interpreter;
use crate::execution::jit::{self, Grade};
use crate::execution::prelude::*;
use crate::memory::{Loan, heap};

pub(super) const SLOT_SIZE: u32 = size_of::<SlotRecord>() as u32;

/// The class that each bound name in a blob stands for. They may be of many loaders.
pub(crate) struct ClassTable(Box<[Class]>);

/// What a blob was compiled against.
pub(crate) struct Premises {
    pub(crate) grade: Grade,
    pub(crate) class_table: ClassTable,
    pub(crate) loans: Vec<Loan>,
}

/// One method's code, or a variant of it that is entered at a loop.
pub(crate) struct Installed {
    pub(super) method: Method,
    /// Those of a variant, which are not the method's.
    loop_arg_kinds: Option<Box<[Kind]>>,
    /// They borrow from the blob.
    slots: Box<[Slot<'static>]>,
    pub(super) blob: Arc<Blob>,
    pub(super) class_table: ClassTable,
    code: Range<u32>,
    first_slot: Address,
    pub(super) grade: Grade,
    /// The samples that have met it or, if it is speculative, the failures of its guesses.
    pub(super) tally: AtomicU32,
    /// The roots of the objects that it knows.
    _loans: Vec<Loan>,
    is_withdrawn: AtomicBool,
    /// Those of the classes that it names, but for the permanent one.
    groups: Box<[Group]>,
    /// How many of its frames are in continuations. One that is dropped goes on counting.
    pub(crate) frozen_frames: AtomicU32,
}

impl ClassTable {
    pub(crate) fn new(classes: impl Iterator<Item = Class>) -> Self {
        let mut classes: Box<[_]> = classes.collect();
        classes.sort_unstable_by_key(|class| class.name_in_code());
        Self(classes)
    }

    /// The class of a name, unless it is an array class that has yet to be made.
    pub(super) fn class(&self, name: ClassName<'_>) -> Option<Class> {
        match name.component() {
            Some(component) => self.component(component)?.existing_array(),
            None => {
                let place = self.0.binary_search_by(|class| class.name_in_code().cmp(&name));
                Some(self.0[place.ok()?])
            }
        }
    }

    fn component(&self, ty: FieldType<'_>) -> Option<Class> {
        ty.class().map_or(Some(Class::primitive(Some(ty.storage()))), |name| self.class(name))
    }

    /// The class of a name that was bound.
    pub(super) fn load(&self, thread: &Thread, name: ClassName<'_>) -> Result<Class> {
        match (self.class(name), name.component()) {
            (Some(class), _) => Ok(class),
            (None, Some(ty)) => match ty.class() {
                Some(name) => self.load(thread, name)?.array(thread),
                None => Class::primitive(Some(ty.storage())).array(thread),
            },
            // A pass has brought in a name of its own, which is always the JDK's.
            (None, None) => Loader::boot().load(thread, name),
        }
    }

    pub(super) fn method(&self, method: MethodRef<'_>) -> Option<Method> {
        self.class(method.class)?.find_method(method.name, method.ty)
    }
}

impl Installed {
    /// Fills the slots, which are zeros, for code that is in place.
    pub(super) fn new(
        jit::Subject { method, header }: jit::Subject,
        (blob, code): (Arc<Blob>, Range<u32>),
        (slots, first_slot): (Box<[Slot<'static>]>, Address),
        Premises { grade, class_table, loans }: Premises,
    ) -> Self {
        let kinds = || blob.method().ty.params().map(FieldType::kind).collect();
        #[expect(clippy::mutable_key_type, reason = "a group is hashed by its address alone")]
        let mut groups = FxHashSet::from_iter(class_table.0.iter().map(|class| class.group()));
        groups.remove(&Group::PERMANENT);
        let installed = Self {
            method,
            groups: groups.into_iter().collect(),
            frozen_frames: AtomicU32::new(0),
            loop_arg_kinds: header.is_some().then(kinds),
            grade,
            tally: AtomicU32::new(0),
            _loans: loans,
            is_withdrawn: AtomicBool::new(false),
            slots,
            blob,
            class_table,
            code,
            first_slot,
        };
        installed.prepare_slots();
        installed
    }

    pub(crate) fn containing(pc: Address) -> Option<&'static Self> {
        cache::with_code(pc)
    }

    /// The one that has a slot, and what the slot stands for.
    pub(super) fn slot(address: Address) -> (&'static Self, Slot<'static>) {
        let owner = cache::with_slot(address).expect("a slot has an owner");
        (owner, owner.slots[((address.0 - owner.first_slot.0) / SLOT_SIZE) as usize])
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = Group> {
        self.groups.iter().copied()
    }

    /// Closes the ways into it, and says whether they were open.
    pub(super) fn close(&self) -> bool {
        if self.is_withdrawn.swap(true, Ordering::SeqCst) {
            return false;
        }
        if let Some(index) = self.slots.iter().position(|&slot| slot == Slot::Validity) {
            slots::fill(self.slot_address(index), slots::VALUE, 0);
        }
        if self.grade == Grade::Speculative {
            interpreter::note_setback(self.method);
        }
        self.method.withdraw_entry(self.entry());
        true
    }

    /// Every class that was bound is loaded, so its slot is filled at once. Guards rely on that.
    fn prepare_slots(&self) {
        for (index, &meaning) in self.slots.iter().enumerate() {
            let slot = self.slot_address(index);
            match meaning {
                Slot::Method { .. } | Slot::Dynamic { .. } => slots::point_at_linker(slot),
                // SAFETY: it is null until it is linked to a string.
                Slot::String(_) => unsafe { heap::add_roots(slot.root(), 1) },
                Slot::Class { name, referrer: None } => {
                    if let Some(class) = self.class_table.class(name) {
                        slot.set(slots::VALUE, class.record().bits());
                        slots::note_readiness(slot, class);
                    }
                }
                Slot::Validity => slot.set(slots::VALUE, 1),
                Slot::Counter(_) => slot.set(slots::VALUE, counters::first_jit_count()),
                Slot::Class { .. } | Slot::Field { .. } => {}
            }
        }
    }

    /// Makes it the code of its method.
    pub(crate) fn enter_service(&self) {
        let earlier = self.method.body();
        self.method.set_entry(self.entry());
        if let Body::Compiled(entry) = earlier
            && let Some(baseline) = Self::containing(entry.address())
        {
            baseline.close();
        }
        // A fact may have ended since it was installed.
        if self.is_withdrawn() {
            self.method.withdraw_entry(self.entry());
        }
    }

    /// Whether it is a variant, which the interpreter enters at a loop.
    pub(super) fn is_for_loop(&self) -> bool {
        self.loop_arg_kinds.is_some()
    }

    pub(crate) fn entry(&self) -> CodeAddress {
        // SAFETY: the cache has put the code there.
        unsafe { CodeAddress::from_bits(self.code.start) }
    }

    fn slot_address(&self, index: usize) -> SlotAddress {
        assert!(index < self.slots.len());
        // SAFETY: the cache has given it room for its slots.
        unsafe { SlotAddress::new(self.first_slot.plus(index as u32 * SLOT_SIZE)) }
    }

    pub(crate) fn code(&self) -> Range<u32> {
        self.code.clone()
    }

    /// The bytes of stack that it takes.
    pub(crate) fn frame_size(&self) -> u32 {
        self.blob.tables().frame().size
    }

    pub(super) fn arg_kinds(&self) -> &[Kind] {
        self.loop_arg_kinds.as_deref().unwrap_or(self.method.arg_kinds())
    }

    pub(super) fn running_method(&self, method: MethodRef<'_>) -> Option<Method> {
        if method == self.blob.method() {
            Some(self.method)
        } else {
            self.class_table.method(method)
        }
    }

    /// See [`crate::execution::call::call_words`].
    ///
    /// # Safety
    ///
    /// The words are its arguments, and no safepoint has come since they were taken.
    pub(crate) unsafe fn call(&self, thread: &Thread, args: &[u64]) -> Result<u64> {
        // SAFETY: it has the same contract.
        unsafe {
            super::call_with(
                thread,
                self.entry(),
                self.arg_kinds(),
                args,
                self.method.result_kind(),
            )
        }
    }
}

impl Dependent for Installed {
    fn withdraw(&self, broken: Fact) {
        if self.close() {
            jit::report_withdrawal(
                self.method,
                self.entry(),
                format_args!("it took it that {broken}"),
            );
        }
    }

    fn is_withdrawn(&self) -> bool {
        self.is_withdrawn.load(Ordering::SeqCst)
    }
}
