//! What the known properties of values decide: checks, type tests and branches.

use std::cmp::Ordering;

use oatmill_ir::{Assumption, Block, Class, Condition, Fact, Instruction, Op, Value};
use oatmill_model::{ClassBinding, ClassName};

use super::Numbering;
use super::knowledge::{Event, Property};
use crate::shared::proofs;

impl<'a> Numbering<'_, 'a> {
    /// Whether an instruction is a check that cannot fail and has nothing left to link, or a mark
    /// that nothing reads.
    pub(super) fn must_pass(&self, instruction: &Instruction<'a>) -> bool {
        match (instruction.op, instruction.args) {
            (Op::InitCheck(class), _) => {
                self.knowledge.recall(Event::Initialized(class.name)).is_some()
                    || self.is_own_and_initialized(class.name)
            }
            (Op::Assume(&Assumption { fact: Fact::SameClass(class), .. }), _) => {
                self.program.can_deoptimize() && self.program.is_certain(class)
            }
            (Op::CastCheck(class, _), &[reference]) => self.passes_cast(reference, class),
            (Op::StoreCheck, &[array, element]) => self.can_hold(array, element),
            (Op::MarkConstructed, &[object]) => self.lacks_finalizer(object),
            _ => false,
        }
    }

    fn lacks_finalizer(&self, object: Value) -> bool {
        let is_plain = |binding: ClassBinding| binding.instance_size.is_some();
        let is_this = !self.function.is_static && self.function[Block::ENTRY].params[0] == object;
        let own = || self.program.class(self.function.method.class).filter(|it| it.is_exact);
        let binding = self.exact_class(object).map_or_else(|| is_this.then(own)?, |it| it.binding);
        binding.is_some_and(is_plain)
    }

    pub(super) fn is_initialized(&self, class: ClassName<'a>) -> bool {
        let events = [Event::Called(class), Event::Initialized(class)];
        events.into_iter().any(|event| self.knowledge.recall(event).is_some())
            || self.is_own_and_initialized(class)
    }

    /// `Resolve` has seen to this for the method's own bytecode, but not for what was inlined.
    fn is_own_and_initialized(&self, class: ClassName<'a>) -> bool {
        class == self.function.method.class && self.program.is_initialized(class)
    }

    pub(super) fn is_object(&self, reference: Value) -> bool {
        self.definition(reference).is_some_and(|origin| proofs::yields_object(origin.op))
            || self.knowledge.properties(reference).any(|known| known == Property::NotNull)
    }

    pub(super) fn passes_cast(&self, reference: Value, class: &Class<'a>) -> bool {
        self.classes(reference).any(|known| proofs::passes_cast(self.program, known, class))
    }

    /// Declared types are not among these: nothing has verified them.
    fn classes(&self, reference: Value) -> impl Iterator<Item = ClassName<'a>> {
        let made = self.exact_class(reference).map(|class| class.name);
        made.into_iter().chain(self.knowledge.properties(reference).filter_map(
            |known| match known {
                Property::NullOrInstanceOf(class) => Some(class),
                _ => None,
            },
        ))
    }

    fn can_hold(&self, array: Value, element: Value) -> bool {
        let is_own_element = self
            .definition(element)
            .is_some_and(|load| matches!(load.op, Op::ArrayLoad(_)) && load.args[0] == array);
        // Only an allocation shows an array's exact class. After a cast it may still be a subtype.
        is_own_element
            || self
                .exact_class(array)
                .is_some_and(|class| proofs::can_hold(self.program, class, self.classes(element)))
    }

    pub(super) fn exact_class(&self, reference: Value) -> Option<&'a Class<'a>> {
        proofs::exact_class(self.definition(reference)?.op)
    }

    /// How a test comes out, if earlier tests of the same two values decide it.
    pub(super) fn decide(&self, condition: Condition, args: [Value; 2]) -> Option<bool> {
        let (subject, condition, other) = self.oriented(condition, args);
        let kind = self.function.kind(subject);
        let outcomes = [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None];
        let is_possible = |&outcome: &Option<Ordering>| {
            (outcome.is_some() || kind.is_floating())
                && self.knowledge.properties(subject).all(|known| match known {
                    Property::Compares(relation, value) => {
                        value != other || relation.holds(outcome)
                    }
                    _ => true,
                })
        };
        let mut answers = outcomes.into_iter().filter(is_possible).map(|o| condition.holds(o));
        answers.next().filter(|&first| answers.all(|answer| answer == first))
    }

    /// A test as `subject condition other`, the same for both ways of writing it. A constant is
    /// shared by many tests, so it is not the subject.
    pub(super) fn oriented(
        &self,
        condition: Condition,
        [left, right]: [Value; 2],
    ) -> (Value, Condition, Value) {
        let rank = |value| (self.constant(value).is_some(), value);
        if rank(left) <= rank(right) {
            (left, condition, right)
        } else {
            (right, condition.mirrored(), left)
        }
    }
}
