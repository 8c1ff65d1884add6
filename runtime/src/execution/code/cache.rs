//! The code cache, which holds what the JIT has compiled until the process ends.
//!
//! Its pages are mapped twice: to be run at a low address, and to be written at a high one. Each
//! method has slots of its own, in a range beside it.

use std::io;
use std::ops::Range;
use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, Ordering};

use oatmill_model::layout::SlotRecord;
use oatmill_model::{FieldType, MethodRef, Slot};
use oatmill_oat::{Blob, LinkError, Placed};

use super::{machine, slots};
use crate::classes::{Body, Dependent, Fact};
use crate::execution::jit;
use crate::execution::prelude::*;
use crate::memory;
use crate::memory::heap;

const SLOT_SIZE: u32 = size_of::<SlotRecord>() as u32;
/// The start of a method is fetched in one piece.
const CODE_ALIGNMENT: u32 = 16;

/// In the order of their code, which is also that of their slots.
static INSTALLED: RwLock<Vec<&Installed>> = RwLock::new(Vec::new());

/// The part of the cache that is still free.
pub(crate) struct CodeCache {
    writable: &'static mut [u8],
    next_code: u32,
    next_slot: u32,
}

/// Why a blob was not installed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("the code cache is full")]
    Full,
    #[error(transparent)]
    Link(#[from] LinkError),
}

/// The class that each bound name in a blob stands for. They may be of many loaders.
pub(crate) struct ClassTable(Box<[Class]>);

/// One method's code, or a variant of it that is entered at a loop.
pub(crate) struct Installed {
    method: Method,
    /// Those of a variant, which are not the method's.
    loop_arg_kinds: Option<Box<[Kind]>>,
    pub(super) blob: &'static Blob,
    pub(super) class_table: ClassTable,
    code: Range<u32>,
    first_slot: Address,
    slots: Box<[Slot<'static>]>,
    /// Whether it rests on any fact.
    can_be_withdrawn: bool,
    is_withdrawn: AtomicBool,
}

impl CodeCache {
    /// There is one to a process. Its size is at most that of its range.
    pub(crate) fn new(size: u64) -> io::Result<Self> {
        memory::reserve(memory::JIT_SLOTS)?;
        let whole = memory::map_twice(memory::JIT_CODE)?;
        Ok(Self {
            writable: &mut whole[..size as usize],
            next_code: memory::JIT_CODE.start,
            next_slot: memory::JIT_SLOTS.start,
        })
    }

    /// Makes a blob ready to be run. Nothing leads to it yet.
    pub(crate) fn install(
        &mut self,
        jit::Subject { method, header }: jit::Subject,
        blob: Blob,
        class_table: ClassTable,
        facts: &[Fact],
    ) -> Result<&'static Installed, Refusal> {
        let blob = &*Box::leak(Box::new(blob));
        let start = self.next_code.next_multiple_of(blob.alignment().max(CODE_ALIGNMENT));
        let is_variant = header.is_some();
        let code_of = |slot: Slot<'_>| {
            let Slot::Method { method: callee, .. } = slot else { return None };
            let callee = class_table.method(callee).filter(|it| it.declared().has_code())?;
            match callee.body() {
                // The record of such a method is the only way to it that can be closed.
                Body::Compiled(entry) if Installed::may_be_withdrawn(entry) => None,
                Body::Compiled(entry) => {
                    Some(entry.0).filter(|it| it - memory::JIT_CODE.start < machine::CALL_REACH)
                }
                _ => (callee == method && !is_variant).then_some(start),
            }
        };
        let Placed { bytes, slots } = blob.place(start, self.next_slot, code_of)?;

        let slots_end = self.next_slot + slots.len() as u32 * SLOT_SIZE;
        let offset = (start - memory::JIT_CODE.start) as usize;
        let room = self.writable.get_mut(offset..offset + bytes.len());
        let room = room.filter(|_| slots_end <= memory::JIT_SLOTS.end).ok_or(Refusal::Full)?;
        room.copy_from_slice(&bytes);
        let kinds = || blob.method().ty.params().map(FieldType::kind).collect();
        let installed = &*Box::leak(Box::new(Installed {
            method,
            loop_arg_kinds: is_variant.then(kinds),
            blob,
            class_table,
            code: start..start + bytes.len() as u32,
            first_slot: Address(self.next_slot),
            slots: slots.into(),
            can_be_withdrawn: !facts.is_empty(),
            is_withdrawn: AtomicBool::new(false),
        }));
        // A return address just past the code must not be taken for the next method's start.
        (self.next_code, self.next_slot) = (installed.code.end + 1, slots_end);
        installed.prepare_slots();
        INSTALLED.write().unwrap().push(installed);
        facts.iter().for_each(|fact| fact.support(installed));
        machine::publish_code(installed.code());
        Ok(installed)
    }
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

    fn method(&self, method: MethodRef<'_>) -> Option<Method> {
        self.class(method.class)?.find_method(method.name, method.ty)
    }
}

impl Installed {
    /// The last one that starts at or before a place.
    fn last_by(start: impl Fn(&Self) -> u32, place: Address) -> Option<&'static Self> {
        let all = INSTALLED.read().unwrap();
        all[..all.partition_point(|it| start(it) <= place.0)].last().copied()
    }

    pub(super) fn containing(pc: Address) -> Option<&'static Self> {
        Self::last_by(|it| it.code.start, pc)
    }

    fn may_be_withdrawn(entry: Address) -> bool {
        memory::JIT_CODE.contains(&entry.0)
            && Self::containing(entry).is_some_and(|code| code.can_be_withdrawn)
    }

    /// The one that has a slot, and what the slot stands for.
    pub(super) fn slot(address: Address) -> (&'static Self, Slot<'static>) {
        let owner = Self::last_by(|it| it.first_slot.0, address).expect("a slot has an owner");
        (owner, owner.slots[((address.0 - owner.first_slot.0) / SLOT_SIZE) as usize])
    }

    /// Every class that was bound is loaded, so its slot is filled at once. Guards rely on that.
    fn prepare_slots(&self) {
        for (&meaning, index) in self.slots.iter().zip(0..) {
            let slot = self.first_slot.plus(index * SLOT_SIZE);
            match meaning {
                Slot::Method { .. } | Slot::Dynamic { .. } => slots::point_at_linker(slot),
                Slot::String(_) => heap::add_roots(slot.plus(slots::VALUE), 1),
                Slot::Class { name, referrer: None } => {
                    if let Some(class) = self.class_table.class(name) {
                        slot.set(slots::VALUE, class.record());
                        slots::note_readiness(slot, class);
                    }
                }
                Slot::Validity => slot.set(slots::VALUE, 1_u32),
                Slot::Class { .. } | Slot::Field { .. } => {}
            }
        }
    }

    /// Makes it the code of its method.
    pub(crate) fn enter_service(&self) {
        self.method.set_entry(self.entry());
        // A fact may have ended since it was installed.
        if self.is_withdrawn() {
            self.method.withdraw_entry(self.entry());
        }
    }

    pub(crate) fn is_withdrawn(&self) -> bool {
        self.is_withdrawn.load(Ordering::SeqCst)
    }

    /// Whether it is a variant, which the interpreter enters at a loop.
    pub(super) fn is_for_loop(&self) -> bool {
        self.loop_arg_kinds.is_some()
    }

    pub(crate) fn entry(&self) -> Address {
        Address(self.code.start)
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
    pub(crate) fn call(&self, thread: &Thread, args: &[u64]) -> Result<u64> {
        super::call_with(thread, self.entry(), self.arg_kinds(), args, self.method.result_kind())
    }
}

impl Dependent for Installed {
    fn withdraw(&self, broken: Fact) {
        if self.is_withdrawn.swap(true, Ordering::SeqCst) {
            return;
        }
        if let Some(index) = self.slots.iter().position(|&slot| slot == Slot::Validity) {
            slots::fill(self.first_slot.plus(index as u32 * SLOT_SIZE), slots::VALUE, 0);
        }
        self.method.withdraw_entry(self.entry());
        jit::report_withdrawal(self.method, self.entry(), broken);
    }
}
