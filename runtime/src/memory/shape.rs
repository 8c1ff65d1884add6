//! The size of an object, and where its references are.

use std::mem::offset_of;
use std::ops::Range;

use oatmill_model::layout::{self, ClassRecord, OBJECT_ALIGNMENT};

use super::{SideTable, UPCALLS};
use crate::memory::prelude::*;

pub(super) const REFERENCE_SIZE: u32 = size_of::<CompressedRef>() as u32;

/// By the `details` of their classes' records.
pub(crate) static SHAPES: SideTable<Shape> = SideTable::new();

/// What the collector needs to know of a class's instances.
#[derive(Debug, Default)]
pub(crate) struct Shape {
    pub(super) record: Address,
    pub(crate) group: Group,
    /// Whether an instance may be a group's anchor.
    pub(super) may_be_anchor: bool,
    /// The size of an instance, or the offset of an array's elements.
    pub(super) base_size: u32,
    /// Zero unless it is an array.
    pub(super) element_size: u32,
    pub(super) element: Option<Storage>,
    pub(crate) has_finalizer: bool,
    /// The offsets of the fields that hold references, but for a referent.
    fields: Box<[u32]>,
    pub(super) referent: Option<Referent>,
}

/// The fields of a `java.lang.ref.Reference`, by their offsets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Referent {
    /// That of the one which need not keep its object alive.
    pub(crate) offset: u32,
    pub(crate) strength: Strength,
    /// It is set once a final reference has been pending.
    pub(crate) next: u32,
    /// It links the pending list.
    pub(crate) discovered: u32,
    /// When a soft reference was last used.
    pub(crate) timestamp: Option<u32>,
}

/// A kind of `java.lang.ref.Reference`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strength {
    Soft,
    Weak,
    Final,
    Phantom,
}

impl Shape {
    /// That of the object here.
    #[inline]
    pub(super) fn of(object: WideAddress) -> &'static Self {
        Self::of_record(object.class_record())
    }

    #[inline]
    pub(super) fn of_record(record: Address) -> &'static Self {
        let index = record.get(offset_of!(ClassRecord, details) as u32);
        SHAPES.get(index).unwrap_or_else(|| Self::wake(record))
    }

    #[cold]
    fn wake(record: Address) -> &'static Self {
        UPCALLS.wake_shape(RecordAddress(record))
    }

    /// `references` are the offsets of all fields that hold one.
    pub(crate) fn of_instances(
        RecordAddress(record): RecordAddress,
        size: u32,
        references: impl Iterator<Item = u32>,
        referent: Option<Referent>,
        has_finalizer: bool,
    ) -> Self {
        let is_strong = |&offset: &u32| referent.is_none_or(|referent| referent.offset != offset);
        let fields = references.filter(is_strong).collect();
        let group = Group::of(record);
        Self { record, group, base_size: size, has_finalizer, fields, referent, ..Self::default() }
    }

    /// The same, for a class whose instances may be anchors.
    pub(crate) fn anchoring(self, may_be_anchor: bool) -> Self {
        Self { may_be_anchor, ..self }
    }

    pub(crate) fn of_arrays(RecordAddress(record): RecordAddress, element: Storage) -> Self {
        Self {
            record,
            group: Group::of(record),
            base_size: layout::array_data(element),
            element_size: element.size(),
            element: Some(element),
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn is_array(&self) -> bool {
        self.element_size != 0
    }

    /// Where an array's elements start, if they are numbers of this size.
    pub(super) fn data_offset(&self, element_size: u32) -> Option<u32> {
        (self.element_size == element_size && self.element.is_some_and(|it| it != Storage::Ref))
            .then_some(self.base_size)
    }

    #[inline]
    pub(super) fn has_references(&self) -> bool {
        self.element == Some(Storage::Ref) || !self.fields.is_empty()
    }

    #[inline]
    pub(super) fn array_size(&self, length: u32) -> u64 {
        let size = u64::from(self.base_size) + u64::from(length) * u64::from(self.element_size);
        size.next_multiple_of(OBJECT_ALIGNMENT.into())
    }

    #[inline]
    pub(super) fn size_of(&self, object: WideAddress) -> u64 {
        if self.is_array() { self.array_size(object.length()) } else { self.base_size.into() }
    }

    /// Visits the address of each reference in `object` but a referent.
    #[inline(always)]
    pub(super) fn each_strong_slot(&self, object: WideAddress, visit: impl FnMut(WideAddress)) {
        self.strong_slots_in(object, 0..u64::MAX, visit);
    }

    /// Visits the address of every reference in `object`.
    #[inline(always)]
    pub(super) fn each_slot(&self, object: WideAddress, visit: impl FnMut(WideAddress)) {
        self.each_slot_near(object, 0..u64::MAX, visit);
    }

    /// The same, but passes over the elements of an array that lie outside `range`.
    #[inline(always)]
    pub(super) fn each_slot_near(
        &self,
        object: WideAddress,
        range: Range<u64>,
        mut visit: impl FnMut(WideAddress),
    ) {
        self.strong_slots_in(object, range, &mut visit);
        if let Some(referent) = self.referent {
            visit(object.plus(referent.offset));
        }
    }

    #[inline(always)]
    fn strong_slots_in(
        &self,
        object: WideAddress,
        range: Range<u64>,
        mut visit: impl FnMut(WideAddress),
    ) {
        if self.element == Some(Storage::Ref) {
            let first = object.plus(self.base_size).0;
            let end = range.end.min(first + u64::from(object.length()) * u64::from(REFERENCE_SIZE));
            for slot in (range.start.max(first)..end).step_by(REFERENCE_SIZE as usize) {
                visit(WideAddress(slot));
            }
        } else {
            for &offset in &self.fields {
                visit(object.plus(offset));
            }
        }
    }
}
