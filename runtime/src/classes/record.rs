//! Fills in what compiled code reads of a new class (`docs/abi.md`).

use std::mem::offset_of;
use std::sync::atomic::{Ordering, fence};
use std::sync::{Arc, OnceLock};

use oatmill_classpath::link::{ARRAY_INTERFACES, Domain, LinkError, LinkedClass};
use oatmill_model::layout::{
    self, ClassRecord, DISPATCH_ENTRIES, DISPLAY_DEPTH, DispatchCache, OBJECT_ALIGNMENT, VACANT,
};
use rustc_hash::FxHashSet;

use super::class::{ClassData, LazyParts, Origin, Sort};
use super::initialize::Initialization;
use super::{Module, UPCALLS, library, method, shape};
use crate::classes::prelude::*;
use crate::memory::{SHAPES, Shape, heap};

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
    /// That of the primitive type, or of `void`, with this descriptor.
    pub(super) fn of_primitive(letter: u8) -> Self {
        let storage = Storage::from_letter(letter);
        Self {
            name: storage.map_or("void", Storage::name).as_bytes().into(),
            sort: Sort::Primitive(storage),
            module: Module::base(),
            linked: Arc::clone(&library().object),
            superclass: None,
            interfaces: [].into(),
            origin: Origin::default(),
        }
    }

    /// `load` gives the boot loader's classes.
    pub(super) fn of_array<E>(
        name: Box<[u8]>,
        component: Class,
        load: impl Fn(ClassName<'static>) -> Result<Class, E>,
    ) -> Result<Self, E> {
        let object = load(ClassName::OBJECT)?;
        Ok(Self {
            name,
            sort: Sort::Array(component),
            module: component.module(),
            linked: Arc::clone(&object.0.linked),
            superclass: Some(object),
            interfaces: ARRAY_INTERFACES.into_iter().map(load).collect::<Result<_, E>>()?,
            origin: Origin { group: component.group(), ..Origin::default() },
        })
    }

    /// Lays out a class whose supertypes have been loaded.
    pub(super) fn of_declared(
        name: Box<[u8]>,
        parsed: Arc<oatmill_classpath::Class>,
        module: Module,
        (superclass, interfaces): (Option<Class>, Box<[Class]>),
        origin: Origin,
    ) -> Result<Self, LinkError> {
        let layout = |class: &Class| Arc::clone(&class.0.linked);
        let layouts: Vec<_> = interfaces.iter().map(layout).collect();
        // What modules export changes as the program runs, so the loader has seen to that.
        let domain = Domain { loader: module.loader().0.package_space, is_exported: true };
        let linked = LinkedClass::new(parsed, domain, superclass.as_ref().map(layout), &layouts)?;
        let linked = linked.into();
        Ok(Self { name, sort: Sort::Declared, module, linked, superclass, interfaces, origin })
    }

    fn method_count(&self) -> u32 {
        if self.sort == Sort::Declared { self.linked.class().methods().len() as u32 } else { 0 }
    }

    /// The bytes that [`Self::build`] takes of the records, or a few more.
    pub(super) fn record_size(&self) -> u32 {
        let methods = self.method_count() * method::RECORD_SIZE;
        self.linked.static_fields().end
            + methods
            + size_of::<DispatchCache>() as u32
            + 3 * OBJECT_ALIGNMENT
    }

    /// What Rust knows of the class that has these records.
    pub(super) fn describe(
        self,
        record: RecordAddress,
        method_records: RecordAddress,
        is_initialized: bool,
    ) -> Class {
        let methods = (0..self.method_count()).map(|_| OnceLock::new()).collect();
        let Self { name, sort, module, linked, superclass, interfaces, origin } = self;
        let ancestors =
            superclass.iter().flat_map(|parent| parent.0.ancestors.iter().chain([parent]));
        let supertypes = interfaces.iter().chain(&superclass);
        let inherited = supertypes.flat_map(|supertype| &supertype.0.all_interfaces);
        let mut seen = FxHashSet::default();
        let all_interfaces = interfaces.iter().chain(inherited).filter(|&&it| seen.insert(it));
        let element = if let Sort::Array(component) = sort { component.storage() } else { None };
        super::class::Class(origin.group.keep(ClassData {
            record,
            is_interface: linked.class().is_interface(),
            shape: element.map_or_else(
                || shape::of_instances(record, &linked),
                |element| Shape::of_arrays(record, element),
            ),
            ancestors: ancestors.copied().collect(),
            all_interfaces: all_interfaces.copied().collect(),
            method_records,
            methods,
            initialization: Initialization::new(is_initialized),
            lazy: LazyParts::default(),
            name,
            sort,
            module,
            linked,
            interfaces,
            origin,
        }))
    }

    /// Makes the class, unless there is no room for its records. This is no safepoint.
    pub(super) fn build(self) -> Option<Class> {
        let group = self.origin.group;
        let record = group.allocate_record(self.linked.static_fields().end)?;
        let method_records = method::make_records(group, record.bits(), self.method_count())?;
        let has_no_initializer = self.sort != Sort::Declared;
        let class = self.describe(record, method_records, has_no_initializer);
        let details = SHAPES.push(class.listed_shape())?;
        // SAFETY: the record is new, and has the size that the class's layout asks for.
        unsafe {
            record.address().write(offset_of!(ClassRecord, details) as u32, details);
            fill_display(class);
            let mark = class.linked().constructed_offset().unwrap_or_default();
            record.address().write(offset_of!(ClassRecord, constructed_offset) as u32, mark);
            if !class.is_interface() && !class.is_primitive() {
                fill_dispatch(class)?;
            }
            if let Some(component) = class.component().filter(|component| !component.is_primitive())
            {
                fill_component(record, component);
            } else if let Some(element) = class.element() {
                record
                    .address()
                    .write(offset_of!(ClassRecord, component_offset) as u32, element.size());
            }
            let statics = &class.linked().static_fields().references;
            if !statics.is_empty() {
                heap::add_roots(
                    record.address().plus(statics.start),
                    statics.len() as u32 / Storage::Ref.size(),
                );
            }
        }
        // From here on, running code may find the record in a slot.
        fence(Ordering::Release);
        if let Some(image) = class.image() {
            image.attach(class);
        }
        if !class.is_unforeseen() && !class.host().is_hidden() {
            UPCALLS.note_class(class);
        }
        Some(class)
    }
}

/// The entry that the class has in its own display and in those of its subclasses.
fn own_display_entry(class: Class) -> Option<u32> {
    let is_plain = class.parsed().is_some() && !class.is_interface();
    layout::display_entry(class.linked().depth()).filter(|_| is_plain)
}

/// # Safety
///
/// The record is a new class's.
#[expect(unsafe_op_in_unsafe_fn, reason = "all that it does is fill the record")]
unsafe fn fill_display(class: Class) {
    let display = class.record().address().plus(offset_of!(ClassRecord, display) as u32);
    display.write_slice(&[VACANT; DISPLAY_DEPTH as usize]);
    for &ancestor in class.0.ancestors.iter().chain([&class]) {
        if let Some(entry) = own_display_entry(ancestor) {
            class.record().address().write(entry, ancestor.record());
        }
    }
}

/// # Safety
///
/// The record is a new class's.
#[expect(unsafe_op_in_unsafe_fn, reason = "all that it does is fill the record")]
unsafe fn fill_dispatch(class: Class) -> Option<()> {
    let cache = class.group().allocate_record(size_of::<DispatchCache>() as u32)?;
    cache.address().write_slice(&[u64::from(VACANT); DISPATCH_ENTRIES as usize]);
    class.record().address().write(offset_of!(ClassRecord, dispatch_cache) as u32, cache);
    if let Some(parent) = class.superclass() {
        let [start, end] = [0, parent.linked().vtable_length()].map(layout::vtable_entry);
        class
            .record()
            .address()
            .plus(start)
            .copy_from(parent.record().address().plus(start), end - start);
    }
    for (index, resolved) in class.linked().revised_vtable_methods() {
        let record = match class.linked().select(resolved).method() {
            Some(selected) => {
                class.supertype(selected.holder).method_record(selected.method.index())
            }
            None => class.inherited_method(resolved).unimplemented()?.record(),
        };
        class.record().address().write(layout::vtable_entry(index), record);
    }
    Some(())
}

/// # Safety
///
/// The record is a new class's.
#[expect(unsafe_op_in_unsafe_fn, reason = "all that it does is fill the record")]
unsafe fn fill_component(record: RecordAddress, component: Class) {
    let offset =
        own_display_entry(component).unwrap_or(offset_of!(ClassRecord, last_stored_as) as u32);
    record.address().write(offset_of!(ClassRecord, component) as u32, component.record());
    record.address().write(offset_of!(ClassRecord, component_offset) as u32, offset);
}
