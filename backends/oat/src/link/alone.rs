//! Links one blob by itself, for a program that is running.

use std::mem::offset_of;

use oatmill_model::layout::SlotRecord;
use oatmill_model::{MethodRef, Mutf8, Slot};
use rustc_hash::FxHashMap;

use super::{LinkError, THUNK_ALIGNMENT};
use crate::elf::SLOT_SIZE;
use crate::{Blob, Form, Location, Relocation, RelocationTarget, Site, isa, slot};

/// A blob's body and its thunks, relocated.
#[derive(Debug)]
pub struct Placed<'a> {
    /// What belongs at the address of the code.
    pub bytes: Vec<u8>,
    /// The meaning of each slot in turn.
    pub slots: Vec<Slot<'a>>,
}

impl Blob {
    /// Links it for these addresses. `code_of` may know where a bound callee's code is.
    pub fn place(
        &self,
        code_address: u32,
        slots_address: u32,
        code_of: impl Fn(Slot<'_>) -> Option<u32>,
    ) -> Result<Placed<'_>, LinkError> {
        let mut placer = Placer {
            placed: Placed { bytes: self.body().into(), slots: Vec::new() },
            description: isa::describe(self.isa),
            code_address,
            slots_address,
            addresses: FxHashMap::default(),
        };
        for Relocation { offset, form, target } in self.relocations() {
            let address = match target {
                RelocationTarget::Method(slot) => {
                    code_of(slot).or_else(|| placer.address_of(RelocationTarget::Thunk(slot)))
                }
                _ => placer.address_of(target),
            };
            (address.and_then(|address| placer.patch(offset, form, address)))
                .ok_or_else(|| LinkError::OutOfRange(self.method().to_string()))?;
        }
        Ok(placer.placed)
    }

    /// The Java frames at one of its sites, innermost first, each with its bytecode offset.
    pub fn frames(&self, site: Site) -> impl Iterator<Item = (MethodRef<'_>, u32)> {
        let symbols = self.symbols();
        let strings: Vec<_> = symbols.strings().map(|(bytes, _)| Mutf8(bytes)).collect();
        self.tables().chain(site).map(move |Location { inlined, offset }| {
            let string = |number: u32| strings.get(number as usize - 1).copied();
            let callee = inlined.and_then(|call| symbols.callees().get(call));
            let callee = callee.and_then(|it| slot::method_ref([it.class, it.name, it.ty], string));
            (callee.unwrap_or_else(|| self.method()), offset)
        })
    }
}

struct Placer<'a> {
    placed: Placed<'a>,
    description: &'static isa::Description,
    code_address: u32,
    slots_address: u32,
    addresses: FxHashMap<RelocationTarget<'a>, u32>,
}

impl<'a> Placer<'a> {
    /// Makes a slot or a thunk on its first use.
    fn address_of(&mut self, target: RelocationTarget<'a>) -> Option<u32> {
        if let Some(&known) = self.addresses.get(&target) {
            return Some(known);
        }
        let address = match target {
            RelocationTarget::Literal(offset) => self.code_address + offset,
            RelocationTarget::Slot(slot) => {
                self.placed.slots.push(slot);
                self.slots_address + (self.placed.slots.len() as u32 - 1) * SLOT_SIZE
            }
            RelocationTarget::Helper(helper) => {
                let start = self.start_thunk();
                (self.description.helper_thunk)(&mut self.placed.bytes, helper);
                self.code_address + start
            }
            RelocationTarget::Thunk(slot) | RelocationTarget::Method(slot) => {
                let state = self.address_of(RelocationTarget::Slot(slot))?
                    + offset_of!(SlotRecord, state) as u32;
                let start = self.start_thunk();
                (self.description.slot_thunk)(&mut self.placed.bytes);
                let (offset, form) = self.description.slot_thunk_relocation;
                self.patch(start + offset, form, state)?;
                self.code_address + start
            }
        };
        self.addresses.insert(target, address);
        Some(address)
    }

    /// Pads, and returns the offset of what is appended next.
    fn start_thunk(&mut self) -> u32 {
        let start = (self.placed.bytes.len() as u32).next_multiple_of(THUNK_ALIGNMENT);
        self.placed.bytes.resize(start as usize, self.description.padding);
        start
    }

    fn patch(&mut self, offset: u32, form: Form, target: u32) -> Option<()> {
        let code = &mut self.placed.bytes[offset as usize..];
        isa::patch(form, code, self.code_address + offset, target)
    }
}
