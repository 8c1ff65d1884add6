//! What the names in one method's IR stand for.
//!
//! The IR knows a class by its name alone, but inlining brings together the code of many loaders.
//! So the first use of a name claims it, and code that means another class by it stays out.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use oatmill_classpath::link::{LinkedClass, binding_of, element_class};
use oatmill_ir::{Arena, Function, Op};
use oatmill_model::{ClassBinding, FieldRef, MethodRef, Record};
use rustc_hash::FxHashMap;

use crate::execution::code::ClassTable;
use crate::execution::prelude::*;

#[derive(Clone, Copy)]
enum Claim {
    Bound(Class),
    /// This loader had no class for it. That stands, even if another thread now loads one.
    Unbound(Loader),
}

/// A name is taken, by another class or for another loader.
#[derive(Debug)]
pub(super) struct Clash;

pub(super) struct Names<'a> {
    pub(super) arena: &'a Arena,
    claims: RefCell<FxHashMap<ClassName<'a>, Claim>>,
    /// The classes that have been bound and their supertypes, by the addresses of their layouts.
    by_layout: RefCell<FxHashMap<*const LinkedClass, Class>>,
    /// One class of each loader whose descriptors are in the IR.
    users: RefCell<Vec<Class>>,
}

impl<'a> Names<'a> {
    pub(super) fn new(arena: &'a Arena) -> Self {
        Self {
            arena,
            claims: RefCell::default(),
            by_layout: RefCell::default(),
            users: RefCell::default(),
        }
    }

    /// The class that a name has been bound to.
    pub(super) fn get(&self, name: ClassName<'_>) -> Option<Class> {
        match self.claim_on(name)? {
            Claim::Bound(class) => Some(class),
            Claim::Unbound(_) => None,
        }
    }

    /// A method, by the bound class that declares it.
    pub(super) fn method(&self, reference: MethodRef<'_>) -> Option<Method> {
        let class = self.get(reference.class)?;
        Some(class.method(class.parsed()?.find_method(reference.name, reference.ty)?.index()))
    }

    pub(super) fn field(&self, reference: FieldRef<'_>) -> Option<Field> {
        self.get(reference.class)?.find_field(reference.name, reference.ty)
    }

    /// Like [`Self::get`], also for an array class that has been made.
    pub(super) fn existing(&self, name: ClassName<'_>) -> Option<Class> {
        let Some(component) = name.component() else { return self.get(name) };
        let primitive = || Some(Class::primitive(Some(component.storage())));
        component.class().map_or_else(primitive, |name| self.existing(name))?.existing_array()
    }

    /// The record of such a class.
    pub(super) fn record(&self, name: ClassName<'_>) -> Option<Record> {
        let class = self.existing(name)?;
        let is_ready = class.element().is_some() || class.is_initialized();
        Some(Record { address: class.record().bits(), is_ready })
    }

    /// What code may assume of such a class, whether or not it has the right to name it.
    pub(super) fn binding(&self, name: ClassName<'_>) -> Option<ClassBinding> {
        let binding = binding_of(name, |element| self.get(element).map(Class::linked))?;
        Some(ClassBinding { record: self.record(name), ..binding })
    }

    /// Binds any class, if a name can stand for it.
    pub(super) fn operand(&self, class: Class) -> Option<oatmill_ir::Class<'a>> {
        let (base, is_array) = (class.base(), class.element().is_some());
        if class.is_primitive() || is_array && base.is_hidden() {
            return None;
        }
        if !base.is_primitive() {
            self.bind(base).ok()?;
        }
        let name = if is_array { class.name() } else { class.name_in_code() };
        Some(oatmill_ir::Class { name, binding: Some(self.binding(name)?) })
    }

    fn claim_on(&self, name: ClassName<'_>) -> Option<Claim> {
        let claims: &FxHashMap<ClassName<'_>, _> = &self.claims.borrow();
        claims.get(&name).copied()
    }

    /// Binds a class's name to it.
    pub(super) fn bind(&self, class: Class) -> Result<Class, Clash> {
        match self.claims.borrow_mut().entry(class.name_in_code()) {
            Entry::Occupied(entry) => match *entry.get() {
                Claim::Bound(known) if known == class => Ok(class),
                _ => Err(Clash),
            },
            Entry::Vacant(_) if class.poses_as_base() => Err(Clash),
            Entry::Vacant(entry) => {
                entry.insert(Claim::Bound(class));
                // A lambda class has the rights of its host, and so may call up from there.
                let layouts = class
                    .lineage()
                    .chain(class.host().lineage())
                    .map(|it| (std::ptr::from_ref(it.linked()), it));
                self.by_layout.borrow_mut().extend(layouts);
                Ok(class)
            }
        }
    }

    /// Binds a name to what `user`'s code means by it, if that is loaded.
    pub(super) fn find(&self, user: Class, name: ClassName<'_>) -> Result<Option<Class>, Clash> {
        let agrees = |other: Loader| other.always_agrees_with(user.loader());
        match (self.claim_on(name), user.find_named(name).filter(|it| !it.poses_as_base())) {
            (Some(Claim::Unbound(loader)), _) if agrees(loader) => Ok(None),
            (_, Some(class)) => self.bind(class).map(Some),
            // The name is not yet the user's loader's to give, but could only come to mean this.
            (Some(Claim::Bound(class)), None) if agrees(class.loader()) && !class.is_hidden() => {
                Ok(None)
            }
            (Some(_), None) => Err(Clash),
            (None, None) => {
                let name = ClassName(Mutf8(self.arena.alloc_slice_copy(name.bytes())));
                self.claims.borrow_mut().insert(name, Claim::Unbound(user.loader()));
                Ok(None)
            }
        }
    }

    /// Claims each name in what a front end has built of a method of `user`.
    pub(super) fn claim_all(&self, user: Class, function: &Function<'_>) -> Result<(), Clash> {
        self.note_user(self.bind(user)?);
        let insts = function.order.iter().flat_map(|&block| function.instructions(block));
        let mut names = insts.filter_map(|inst| element_class(named_class(inst.op)?));
        names.try_for_each(|name| self.find(user, name).map(drop))
    }

    pub(super) fn note_user(&self, class: Class) {
        let mut users = self.users.borrow_mut();
        if users.iter().all(|user| user.loader() != class.loader()) {
            users.push(class);
        }
    }

    /// Binds a name from a descriptor. It is not known whose that is, so all must agree on it. The
    /// boot loader's descriptors name only its own classes.
    pub(super) fn bind_declared(&self, name: ClassName<'_>) -> Option<Class> {
        let users = self.users.borrow();
        let class = users.iter().find_map(|user| user.find_named(name))?;
        let agrees = |user: &Class| match user.find_named(name) {
            Some(own) => own == class,
            None => user.loader() == Loader::boot(),
        };
        self.bind(users.iter().all(agrees).then_some(class)?).ok()
    }

    /// The class with this layout, which is a bound one's or a supertype's of that.
    pub(super) fn class_of(&self, layout: &LinkedClass) -> Class {
        self.by_layout.borrow()[&std::ptr::from_ref(layout)]
    }

    pub(super) fn has_dying_class(&self) -> bool {
        self.by_layout.borrow().values().any(|class| class.is_dying())
    }

    pub(super) fn class_table(&self) -> ClassTable {
        ClassTable::new(self.claims.borrow().values().filter_map(|claim| match *claim {
            Claim::Bound(class) => Some(class),
            Claim::Unbound(_) => None,
        }))
    }
}

fn named_class(op: Op<'_>) -> Option<ClassName<'_>> {
    match op {
        Op::Get(field) | Op::Put(field, _) => Some(field.reference.class),
        Op::Call(method, _) => Some(method.reference.class),
        _ => op.class().map(|class| class.name),
    }
}
