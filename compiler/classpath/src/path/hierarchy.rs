//! The classes below each input class, from which the likely callee of a dispatched call follows.

use std::ptr;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ClassPath;
use crate::link::{LinkedClass, LinkedMethod};
use crate::{AccessFlags, Memo};

/// Of a type with more classes below it, nothing is guessed.
const MAX_SUBTYPES: usize = 256;

/// A linked class, by its address.
type Key = usize;

fn key(class: &LinkedClass) -> Key {
    ptr::from_ref(class).addr()
}

pub(super) struct Hierarchy {
    /// For each type, the inputs' classes that are it or below it and can have instances.
    concrete: FxHashMap<Key, Vec<Arc<LinkedClass>>>,
    /// By a type, and the holder and index of a method, whether those all choose the same for it.
    agreements: Memo<(Key, Key, u32), bool>,
}

impl Hierarchy {
    pub(super) fn new(path: &ClassPath) -> Self {
        let mut concrete: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let inputs = path.inputs().filter(|input| !input.is_shadowed());
        let classes = inputs.flat_map(|input| {
            std::iter::once(path.link_entry(input.id)).chain(path.link_all_hidden(input.id))
        });
        for class in classes.flatten().filter(|class| is_concrete(class)) {
            for supertype in class.ancestry().chain(class.interfaces()) {
                let below = concrete.entry(key(supertype)).or_default();
                if below.len() <= MAX_SUBTYPES {
                    below.push(Arc::clone(class));
                }
            }
        }
        Self { concrete, agreements: Memo::default() }
    }

    /// The known receivers of a call that names this type, if all choose one method for it.
    pub(super) fn agreeing(
        &self,
        named: &LinkedClass,
        resolved: LinkedMethod<'_>,
    ) -> Option<&[Arc<LinkedClass>]> {
        let below = self.concrete.get(&key(named)).filter(|it| it.len() <= MAX_SUBTYPES)?;
        let question = (key(named), key(resolved.holder), resolved.method.index());
        let agree = self.agreements.get(question, || {
            let choice = |class: &LinkedClass| Some(key(class.select(resolved).method()?.holder));
            let first = choice(&below[0]);
            below[1..].iter().all(|class| choice(class) == first)
        });
        agree.then_some(below)
    }
}

pub(super) fn is_concrete(class: &LinkedClass) -> bool {
    !class.class().flags().intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE)
}
