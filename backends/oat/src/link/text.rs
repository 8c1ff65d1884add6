//! Completes `.text`, where the bodies are followed by helper thunks and then slot thunks.

use std::mem::offset_of;

use oatmill_model::layout::SlotRecord;
use oatmill_model::{Helper, Isa};

use super::program::{Callee, Program, align};
use super::{LinkError, THUNK_ALIGNMENT, offset};
use crate::blob::TargetKind;
use crate::elf::{SEGMENT_ALIGNMENT, SLOT_SIZE, TEXT_ADDRESS};
use crate::isa::{self, Description};
use crate::schema::ThunkRow;

pub(super) struct Text {
    pub(super) bytes: Vec<u8>,
    isa: Isa,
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

/// Takes the program's code and its relocations.
pub(super) fn lay_out(isa: Isa, program: &mut Program) -> Result<Text, LinkError> {
    let description = isa::describe(isa);
    let mut text = Text {
        bytes: std::mem::take(&mut program.text),
        isa,
        thunks: Vec::new(),
        slots_address: 0,
        slots_size: offset(program.slots.len() * SLOT_SIZE as usize)?,
    };
    let thunks = text.append_thunks(description, program)?;
    text.slots_address = text.end()?.next_multiple_of(SEGMENT_ALIGNMENT);
    text.relocate_thunks(description)?;
    text.relocate_bodies(program, &thunks)?;
    program.patches = Vec::new();
    Ok(text)
}

impl Text {
    fn end(&self) -> Result<u32, LinkError> {
        offset(TEXT_ADDRESS as usize + self.bytes.len())
    }

    fn append_thunks(
        &mut self,
        description: &Description,
        program: &Program,
    ) -> Result<ThunkAddresses, LinkError> {
        let mut is_helper_called = [false; Helper::ALL.len()];
        let mut is_slot_called = vec![false; program.slots.len()];
        for patch in &program.patches {
            match patch.target {
                TargetKind::Helper => is_helper_called[patch.operand as usize] = true,
                TargetKind::Thunk => is_slot_called[patch.operand as usize] = true,
                _ => {}
            }
        }
        for callee in &program.callees {
            if let Callee::Thunk(slot) = *callee {
                is_slot_called[slot as usize] = true;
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
        let address = align(&mut self.bytes, self.isa, THUNK_ALIGNMENT)?;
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
        program: &Program,
        thunks: &ThunkAddresses,
    ) -> Result<(), LinkError> {
        for body in &program.bodies {
            for patch in program.patches(body) {
                let operand = patch.operand as usize;
                let target = match patch.target {
                    TargetKind::Slot => Some(self.slot_address(patch.operand)),
                    TargetKind::Thunk => thunks.slots[operand],
                    TargetKind::Helper => thunks.helpers[operand],
                    TargetKind::Literal => body.address.checked_add(patch.operand),
                    TargetKind::Method => match program.callees[operand] {
                        Callee::Method(it) => {
                            Some(program.body(&program.methods[it as usize]).address)
                        }
                        Callee::Thunk(slot) => thunks.slots[slot as usize],
                    },
                };
                let place = body.address + patch.offset;
                let code = &mut self.bytes[(place - TEXT_ADDRESS) as usize..];
                let patched = target.and_then(|target| isa::patch(patch.form, code, place, target));
                patched.ok_or_else(|| LinkError::OutOfRange(program.name(body)))?;
            }
        }
        Ok(())
    }
}
