//! What one compilation takes for granted.

use std::cell::RefCell;

use oatmill_ir::Fact;
use oatmill_model::MethodRef;

use super::Grade;
use super::names::Names;
use super::objects::Objects;
use crate::classes;
use crate::execution::interpreter;
use crate::execution::prelude::*;
use crate::memory::Loan;

/// A method whose speculative code has been withdrawn so often gets code that guesses nothing.
const MAX_SETBACKS: u32 = 10;

pub(super) struct Grounds<'a> {
    pub(super) names: &'a Names<'a>,
    pub(super) grade: Grade,
    /// Whether the code may leave out paths, and follow call sites that can change.
    pub(super) may_guess: bool,
    pub(super) objects: Objects<'a>,
    facts: RefCell<Vec<classes::Fact>>,
}

impl<'a> Grounds<'a> {
    pub(super) fn new(names: &'a Names<'a>, grade: Grade, method: Method) -> Self {
        let may_guess = grade == Grade::Speculative && interpreter::setbacks(method) < MAX_SETBACKS;
        Self { names, grade, may_guess, objects: Objects::new(names), facts: RefCell::default() }
    }

    /// What the code rests on, and the roots that it reads.
    pub(super) fn finish(&self) -> (Vec<classes::Fact>, Vec<Loan>) {
        (self.facts.take(), self.objects.take_loans())
    }

    pub(super) fn rest_on(&self, fact: Fact<'_>) {
        let mut facts = self.facts.borrow_mut();
        let new = self.resolve(fact).filter(|fact| !facts.contains(fact));
        facts.extend(new);
    }

    /// What a fact of the IR comes to, if the program could bring it to an end.
    fn resolve(&self, fact: Fact<'_>) -> Option<classes::Fact> {
        const BOUND: &str = "the fact was learnt from these";
        Some(match fact {
            Fact::SoleCallee { call, holder } => {
                let class = self.names.get(call.class).expect(BOUND);
                let resolved = class.linked().resolve_method(call.name, call.ty);
                let index = resolved.and_then(|it| class.linked().vtable_index(it)).expect(BOUND);
                let callee = self.names.method(MethodRef { class: holder, ..call }).expect(BOUND);
                classes::Fact::SoleCallee { class, index, callee }
            }
            Fact::Unchanged(field) => {
                classes::Fact::Unchanged(self.names.field(field).expect(BOUND))
            }
            Fact::SameTarget(site, target) => {
                let [site, target] = [site, target].map(|it| self.objects.root(it));
                classes::Fact::SameTarget { site, target }
            }
            _ => return None,
        })
    }
}
