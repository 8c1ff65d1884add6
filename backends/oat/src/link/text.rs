//! Lays out `.text`, which is bodies, then helper thunks, then slot thunks, and relocates it.

use std::mem::offset_of;

use oatmill_model::layout::SlotRecord;
use oatmill_model::{Helper, Isa};

use super::resolve::{Program, Resolved};
use super::{LinkError, THUNK_ALIGNMENT, offset};
use crate::elf::{SEGMENT_ALIGNMENT, SLOT_SIZE, TEXT_ADDRESS};
use crate::isa::{self, Description};
use crate::schema::ThunkRow;

pub(super) struct Text {
    pub(super) bytes: Vec<u8>,
    pub(super) body_addresses: Vec<u32>,
    pub(super) thunks: Vec<Thunk>,
    pub(super) slots_address: u32,
    pub(super) slots_size: u32,
}

pub(super) struct Thunk {
    pub(super) row: ThunkRow,
    pub(super) size: u32,
}

/// The address of the thunk of each helper and each slot that has one.
struct ThunkAddresses {
    helpers: Vec<Option<u32>>,
    slots: Vec<Option<u32>>,
}

pub(super) fn lay_out(isa: Isa, program: &Program<'_>) -> Result<Text, LinkError> {
    let description = isa::describe(isa);
    let blobs = program.bodies.iter().map(|body| program.blob(body));
    let most_bytes = blobs.clone().map(|blob| blob.body().len() + blob.alignment() as usize).sum();
    let mut text = Text {
        bytes: Vec::with_capacity(offset(most_bytes)? as usize),
        body_addresses: Vec::with_capacity(program.bodies.len()),
        thunks: Vec::new(),
        slots_address: 0,
        slots_size: offset(program.slots.len() * SLOT_SIZE as usize)?,
    };
    for blob in blobs {
        let address = text.align(description, blob.alignment())?;
        text.body_addresses.push(address);
        text.bytes.extend_from_slice(blob.body());
    }
    let thunks = text.append_thunks(description, program)?;
    text.slots_address = text.end()?.next_multiple_of(SEGMENT_ALIGNMENT);
    text.relocate_thunks(description)?;
    text.relocate_bodies(program, &thunks)?;
    Ok(text)
}

impl Text {
    fn end(&self) -> Result<u32, LinkError> {
        offset(TEXT_ADDRESS as usize + self.bytes.len())
    }

    /// Pads, and returns the address of what is appended next.
    fn align(&mut self, description: &Description, alignment: u32) -> Result<u32, LinkError> {
        let length = self.bytes.len().next_multiple_of(alignment as usize);
        self.bytes.resize(length, description.padding);
        self.end()
    }

    fn append_thunks(
        &mut self,
        description: &Description,
        program: &Program<'_>,
    ) -> Result<ThunkAddresses, LinkError> {
        let mut is_helper_called = [false; Helper::ALL.len()];
        let mut is_slot_called = vec![false; program.slots.len()];
        for patch in &program.patches {
            match patch.target {
                Resolved::Helper(helper) => is_helper_called[helper as usize] = true,
                Resolved::Thunk(slot) => is_slot_called[slot as usize] = true,
                _ => {}
            }
        }
        let mut append_each = |is_helper, is_called: &[bool]| {
            let thunk = |(operand, &is_called): (u32, &bool)| {
                is_called.then(|| self.append_thunk(description, is_helper, operand)).transpose()
            };
            (0..).zip(is_called).map(thunk).collect::<Result<_, _>>()
        };
        let helpers = append_each(true, &is_helper_called)?;
        Ok(ThunkAddresses { helpers, slots: append_each(false, &is_slot_called)? })
    }

    fn append_thunk(
        &mut self,
        description: &Description,
        is_helper: bool,
        operand: u32,
    ) -> Result<u32, LinkError> {
        let address = self.align(description, THUNK_ALIGNMENT)?;
        if is_helper {
            (description.helper_thunk)(&mut self.bytes, Helper::ALL[operand as usize]);
        } else {
            (description.slot_thunk)(&mut self.bytes);
        }
        let row = ThunkRow { address, is_helper: is_helper.into(), operand };
        self.thunks.push(Thunk { row, size: self.end()? - address });
        Ok(address)
    }

    fn slot_address(&self, slot: u32) -> u32 {
        self.slots_address + slot * SLOT_SIZE
    }

    fn relocate_thunks(&mut self, description: &Description) -> Result<(), LinkError> {
        let (offset, form) = description.slot_thunk_relocation;
        for Thunk { row, .. } in self.thunks.iter().filter(|thunk| thunk.row.is_helper == 0) {
            let state = self.slot_address(row.operand) + offset_of!(SlotRecord, state) as u32;
            let place = row.address + offset;
            let code = &mut self.bytes[(place - TEXT_ADDRESS) as usize..];
            isa::patch(form, code, place, state).ok_or(LinkError::TooLarge)?;
        }
        Ok(())
    }

    fn relocate_bodies(
        &mut self,
        program: &Program<'_>,
        thunks: &ThunkAddresses,
    ) -> Result<(), LinkError> {
        for (body, &address) in program.bodies.iter().zip(&self.body_addresses) {
            for patch in program.patches(body) {
                let target = match patch.target {
                    Resolved::Slot(slot) => Some(self.slot_address(slot)),
                    Resolved::Thunk(slot) => thunks.slots[slot as usize],
                    Resolved::Helper(helper) => thunks.helpers[helper as usize],
                    Resolved::Literal(offset) => address.checked_add(offset),
                    Resolved::Method(method) => {
                        Some(self.body_addresses[program.methods[method as usize].body as usize])
                    }
                };
                let place = address + patch.offset;
                let code = &mut self.bytes[(place - TEXT_ADDRESS) as usize..];
                target.and_then(|target| isa::patch(patch.form, code, place, target)).ok_or_else(
                    || LinkError::OutOfRange(program.blob(body).method().to_string()),
                )?;
            }
        }
        Ok(())
    }
}
