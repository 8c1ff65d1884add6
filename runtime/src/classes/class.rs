//! What the runtime knows of a class.

use std::mem::offset_of;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};
use std::{fmt, iter, ptr};

use oatmill_classpath::AccessFlags;
use oatmill_classpath::link::LinkedClass;
use oatmill_model::layout::ClassRecord;

use super::facts::Facts;
use super::initialize::Initialization;
use super::nest::Nest;
use super::record::Blueprint;
use super::resolve::Resolutions;
use super::revision::History;
use super::{Module, StoredCode, dormant};
use crate::classes::CLASSES;
use crate::classes::prelude::*;
use crate::ground::state;
use crate::memory;
use crate::memory::{SHAPES, Shape};

pub(crate) const MAX_DIMENSIONS: usize = 255;
/// The descriptors of the primitive types, in the order of [`Storage`], and last that of `void`.
pub(super) const PRIMITIVE_LETTERS: [u8; 9] = *b"ZBCSIJFDV";

state! {
    /// In the order of their letters.
    pub(super) primitives: OnceLock<[Class; 9]> = OnceLock::new(),
}

handle! {
    /// A loaded class, interface, array class or primitive type.
    Class(ClassData)
}

pub(super) struct ClassData {
    pub(super) record: RecordAddress,
    pub(super) name: Box<[u8]>,
    pub(super) sort: Sort,
    pub(super) is_interface: bool,
    pub(super) module: Module,
    pub(super) linked: Arc<LinkedClass>,
    pub(super) shape: Shape,
    /// Its superclasses, from `Object` down.
    pub(super) ancestors: Box<[Class]>,
    pub(super) interfaces: Box<[Class]>,
    pub(super) all_interfaces: Box<[Class]>,
    pub(super) origin: Origin,
    /// The first of its methods' records, which are all together.
    pub(super) method_records: RecordAddress,
    pub(super) methods: Box<[OnceLock<Method>]>,
    pub(super) initialization: Initialization,
    pub(super) lazy: LazyParts,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    /// A class or an interface, from a file.
    Declared,
    Array(Class),
    Primitive(Option<Storage>),
}

/// What remains of how a class was defined.
#[derive(Default)]
pub(super) struct Origin {
    pub(super) group: Group,
    pub(super) image: Option<&'static dyn StoredCode>,
    /// Whether the class path was compiled with another class in its place or in a supertype's.
    pub(super) is_unforeseen: bool,
    pub(super) protection_domain: Option<Global>,
    pub(super) is_hidden: bool,
    /// The class whose nest a hidden class joins.
    pub(super) nestmate: Option<Class>,
    /// The class that has the site for which this is the lambda class.
    pub(super) lambda_host: Option<Class>,
}

#[derive(Default)]
pub(super) struct LazyParts {
    /// The record of the class of arrays of it, which may be dormant.
    pub(super) array: OnceLock<Option<RecordAddress>>,
    compiled: OnceLock<Option<oatmill_oat::Class<'static>>>,
    pub(super) is_linked: AtomicBool,
    reassigns_finals: OnceLock<bool>,
    pub(super) modifiers: OnceLock<i32>,
    pub(super) resolutions: Resolutions,
    pub(super) facts: OnceLock<Box<Mutex<Facts>>>,
    pub(super) nest: OnceLock<Nest>,
    pub(super) signers: OnceLock<Global>,
    pub(super) history: OnceLock<Box<Mutex<History>>>,
    /// One for each of its file's hidden classes.
    pub(super) lambdas: OnceLock<Box<[OnceLock<Class>]>>,
}

impl Class {
    #[inline]
    pub(crate) fn of_record(record: RecordAddress) -> Self {
        // SAFETY: any word of a record may be read as a number, and this one is checked.
        let index = unsafe { record.address().read(offset_of!(ClassRecord, details) as u32) };
        Self::listed(index).unwrap_or_else(|| dormant::wake(index).expect("a class record"))
    }

    /// Its entry for [`SHAPES`], which leads back to it. So one table serves both floors.
    pub(super) fn listed_shape(self) -> &'static Shape {
        ptr::from_ref(self.0).expose_provenance();
        self.shape()
    }

    #[inline]
    fn listed(index: u32) -> Option<Self> {
        let data = ptr::from_ref(SHAPES.get(index)?).addr() - offset_of!(ClassData, shape);
        // SAFETY: every entry is from `listed_shape`, and so a field of a class's data.
        Some(Self(unsafe { &*ptr::with_exposed_provenance(data) }))
    }

    /// Every class that is loaded, until the next safepoint.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..SHAPES.len()).filter_map(|index| Self::listed(index).or_else(|| dormant::wake(index)))
    }

    /// Those of them that are not dormant.
    pub(crate) fn awake() -> impl Iterator<Item = Self> {
        (0..SHAPES.len()).filter_map(Self::listed)
    }

    /// What it is unloaded with.
    #[inline]
    pub(crate) fn group(self) -> Group {
        self.0.origin.group
    }

    /// A handle that keeps it from being unloaded, unless nothing could unload it.
    pub(crate) fn anchor(self, thread: &Thread) -> Option<Object<'_>> {
        self.group().anchor(thread)
    }

    /// Whether the collection that is under way unloads it.
    pub(crate) fn is_dying(self) -> bool {
        self.group().is_dying()
    }

    /// Whether its code assigns any of its final fields outside their initialisers.
    pub(crate) fn reassigns_finals(self) -> bool {
        *self.0.lazy.reassigns_finals.get_or_init(|| self.linked().class().reassigns_finals())
    }

    /// A primitive type, or `void` for `None`.
    pub(crate) fn primitive(storage: Option<Storage>) -> Self {
        let make = |letter| Blueprint::of_primitive(letter).build().expect("room for primitives");
        CLASSES.class.primitives.get_or_init(|| PRIMITIVE_LETTERS.map(make))
            [primitive_index(storage)]
    }

    /// Its `ClassRecord`, which holds its static fields.
    #[inline]
    pub(crate) fn record(self) -> RecordAddress {
        self.0.record
    }

    /// That of a hidden class lacks the suffix that makes it unique.
    pub(crate) fn name(self) -> ClassName<'static> {
        ClassName(Mutf8(&self.0.name))
    }

    /// Whether its own file means it by this name, which is not that of a hidden class.
    pub(crate) fn is_named(self, name: ClassName<'_>) -> bool {
        self.parsed().is_some_and(|parsed| parsed.name() == name)
    }

    /// Its type as a descriptor spells it.
    pub(crate) fn descriptor(self) -> Vec<u8> {
        match self.0.sort {
            Sort::Declared => [b"L", &*self.0.name, b";"].concat(),
            Sort::Array(_) => self.0.name.to_vec(),
            Sort::Primitive(storage) => vec![PRIMITIVE_LETTERS[primitive_index(storage)]],
        }
    }

    /// What `Class.getName` answers.
    pub(crate) fn java_name(self) -> String {
        let mut name = super::errors::dotted(self.name().bytes());
        let base = self.base();
        if base.is_hidden() {
            let end = name.len() - usize::from(base != self);
            name.insert_str(end, &format!("/{:#018x}", base.record().bits()));
        }
        name
    }

    /// The name of its package, or of that of an array's elements, with slashes.
    pub(crate) fn package(self) -> &'static [u8] {
        package_of(self.base().name())
    }

    pub(crate) fn loader(self) -> Loader {
        self.0.module.loader()
    }

    pub(crate) fn module(self) -> Module {
        self.0.module
    }

    /// The compiled code that it was defined with.
    pub(crate) fn image(self) -> Option<&'static dyn StoredCode> {
        self.0.origin.image
    }

    /// Whether the class path's stored code has another class in mind by its name.
    pub(crate) fn is_unforeseen(self) -> bool {
        self.0.origin.is_unforeseen
    }

    /// Its entry in that code's file, if it has any code.
    pub(crate) fn compiled(self) -> Option<oatmill_oat::Class<'static>> {
        *self.0.lazy.compiled.get_or_init(|| self.image()?.class(self.name()))
    }

    /// What its file says. Arrays and primitive types have none.
    pub(crate) fn parsed(self) -> Option<&'static oatmill_classpath::Class> {
        (self.0.sort == Sort::Declared).then(|| &**self.0.linked.class())
    }

    /// Those in its file's header. An array is as public as its elements.
    pub(crate) fn flags(self) -> AccessFlags {
        self.parsed().map(|parsed| parsed.flags()).unwrap_or_else(|| {
            let base = self.base().parsed().map_or(AccessFlags::PUBLIC, |base| base.flags());
            base & AccessFlags::PUBLIC | AccessFlags::ABSTRACT | AccessFlags::FINAL
        })
    }

    /// Its layout. That of an array or a primitive type is `Object`'s.
    #[inline]
    pub(crate) fn linked(self) -> &'static LinkedClass {
        &self.0.linked
    }

    /// That of an interface or an array is `Object`.
    pub(crate) fn superclass(self) -> Option<Self> {
        self.0.ancestors.last().copied()
    }

    /// Its direct superinterfaces.
    pub(crate) fn interfaces(self) -> &'static [Self] {
        &self.0.interfaces
    }

    #[inline]
    pub(crate) fn is_interface(self) -> bool {
        self.0.is_interface
    }

    /// Whether an interface declares an instance method with a body.
    pub(super) fn has_default_methods(self) -> bool {
        self.linked().class().methods().any(|method| method.has_code() && !method.is_static())
    }

    /// Whether HotSpot would give it a method that throws in place of this abstract one, which it
    /// does where it has reason to look for default methods. That shows in errors.
    pub(crate) fn has_overpass_for(self, found: Method) -> bool {
        found.class() != self
            && found.class().is_interface()
            && self.0.all_interfaces.iter().any(|interface| interface.has_default_methods())
    }

    pub(crate) fn is_primitive(self) -> bool {
        matches!(self.0.sort, Sort::Primitive(_))
    }

    pub(crate) fn is_hidden(self) -> bool {
        self.0.origin.is_hidden
    }

    /// How a value of this type is stored. `void` has none.
    #[inline]
    pub(crate) fn storage(self) -> Option<Storage> {
        match self.0.sort {
            Sort::Primitive(storage) => storage,
            Sort::Declared | Sort::Array(_) => Some(Storage::Ref),
        }
    }

    /// How an array class stores its elements.
    #[inline]
    pub(crate) fn element(self) -> Option<Storage> {
        self.component()?.storage()
    }

    #[inline]
    pub(crate) fn component(self) -> Option<Self> {
        match self.0.sort {
            Sort::Array(component) => Some(component),
            Sort::Declared | Sort::Primitive(_) => None,
        }
    }

    /// What is left when all array dimensions are taken off.
    pub(crate) fn base(self) -> Self {
        iter::successors(Some(self), |class| class.component()).last().unwrap_or(self)
    }

    /// The class of arrays of it.
    #[inline]
    pub(crate) fn array(self, thread: &Thread) -> Result<Self> {
        self.existing_array().map_or_else(|| self.make_array(thread), Ok)
    }

    #[inline]
    pub(crate) fn existing_array(self) -> Option<Self> {
        self.0.lazy.array.get()?.map(Self::of_record)
    }

    #[cold]
    fn make_array(self, thread: &Thread) -> Result<Self> {
        let name = [&b"["[..], &self.descriptor()].concat();
        if self.storage().is_none() || name.get(MAX_DIMENSIONS) == Some(&b'[') {
            return Err(Exception::ILLEGAL_ARGUMENT.throw_bare(thread));
        }
        let load = |name| Loader::boot().load(thread, name);
        let blueprint = Blueprint::of_array(name.into(), self, load)?;
        let build = || blueprint.build().map(Self::record);
        // As for the JDK's own classes, of which there are only so many.
        let has_reserve =
            self.loader() == Loader::boot() && self.element().is_none() && !self.is_hidden();
        let array = self
            .0
            .lazy
            .array
            .get_or_init(|| if has_reserve { memory::with_reserve(build) } else { build() });
        array.map(Self::of_record).ok_or_else(|| super::errors::throw_no_room(thread))
    }

    /// The size and the references of an instance, as the collector needs them.
    #[inline]
    pub(crate) fn shape(self) -> &'static Shape {
        &self.0.shape
    }

    /// This is no safepoint.
    #[inline]
    pub(crate) fn is_subtype_of(self, other: Self) -> bool {
        self == other
            || match (self.0.sort, other.0.sort) {
                _ if other.is_interface() => self.0.all_interfaces.contains(&other),
                (Sort::Array(own), Sort::Array(other)) => own.is_subtype_of(other),
                _ => self.0.ancestors.get(other.0.ancestors.len()) == Some(&other),
            }
    }

    /// The class with this layout, among itself and its supertypes.
    pub(super) fn supertype(self, linked: &LinkedClass) -> Self {
        let found = match linked.class().is_interface() {
            true => self.0.all_interfaces.iter().find(|interface| interface.linked() == linked),
            false => self.0.ancestors.get(linked.depth() as usize),
        };
        found.copied().unwrap_or(self)
    }
}

/// An object, or its address.
pub(crate) trait HasClass {
    fn class(self) -> Class;
}

impl HasClass for RawRef<'_> {
    #[inline]
    fn class(self) -> Class {
        Class::of_record(self.class_record())
    }
}

impl HasClass for Object<'_> {
    #[inline]
    fn class(self) -> Class {
        self.with_raw(|object| object.class())
    }
}

fn primitive_index(storage: Option<Storage>) -> usize {
    storage.map_or(PRIMITIVE_LETTERS.len() - 1, |storage| storage as usize)
}

pub(crate) fn package_of(name: ClassName<'_>) -> &[u8] {
    &name.bytes()[..name.bytes().iter().rposition(|&byte| byte == b'/').unwrap_or(0)]
}

impl fmt::Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.name())
    }
}
