//! Which vtable entry each method is called through.
//!
//! An entry stands for the method that introduced it, and in each class holds what
//! [selection](LinkedClass::select) makes of that method. So a class records only the entries
//! that it adds, and compiling against a class never builds its vtable. A final method, and any
//! method of a final class, is called directly and adds none.

use hashbrown::HashTable;

use super::{LinkError, LinkedClass, LinkedMethod, Selection};
use crate::class::Signature;
use crate::{AccessFlags, Method};

/// One class's part in its vtable.
#[derive(Default)]
pub(super) struct Slots {
    /// For each declared method, the entry that it is called through.
    declared: Box<[Option<u32>]>,
    /// The entries added for interface methods that no class declares: default and miranda methods.
    adopted: HashTable<Adopted>,
    length: u32,
}

struct Adopted {
    /// The place of its holder among the class's interfaces.
    interface: usize,
    method: u32,
    slot: u32,
}

impl Adopted {
    fn method<'a>(&self, class: &'a LinkedClass) -> LinkedMethod<'a> {
        let holder = &class.interfaces[self.interface];
        LinkedMethod { holder, method: holder.class.method(self.method) }
    }
}

/// Whether a method can override and be overridden (JVMS 5.4.5).
pub(super) fn is_virtual(method: Method<'_>) -> bool {
    !method.flags().intersects(AccessFlags::STATIC | AccessFlags::PRIVATE)
        && !method.name().0.starts_with(b"<")
}

/// Whether a method can be overridden from any package.
pub(super) fn is_open(method: Method<'_>) -> bool {
    method.flags().intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED)
}

impl Slots {
    pub(super) fn assign(class: &LinkedClass) -> Result<Self, LinkError> {
        let length = class.superclass().map_or(0, LinkedClass::vtable_length);
        let mut slots = Self { length, ..Self::default() };
        if class.class.is_interface() {
            return Ok(slots);
        }
        let declared = class.class.methods().map(|method| slots.declare(class, method));
        slots.declared = declared.collect::<Result<_, _>>()?;
        if !class.is_final() {
            slots.adopt(class);
        }
        Ok(slots)
    }

    fn declare(
        &mut self,
        class: &LinkedClass,
        method: Method<'_>,
    ) -> Result<Option<u32>, LinkError> {
        if !is_virtual(method) {
            return Ok(None);
        }
        let signature = method.signature();
        let mut nearest = None;
        for other in class.declarations(signature).skip(1).filter(|it| is_virtual(it.method)) {
            if is_open(other.method) || class.shares_package(other.holder) {
                if other.method.flags().contains(AccessFlags::FINAL) && !is_dynamic_event(class) {
                    let (own, other) = (class.class.name().dotted(), other.method.reference());
                    let message = format!("class {own} overrides final method {other}");
                    return Err(LinkError::Incompatible(message.into()));
                }
                nearest = nearest.or(Some(other));
            }
        }
        if class.is_final() || method.flags().contains(AccessFlags::FINAL) {
            return Ok(None);
        }
        // Two methods can share an entry only if whatever overrides one overrides the other, and
        // that fails for a package-private method that overrides an open one.
        let shared = match nearest {
            _ if class.stops_at_inaccessible(signature) => None,
            Some(other) if is_open(method) || !is_open(other.method) => other.own_slot(),
            None if is_open(method) => class.adopted_slot(signature),
            _ => None,
        };
        Ok(Some(shared.unwrap_or_else(|| self.add())))
    }

    fn adopt(&mut self, class: &LinkedClass) {
        for (interface, holder) in class.own_interfaces().enumerate() {
            for method in holder.class.methods().filter(|&method| is_virtual(method)) {
                let signature = method.signature();
                let known = self.find_adopted(class, signature).or(class.adopted_slot(signature));
                if known.is_none() && class.declarations(signature).next().is_none() {
                    let adopted = Adopted { interface, method: method.index(), slot: self.add() };
                    let rehash = |it: &Adopted| it.method(class).method.signature().hash;
                    self.adopted.insert_unique(signature.hash, adopted, rehash);
                }
            }
        }
    }

    fn find_adopted(&self, class: &LinkedClass, signature: Signature<'_>) -> Option<u32> {
        let is_same = |adopted: &Adopted| signature.matches(*adopted.method(class).method);
        self.adopted.find(signature.hash, is_same).map(|adopted| adopted.slot)
    }

    fn add(&mut self) -> u32 {
        self.length += 1;
        self.length - 1
    }
}

impl LinkedMethod<'_> {
    fn own_slot(self) -> Option<u32> {
        *self.holder.slots.declared.get(self.method.index() as usize)?
    }

    /// Its entry, if it is the method that the entry stands for.
    fn introduced_entry(self) -> Option<(u32, Self)> {
        let inherited = self.holder.superclass().map_or(0, LinkedClass::vtable_length);
        Some((self.own_slot().filter(|&slot| slot >= inherited)?, self))
    }
}

impl LinkedClass {
    /// The number of entries in its vtable.
    pub fn vtable_length(&self) -> u32 {
        self.slots.length
    }

    /// The entry for a method that resolution found from this class, if it needs one.
    pub fn vtable_index(&self, resolved: LinkedMethod<'_>) -> Option<u32> {
        match resolved.holder.class.is_interface() {
            true => self.adopted_slot(resolved.method.signature()),
            false => resolved.own_slot(),
        }
    }

    /// Builds its vtable.
    pub fn vtable(&self) -> Vec<Selection<'_>> {
        let mut table = vec![Selection::Absent; self.slots.length as usize];
        self.vtable_methods().for_each(|(slot, method)| table[slot as usize] = self.select(method));
        table
    }

    /// Each index of its vtable, in no order, with the method that the entry stands for.
    pub fn vtable_methods(&self) -> impl Iterator<Item = (u32, LinkedMethod<'_>)> {
        self.ancestry().flat_map(|class| {
            let declared =
                class.class.methods().map(|method| LinkedMethod { holder: class, method });
            declared.filter_map(LinkedMethod::introduced_entry).chain(class.adopted_entries())
        })
    }

    /// Those of the [entries](Self::vtable_methods) that may differ from the superclass's: the ones
    /// for a signature that it declares, and the ones for interface methods.
    pub fn revised_vtable_methods(&self) -> impl Iterator<Item = (u32, LinkedMethod<'_>)> {
        let declared = self.class.methods().filter(|&method| is_virtual(method));
        let namesakes = declared.flat_map(|method| self.declarations(method.signature()));
        let adopted = self.ancestry().flat_map(Self::adopted_entries);
        namesakes.filter_map(LinkedMethod::introduced_entry).chain(adopted)
    }

    fn adopted_entries(&self) -> impl Iterator<Item = (u32, LinkedMethod<'_>)> {
        self.slots.adopted.iter().map(|adopted| (adopted.slot, adopted.method(self)))
    }

    fn adopted_slot(&self, signature: Signature<'_>) -> Option<u32> {
        self.ancestry().find_map(|class| class.slots.find_adopted(class, signature))
    }
}

/// Whether the Flight Recorder has generated it. Such a class overrides the final `Event.set`, which
/// HotSpot permits. The override only stores a value for a recording, so no call need reach it.
fn is_dynamic_event(class: &LinkedClass) -> bool {
    class.class.name().bytes().starts_with(b"jdk/jfr/DynamicEvent")
        && class.superclass().is_some_and(|parent| parent.class.name().bytes() == b"jdk/jfr/Event")
}
