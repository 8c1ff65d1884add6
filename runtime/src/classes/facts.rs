//! What the JIT's code may take for granted of loaded classes, and who is told when that ends.
//!
//! Each fact is kept by the class that it is about. The boot loader's classes keep none, since those
//! of a boot image have a past that nobody has noted.

use std::fmt;
use std::sync::{Mutex, MutexGuard};

use oatmill_classpath::AccessFlags;

use super::Body;
use crate::classes::prelude::*;
use crate::ground::config::config;

/// Something that holds now, and that the program may bring to an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    /// Each instance of `class` has `callee` at this index of its vtable.
    SoleCallee { class: Class, index: u32, callee: Method },
    /// Nothing but its class's initialiser has a way to assign this final static field.
    Unchanged(Field),
}

/// Code that rests on facts.
pub(crate) trait Dependent: Sync {
    /// Has its tests fail from now on, and keeps it from being entered. It may be told many times.
    fn withdraw(&self, broken: Fact);

    fn is_withdrawn(&self) -> bool;
}

/// What is known of one class.
#[derive(Default)]
pub(super) struct Facts {
    /// Itself and its subclasses, as far as they may have instances.
    instantiable: Vec<Class>,
    /// The final static fields that the program could assign.
    exposed: Vec<Field>,
    dependents: Vec<(Fact, &'static dyn Dependent)>,
}

impl Fact {
    /// Has `code` withdrawn when it no longer holds, which may be at once. Any thread may ask.
    pub(crate) fn support(self, code: &'static dyn Dependent) {
        let class = match self {
            Self::SoleCallee { class, .. } | Self::Unchanged(Field { class, .. }) => class,
        };
        let mut facts = class.facts().expect("only such a class has facts");
        let holds = match self {
            Self::SoleCallee { index, callee, .. } => facts.sole_callee(index) == Some(callee),
            Self::Unchanged(field) => !facts.exposed.contains(&field),
        };
        if holds { facts.dependents.push((self, code)) } else { code.withdraw(self) }
    }
}

impl Facts {
    fn sole_callee(&self, index: u32) -> Option<Method> {
        let mut records = self.instantiable.iter().map(|class| class.callee_record(index));
        let first = records.next()?;
        records.all(|record| record == first).then(|| Method::of_record(first))
    }
}

impl Class {
    fn facts(self) -> Option<MutexGuard<'static, Facts>> {
        let facts = || self.0.lazy.facts.get_or_init(<Box<Mutex<_>>>::default).lock().unwrap();
        (self.loader() != Loader::boot() && config().jit.is_some()).then(facts)
    }

    /// The method that all its instances so far have at this index of their vtables.
    pub(crate) fn sole_callee(self, index: u32) -> Option<Method> {
        let callee = self.facts()?.sole_callee(index)?;
        (!matches!(callee.body(), Body::Abstract)).then_some(callee)
    }

    /// Must be told before it has any instance.
    pub(super) fn note_instantiable(self, thread: &Thread) {
        for &ancestor in self.0.ancestors.iter().chain([&self]) {
            let Some(mut facts) = ancestor.facts() else { continue };
            facts.instantiable.push(self);
            drop(facts);
            ancestor.withdraw(thread, |fact| {
                matches!(fact, Fact::SoleCallee { index, callee, .. }
                    if self.callee_record(index) != callee.record())
            });
        }
    }

    /// Returns once no thread can rely on the facts that `is_broken` picks.
    fn withdraw(self, thread: &Thread, is_broken: impl Fn(Fact) -> bool) {
        let facts = || self.facts().expect("it has had them before");
        if !facts().dependents.iter().any(|it| is_broken(it.0)) {
            return;
        }
        // Code tests a fact once between two safepoints. They stay listed until all threads have
        // passed one, so that another thread which breaks the same fact waits for that too.
        thread.stop_the_world(|_| {
            facts()
                .dependents
                .extract_if(.., |it| is_broken(it.0))
                .for_each(|(fact, code)| code.withdraw(fact));
        });
    }

    /// Forgets dying subclasses, and the code that has been withdrawn. The world is stopped.
    pub(crate) fn purge_facts(self) {
        let Some(facts) = self.0.lazy.facts.get() else { return };
        let mut facts = facts.lock().unwrap();
        facts.instantiable.retain(|class| !class.is_dying());
        facts.dependents.retain(|(_, code)| !code.is_withdrawn());
    }
}

impl Field {
    fn is_constant_number(self) -> bool {
        let flags = self.declared().flags();
        flags.contains(AccessFlags::STATIC | AccessFlags::FINAL) && self.storage() != Storage::Ref
    }

    /// The bits of a final static number, once it has its value and while it is [unchanged](Fact).
    pub(crate) fn constant(self) -> Option<u64> {
        let is_settled = self.is_constant_number()
            && self.class.is_initialized()
            && !self.class.reassigns_finals();
        let facts = is_settled.then(|| self.class.facts())??;
        let load = || self.static_word();
        (!facts.exposed.contains(&self)).then(load)
    }

    /// Must be told before the program gets a way to assign it that ignores `final`.
    pub(crate) fn expose(self, thread: &Thread) {
        let Some(mut facts) = self.is_constant_number().then(|| self.class.facts()).flatten()
        else {
            return;
        };
        if !facts.exposed.contains(&self) {
            facts.exposed.push(self);
        }
        drop(facts);
        self.class.withdraw(thread, |fact| fact == Fact::Unchanged(self));
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::SoleCallee { callee, .. } => write!(f, "{callee:?} has no override"),
            Self::Unchanged(field) => {
                write!(f, "{}.{} is constant", field.class.java_name(), field.declared().name())
            }
        }
    }
}
