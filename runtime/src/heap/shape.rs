//! The size of an object, and where its references are.

use std::ops::Range;

use oatmill_classpath::link::LinkedClass;
use oatmill_model::layout::{self, OBJECT_ALIGNMENT};

use super::references::Strength;
use crate::config::config;
use crate::jdk::heap::{REFERENCE_CLASSES, REFERENT_NAME};
use crate::prelude::*;

pub(super) const REFERENCE_SIZE: u32 = size_of::<Address>() as u32;

/// What the collector needs to know of a class's instances.
#[derive(Debug, Default)]
pub(crate) struct Shape {
    /// The size of an instance, or the offset of an array's elements.
    pub(super) base_size: u32,
    /// Zero unless it is an array.
    element_size: u32,
    has_reference_elements: bool,
    pub(super) has_finalizer: bool,
    /// The offsets of the fields that hold references, but for a referent.
    fields: Box<[u32]>,
    pub(super) referent: Option<Referent>,
}

/// The field of a `java.lang.ref.Reference` that need not keep its object alive.
#[derive(Clone, Copy, Debug)]
pub(super) struct Referent {
    pub(super) offset: u32,
    pub(super) strength: Strength,
}

impl Referent {
    fn of(linked: &LinkedClass) -> Option<Self> {
        // Each of these classes extends `Reference`, which extends `Object`.
        let kind = linked.ancestry().find(|class| class.depth() == 2)?;
        let &(_, strength) = REFERENCE_CLASSES.iter().find(|row| row.0 == kind.class().name())?;
        let reference = kind.superclass()?;
        let field = reference.class().fields().find(|field| field.name() == REFERENT_NAME)?;
        Some(Self { offset: reference.field_offset(field), strength })
    }
}

impl Shape {
    /// That of a class that is being defined. It needs no thread.
    pub(crate) fn of_instances(linked: &LinkedClass) -> Self {
        let referent = Referent::of(linked);
        let areas = linked.ancestry().map(|class| class.instance_fields().references.clone());
        let fields = areas
            .flat_map(|area| area.step_by(REFERENCE_SIZE as usize))
            .filter(|&offset| referent.is_none_or(|referent| referent.offset != offset));
        Self {
            base_size: linked.instance_size(),
            has_finalizer: linked.has_finalizer() && !config().disables_finalization,
            fields: fields.collect(),
            referent,
            ..Self::default()
        }
    }

    pub(crate) fn of_arrays(element: Storage) -> Self {
        Self {
            base_size: layout::array_data(element),
            element_size: element.size(),
            has_reference_elements: element == Storage::Ref,
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn is_array(&self) -> bool {
        self.element_size != 0
    }

    #[inline]
    pub(super) fn has_references(&self) -> bool {
        self.has_reference_elements || !self.fields.is_empty()
    }

    #[inline]
    pub(super) fn array_size(&self, length: u32) -> u64 {
        let size = u64::from(self.base_size) + u64::from(length) * u64::from(self.element_size);
        size.next_multiple_of(OBJECT_ALIGNMENT.into())
    }

    #[inline]
    pub(super) fn size_of(&self, object: Address) -> u32 {
        if self.is_array() { self.array_size(object.length()) as u32 } else { self.base_size }
    }

    /// Visits the address of each reference in `object` but a referent.
    #[inline(always)]
    pub(super) fn each_strong_slot(&self, object: Address, visit: impl FnMut(Address)) {
        self.strong_slots_in(object, 0..u32::MAX, visit);
    }

    /// Visits the address of every reference in `object`.
    #[inline(always)]
    pub(super) fn each_slot(&self, object: Address, visit: impl FnMut(Address)) {
        self.each_slot_near(object, 0..u32::MAX, visit);
    }

    /// The same, but passes over the elements of an array that lie outside `range`.
    #[inline(always)]
    pub(super) fn each_slot_near(
        &self,
        object: Address,
        range: Range<u32>,
        mut visit: impl FnMut(Address),
    ) {
        self.strong_slots_in(object, range, &mut visit);
        if let Some(referent) = self.referent {
            visit(object.plus(referent.offset));
        }
    }

    #[inline(always)]
    fn strong_slots_in(&self, object: Address, range: Range<u32>, mut visit: impl FnMut(Address)) {
        if self.has_reference_elements {
            let first = object.0 + self.base_size;
            let end = range.end.min(first + object.length() * REFERENCE_SIZE);
            for slot in (range.start.max(first)..end).step_by(REFERENCE_SIZE as usize) {
                visit(Address(slot));
            }
        } else {
            for &offset in &self.fields {
                visit(object.plus(offset));
            }
        }
    }
}
