//! Which loads a write can change.

use std::ops::BitOrAssign;

use oatmill_ir::{Effects, Field, Instruction, Op, Program, Value};
use oatmill_model::{ClassName, FieldBinding, Storage};

/// A field or an array element that is not volatile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Location<'a> {
    pub(crate) place: Place<'a>,
    pub(crate) storage: Storage,
    pub(crate) region: Region,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Place<'a> {
    Field { object: Value, offset: u32 },
    Static { holder: ClassName<'a>, offset: u32 },
    Element { array: Value, index: Value },
}

impl<'a> Location<'a> {
    /// What an instruction loads or stores.
    pub(crate) fn of(instruction: &Instruction<'a>) -> Option<Self> {
        match instruction.op {
            Op::ArrayLoad(storage) | Op::ArrayStore(storage, _) => Some(Self {
                place: Place::Element { array: instruction.args[0], index: instruction.args[1] },
                storage,
                region: Region::of_elements(storage),
            }),
            Op::Get(field) | Op::Put(field, _) => {
                let binding = field.binding.filter(|binding| !binding.is_volatile)?;
                let FieldBinding { holder, offset, .. } = binding;
                let place = match field.access.is_static() {
                    true => Place::Static { holder, offset },
                    false => Place::Field { object: instruction.args[0], offset },
                };
                let storage = field.reference.ty.storage();
                Some(Self { place, storage, region: Region::of_field(field, binding) })
            }
            _ => None,
        }
    }

    /// The object or array that it lies in.
    pub(crate) fn owner(self) -> Option<Value> {
        match self.place {
            Place::Field { object: owner, .. } | Place::Element { array: owner, .. } => Some(owner),
            Place::Static { .. } => None,
        }
    }
}

/// A part of memory. Two locations that may be the same have the same region.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Region(u8);

impl Region {
    pub(crate) const COUNT: usize = u32::BITS as usize;
    /// Elements take the regions before it.
    const FIRST_FIELD: u8 = Storage::Ref as u8;

    fn of_elements(storage: Storage) -> Self {
        // Either may name the elements of an array of booleans.
        Self(storage.max(Storage::Byte) as u8 - 1)
    }

    /// Fields share the other regions, by a hash of what all references to a field have in common.
    /// A final one is no exception, even if static: programs do assign those through `Unsafe`.
    fn of_field(field: &Field<'_>, binding: FieldBinding<'_>) -> Self {
        let name = field.reference.name.0;
        let hash =
            binding.offset as usize + 3 * name.len() + usize::from(*name.first().unwrap_or(&0));
        Self(Self::FIRST_FIELD + (hash % (Self::COUNT - usize::from(Self::FIRST_FIELD))) as u8)
    }

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

/// A set of regions.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Regions(u32);

impl Regions {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self(u32::MAX);

    /// Where a load after the instruction may find something else than one before it.
    pub(crate) fn changed_by(instruction: &Instruction<'_>, program: &dyn Program) -> Self {
        match instruction.op {
            // It orders only stores.
            Op::PublishFence => Self::NONE,
            // Only the collector reads the mark.
            Op::MarkConstructed => Self::NONE,
            Op::Assume(_) => Self::NONE,
            op if !op.effects().contains(Effects::WRITES) => Self::NONE,
            // The class's own fields are not read before this.
            op if initialized_by(op).is_some_and(|it| program.has_no_initializer(it)) => Self::NONE,
            _ => Location::of(instruction).map_or(Self::ALL, |at| at.region.into()),
        }
    }

    pub(crate) fn contains(self, region: Region) -> bool {
        self.0 >> region.0 & 1 != 0
    }

    pub(crate) fn remove(&mut self, region: Region) {
        self.0 &= !(1 << region.0);
    }

    pub(crate) fn iter(mut self) -> impl Iterator<Item = Region> {
        std::iter::from_fn(move || {
            let first = (self != Self::NONE).then(|| Region(self.0.trailing_zeros() as u8))?;
            self.remove(first);
            Some(first)
        })
    }
}

impl From<Region> for Regions {
    fn from(region: Region) -> Self {
        Self(1 << region.0)
    }
}

impl BitOrAssign for Regions {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// The class that an operation initialises, if it changes memory in no other way.
pub(crate) fn initialized_by(op: Op<'_>) -> Option<ClassName<'_>> {
    match op {
        // An unbound class is linked through a slot of its own.
        Op::InitCheck(class) | Op::New(class) => class.binding.map(|_| class.name),
        _ => None,
    }
}

/// Whether it is an `InitCheck` that may as well be made sooner, since nothing can tell. To
/// load a class that is not certain may fail, or forestall the program's own definition of it.
pub(crate) fn is_quiet_check(op: Op<'_>, program: &dyn Program) -> bool {
    matches!(op, Op::InitCheck(class) if program.has_no_initializer(class.name) && program.is_certain(class.name))
}
