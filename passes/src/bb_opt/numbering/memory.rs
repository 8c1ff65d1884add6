//! Which loads a write can change.

use oatmill_ir::{Effects, Instruction, Op, Value};
use oatmill_model::{ClassName, Storage};

/// A field or an array element that is not volatile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Location<'a> {
    Field { object: Value, offset: u32, storage: Storage },
    Static { holder: ClassName<'a>, offset: u32, storage: Storage },
    Element { array: Value, index: Value, storage: Storage },
}

/// Elements of different sizes or kinds never overlap, nor do fields at different offsets.
const ELEMENT_REGIONS: usize = 9;
const FIELD_REGIONS: usize = 15;

impl<'a> Location<'a> {
    /// What an instruction loads or stores.
    pub(super) fn of(instruction: &Instruction<'a>) -> Option<Self> {
        match instruction.op {
            Op::ArrayLoad(storage) | Op::ArrayStore(storage, _) => Some(Self::Element {
                array: instruction.args[0],
                index: instruction.args[1],
                storage,
            }),
            Op::Get(field) | Op::Put(field, _) => {
                let binding = field.binding.filter(|binding| !binding.is_volatile)?;
                let (offset, storage) = (binding.offset, field.reference.ty.storage());
                Some(match field.access.is_static() {
                    true => Self::Static { holder: binding.holder, offset, storage },
                    false => Self::Field { object: instruction.args[0], offset, storage },
                })
            }
            _ => None,
        }
    }

    pub(super) fn storage(self) -> Storage {
        let (Self::Field { storage, .. }
        | Self::Static { storage, .. }
        | Self::Element { storage, .. }) = self;
        storage
    }

    /// Two locations that may be the same have the same region.
    fn region(self) -> usize {
        match self {
            // Either may name the elements of an array of booleans.
            Self::Element { storage: Storage::Boolean, .. } => Storage::Byte as usize,
            Self::Element { storage, .. } => storage as usize,
            Self::Field { offset, .. } | Self::Static { offset, .. } => {
                ELEMENT_REGIONS + offset as usize % FIELD_REGIONS
            }
        }
    }
}

/// The state of memory at one point, as a version number for each region.
#[derive(Clone, Copy, Default)]
pub(super) struct Memory([u32; ELEMENT_REGIONS + FIELD_REGIONS]);

impl Memory {
    /// Memory of which nothing is known. `now` has never been a version before.
    pub(super) fn unknown(now: u32) -> Self {
        Self([now; _])
    }

    pub(super) fn version(&self, location: Location<'_>) -> u32 {
        self.0[location.region()]
    }

    /// Gives the version `now` to all that an instruction may change.
    pub(super) fn update(&mut self, instruction: &Instruction<'_>, now: u32) {
        if instruction.op.effects().contains(Effects::WRITES) {
            match Location::of(instruction) {
                Some(location) => self.0[location.region()] = now,
                None => *self = Self::unknown(now),
            }
        }
    }
}
