//! Fills in what compiled code reads of a new class (`docs/abi.md`).

use std::mem::offset_of;
use std::sync::{Arc, OnceLock};

use oatmill_classpath::link::LinkedClass;
use oatmill_model::layout::{
    self, ClassRecord, DISPATCH_ENTRIES, DISPLAY_DEPTH, DispatchCache, VACANT,
};
use rustc_hash::FxHashSet;

use super::class::{CLASSES, ClassData, LazyParts, Origin, Sort};
use super::initialize::Initialization;
use super::{Module, leak, method};
use crate::heap::{self, Shape};
use crate::memory::allocate_record;
use crate::prelude::*;

/// A class that has passed all checks.
pub(super) struct Blueprint {
    pub(super) name: Box<[u8]>,
    pub(super) sort: Sort,
    pub(super) module: Module,
    pub(super) linked: Arc<LinkedClass>,
    pub(super) superclass: Option<Class>,
    pub(super) interfaces: Box<[Class]>,
    pub(super) origin: Origin,
}

impl Blueprint {
    /// Makes the class, unless there is no room for its records. This is no safepoint.
    pub(super) fn build(self) -> Option<Class> {
        let Self { name, sort, module, linked, superclass, interfaces, origin } = self;
        let parsed = (sort == Sort::Declared).then(|| linked.class());
        let method_count = parsed.map_or(0, |parsed| parsed.methods().len() as u32);
        let record = allocate_record(linked.static_fields().end)?;
        let ancestors =
            superclass.iter().flat_map(|parent| parent.0.ancestors.iter().chain([parent]));
        let supertypes = interfaces.iter().chain(&superclass);
        let inherited = supertypes.flat_map(|supertype| &supertype.0.all_interfaces);
        let mut seen = FxHashSet::default();
        let element = if let Sort::Array(component) = sort { component.storage() } else { None };
        let class = super::class::Class(leak(ClassData {
            record,
            is_interface: parsed.is_some_and(|parsed| parsed.is_interface()),
            shape: element.map_or_else(|| Shape::of_instances(&linked), Shape::of_arrays),
            ancestors: ancestors.copied().collect(),
            all_interfaces: interfaces
                .iter()
                .chain(inherited)
                .copied()
                .filter(|&it| seen.insert(it))
                .collect(),
            method_records: method::make_records(record.0, method_count)?,
            methods: (0..method_count).map(|_| OnceLock::new()).collect(),
            initialization: Initialization::new(parsed.is_none()),
            lazy: LazyParts::default(),
            name,
            sort,
            module,
            linked,
            interfaces,
            origin,
        }));
        record.set(offset_of!(ClassRecord, details) as u32, CLASSES.push(class.0)?);
        fill_display(class);
        if !class.is_interface() && !class.is_primitive() {
            fill_dispatch(class)?;
        }
        if let Some(component) = class.component().filter(|component| !component.is_primitive()) {
            fill_component(record, component);
        }
        let statics = &class.linked().static_fields().references;
        if !statics.is_empty() {
            heap::add_roots(record.plus(statics.start), statics.len() as u32 / Storage::Ref.size());
        }
        if let Some(image) = class.image() {
            image.attach(class);
        }
        Some(class)
    }
}

/// The entry that the class has in its own display and in those of its subclasses.
fn own_display_entry(class: Class) -> Option<u32> {
    let is_plain = class.parsed().is_some() && !class.is_interface();
    layout::display_entry(class.linked().depth()).filter(|_| is_plain)
}

fn fill_display(class: Class) {
    let display = class.record().plus(offset_of!(ClassRecord, display) as u32);
    display.write_slice(&[VACANT; DISPLAY_DEPTH as usize]);
    for &ancestor in class.0.ancestors.iter().chain([&class]) {
        if let Some(entry) = own_display_entry(ancestor) {
            class.record().set(entry, ancestor.record());
        }
    }
}

fn fill_dispatch(class: Class) -> Option<()> {
    let cache = allocate_record(size_of::<DispatchCache>() as u32)?;
    cache.write_slice(&[u64::from(VACANT); DISPATCH_ENTRIES as usize]);
    class.record().set(offset_of!(ClassRecord, dispatch_cache) as u32, cache);
    if let Some(parent) = class.superclass() {
        let [start, end] = [0, parent.linked().vtable_length()].map(layout::vtable_entry);
        class.record().plus(start).copy_from(parent.record().plus(start), end - start);
    }
    for (index, resolved) in class.linked().revised_vtable_methods() {
        let record = match class.linked().select(resolved).method() {
            Some(selected) => {
                class.supertype(selected.holder).method_record(selected.method.index())
            }
            None => class.inherited_method(resolved).unimplemented()?.record(),
        };
        class.record().set(layout::vtable_entry(index), record);
    }
    Some(())
}

fn fill_component(record: Address, component: Class) {
    let offset =
        own_display_entry(component).unwrap_or(offset_of!(ClassRecord, last_stored_as) as u32);
    record.set(offset_of!(ClassRecord, component) as u32, component.record());
    record.set(offset_of!(ClassRecord, component_offset) as u32, offset);
}
