//! Replacing values. The IR keeps no lists of uses, so replacements are gathered and made at once.

use oatmill_ir::{ArenaVec, Entity, Function, Value};

/// Values that are to be replaced by others.
pub(crate) struct Aliases<'a> {
    /// By index, as far as the last value that has one.
    replacements: ArenaVec<'a, Option<Value>>,
}

impl<'a> Aliases<'a> {
    pub(crate) fn new(function: &Function<'a>) -> Self {
        Self { replacements: ArenaVec::new_in(function.arena) }
    }

    /// Notes that `new`, whose definition dominates that of `old`, is to take its place.
    pub(crate) fn replace(&mut self, old: Value, new: Value) {
        if self.replacements.len() <= old.index() {
            self.replacements.resize(old.index() + 1, None);
        }
        self.replacements[old.index()] = Some(new);
    }

    /// What `value` will become.
    pub(crate) fn resolve(&mut self, mut value: Value) -> Value {
        let mut last = value;
        while let Some(&Some(next)) = self.replacements.get(last.index()) {
            last = next;
        }
        while value != last {
            value = self.replacements[value.index()].replace(last).unwrap_or(last);
        }
        last
    }

    /// Makes the replacements in every use.
    pub(crate) fn apply(mut self, function: &mut Function<'a>) {
        if !self.replacements.is_empty() {
            function.map_uses(|value| self.resolve(value));
        }
    }
}
