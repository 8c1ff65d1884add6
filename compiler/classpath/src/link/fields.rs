//! Where fields lie.

use std::ops::Range;

use oatmill_model::layout::{ObjectHeader, vtable_entry};
use oatmill_model::{ClassName, Storage};

use super::LinkedClass;
use crate::{Class, Field};

/// The fields that one class adds to its instances, or its static fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FieldArea {
    /// The bytes that hold references, which are all together.
    pub references: Range<u32>,
    /// The offset after the last field. It is not aligned, since a subclass continues from it.
    pub end: u32,
}

#[derive(Default)]
pub(super) struct FieldLayout {
    /// For each declared field.
    offsets: Box<[u32]>,
    instance: FieldArea,
    statics: FieldArea,
}

impl FieldLayout {
    /// Lays out a class whose vtable is settled.
    pub(super) fn new(linked: &LinkedClass) -> Self {
        let mut offsets = vec![0; linked.class.fields().len()];
        let mut place = |is_static, start| {
            let fields = linked.class.fields().filter(|field| field.is_static() == is_static);
            pack(fields, start, &mut offsets)
        };
        let inherited = linked.superclass().map(|parent| parent.fields.instance.end);
        let instance = place(false, inherited.unwrap_or(size_of::<ObjectHeader>() as u32));
        let statics = place(true, vtable_entry(linked.vtable_length()));
        Self { offsets: offsets.into(), instance, statics }
    }
}

impl Class {
    /// The offset of each of its instance fields by index, if its own bytes decide that.
    pub fn own_field_offsets(&self) -> Option<Vec<u32>> {
        (self.superclass() == Some(ClassName::OBJECT)).then(|| {
            let mut offsets = vec![0; self.fields().len()];
            let fields = self.fields().filter(|field| !field.is_static());
            pack(fields, size_of::<ObjectHeader>() as u32, &mut offsets);
            offsets
        })
    }
}

/// Puts at each offset the largest field that is aligned there, so that small fields fill the
/// gaps before large ones. Fields of one group keep their order.
fn pack<'a>(fields: impl Iterator<Item = Field<'a>>, start: u32, offsets: &mut [u32]) -> FieldArea {
    const GROUPS: [Storage; 5] =
        [Storage::Long, Storage::Int, Storage::Ref, Storage::Short, Storage::Byte];
    let mut groups = GROUPS.map(|storage| (storage, Vec::new()));
    for field in fields {
        let storage = field.ty().storage();
        let key = |storage: Storage| (storage.size(), storage == Storage::Ref);
        let group = groups.iter_mut().find(|group| key(group.0) == key(storage));
        group.expect("every size has a group").1.push(field.index() as usize);
    }
    let mut groups = groups.each_ref().map(|(storage, fields)| (*storage, fields.iter()));
    let mut area = FieldArea { references: start..start, end: start };
    while groups.iter().any(|(_, fields)| fields.len() > 0) {
        let mut waiting = groups.iter_mut().filter(|(_, fields)| fields.len() > 0);
        let Some((storage, fields)) = waiting.find(|it| area.end.is_multiple_of(it.0.size()))
        else {
            area.end += 1;
            continue;
        };
        let (first, is_reference) = (area.end, *storage == Storage::Ref);
        for &field in fields.take(if is_reference { usize::MAX } else { 1 }) {
            offsets[field] = area.end;
            area.end += storage.size();
        }
        if is_reference {
            area.references = first..area.end;
        }
    }
    area
}

impl LinkedClass {
    /// The offset of a field that this class declares: in an instance, or in the class record.
    pub fn field_offset(&self, field: Field<'_>) -> u32 {
        self.fields.offsets[field.index() as usize]
    }

    /// The part of an instance that holds the fields that this class declares.
    pub fn instance_fields(&self) -> &FieldArea {
        &self.fields.instance
    }

    /// The part of the class record, after the vtable, that holds the static fields. Its end is
    /// the record's size. The record must be aligned like an object.
    pub fn static_fields(&self) -> &FieldArea {
        &self.fields.statics
    }
}
