//! What the JIT's code may take for granted of loaded classes, and who is told when that ends.
//!
//! Each fact is kept by the class that it is about. The boot loader's classes do not know their
//! subclasses, since those of a boot image have a past that nobody has noted.

use std::fmt;
use std::sync::{Mutex, MutexGuard};

use oatmill_classpath::AccessFlags;

use super::Body;
use super::jdk::lang::{CALL_SITE, SITE_TARGET};
use crate::classes::prelude::*;
use crate::ground::config::config;
use crate::memory::heap;

/// Something that holds now, and that the program may bring to an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    /// Each instance of `class` has `callee` at this index of its vtable.
    SoleCallee { class: Class, index: u32, callee: Method },
    /// Nothing but its class's initialiser has a way to assign this final static field.
    Unchanged(Field),
    /// A call site keeps its target. The roots are the code's own.
    SameTarget { site: Global, target: Global },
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
            Self::SameTarget { .. } => CALL_SITE.loaded().expect("there is one"),
        };
        heap::holding_still(|proof| {
            let mut facts = class.facts().expect("there is a JIT");
            let holds = match self {
                Self::SoleCallee { index, callee, .. } => facts.sole_callee(index) == Some(callee),
                Self::Unchanged(field) => !facts.exposed.contains(&field),
                Self::SameTarget { site, target } => {
                    let present = |site| SITE_TARGET.place(site).reference();
                    !site.word().is_dying()
                        && !target.word().is_dying()
                        && site.raw(proof).and_then(present) == target.raw(proof)
                }
            };
            if holds { facts.dependents.push((self, code)) } else { code.withdraw(self) }
        });
    }
}

impl Facts {
    fn withdraw(&mut self, is_broken: impl Fn(Fact) -> bool) {
        let broken = self.dependents.extract_if(.., |it| is_broken(it.0));
        broken.for_each(|(fact, code)| code.withdraw(fact));
    }

    fn sole_callee(&self, index: u32) -> Option<Method> {
        let mut records = self.instantiable.iter().map(|class| class.callee_record(index));
        let first = records.next()?;
        records.all(|record| record == first).then(|| Method::of_record(first))
    }
}

impl Class {
    fn facts(self) -> Option<MutexGuard<'static, Facts>> {
        let facts = || self.0.lazy.facts.get_or_init(<Box<Mutex<_>>>::default).lock().unwrap();
        config().jit.is_some().then(facts)
    }

    /// The method that all its instances so far have at this index of their vtables.
    pub(crate) fn sole_callee(self, index: u32) -> Option<Method> {
        let callee = self.facts()?.sole_callee(index)?;
        (!matches!(callee.body(), Body::Abstract)).then_some(callee)
    }

    /// Must be told before it has any instance.
    pub(super) fn note_instantiable(self, thread: &Thread) {
        let lineage = self.0.ancestors.iter().chain([&self]);
        for &ancestor in lineage.filter(|it| it.loader() != Loader::boot()) {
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
        thread.stop_the_world(|_| facts().withdraw(is_broken));
    }

    /// Forgets dying subclasses, and the code that has been withdrawn. The world is stopped.
    pub(crate) fn purge_facts(self) {
        let Some(facts) = self.0.lazy.facts.get() else { return };
        let mut facts = facts.lock().unwrap();
        facts.instantiable.retain(|class| !class.is_dying());
        facts.dependents.retain(|(_, code)| !code.is_withdrawn());
    }
}

/// Gives a call site a new target, once no thread can rely on the old one.
pub(crate) fn retarget(thread: &Thread, site: Object, target: Option<Object>) {
    let class = CALL_SITE.loaded().expect("there is one");
    let is_broken = |fact: Fact| matches!(fact, Fact::SameTarget { site: known, .. } if known.compressed() == site.compressed());
    // Under the lock, no code comes to rest on the old target.
    let facts = class.facts();
    if facts.iter().all(|facts| !facts.dependents.iter().any(|it| is_broken(it.0))) {
        return SITE_TARGET.set_volatile(site, target);
    }
    drop(facts);
    thread.stop_the_world(|_| {
        let mut facts = class.facts().expect("it has had them before");
        facts.withdraw(is_broken);
        SITE_TARGET.set_volatile(site, target);
    });
}

impl Field {
    fn is_final_static(self) -> bool {
        self.declared().flags().contains(AccessFlags::STATIC | AccessFlags::FINAL)
    }

    /// Whether it is a final static that has its value, and is [unchanged](Fact) so far.
    pub(crate) fn is_settled(self) -> bool {
        self.is_final_static()
            && self.class.is_initialized()
            && !self.class.reassigns_finals()
            && self.class.facts().is_some_and(|facts| !facts.exposed.contains(&self))
    }

    /// Must be told before the program gets a way to assign it that ignores `final`.
    pub(crate) fn expose(self, thread: &Thread) {
        let Some(mut facts) = self.is_final_static().then(|| self.class.facts()).flatten() else {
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
            Self::SameTarget { .. } => write!(f, "a call site keeps its target"),
            Self::Unchanged(field) => {
                write!(f, "{}.{} is constant", field.class.java_name(), field.declared().name())
            }
        }
    }
}
