//! What the known properties of values decide: checks, type tests and branches.

use std::cmp::Ordering;

use oatmill_ir::{Class, Condition, Instruction, Op, Value};
use oatmill_model::ClassName;

use super::Numbering;
use super::knowledge::{Event, Property};
use crate::shared::proofs;

const CLASS: ClassName<'_> = ClassName::plain("java/lang/Class");

impl<'a> Numbering<'_, 'a> {
    /// Whether an instruction is a check that cannot fail and has nothing left to link.
    pub(super) fn must_pass(&self, instruction: &Instruction<'a>) -> bool {
        match (instruction.op, instruction.args) {
            (Op::InitCheck(class), _) => {
                self.knowledge.recall(Event::Initialized(class.name)).is_some()
            }
            (Op::CastCheck(class, _), &[reference]) => self.passes_cast(reference, class),
            (Op::StoreCheck, &[array, element]) => self.can_hold(array, element),
            (Op::BoundsCheck, &[index, length]) => self.is_in_bounds(index, length),
            _ => false,
        }
    }

    pub(super) fn is_initialized(&self, class: ClassName<'a>) -> bool {
        let events = [Event::Called(class), Event::Initialized(class)];
        events.into_iter().any(|event| self.knowledge.recall(event).is_some())
    }

    pub(super) fn is_object(&self, reference: Value) -> bool {
        self.definition(reference).is_some_and(|origin| proofs::yields_object(origin.op))
            || self.knowledge.properties(reference).any(|known| known == Property::NotNull)
    }

    /// An unbound class may fail to link, unless it is the very one that was tested before.
    pub(super) fn passes_cast(&self, reference: Value, class: &Class<'a>) -> bool {
        self.classes(reference).any(|known| {
            known == class.name
                || class.binding.is_some() && self.resolver.is_subtype(known, class.name)
        })
    }

    /// Declared types are not among these: nothing has verified them.
    fn classes(&self, reference: Value) -> impl Iterator<Item = ClassName<'a>> {
        let made = self.definition(reference).and_then(|origin| match origin.op {
            Op::New(class) | Op::NewArray(class) | Op::NewMultiArray(class) => Some(class.name),
            Op::String(_) => Some(ClassName::STRING),
            Op::Mirror(_) => Some(CLASS),
            _ => None,
        });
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
        let component = self.definition(array).and_then(|origin| match origin.op {
            Op::NewArray(class) | Op::NewMultiArray(class) => class.name.component()?.class(),
            _ => None,
        });
        is_own_element
            || component.is_some_and(|component| {
                component == ClassName::OBJECT
                    || self.classes(element).any(|known| self.resolver.is_subtype(known, component))
            })
    }

    fn is_in_bounds(&self, index: Value, length: Value) -> bool {
        let index = self.ranges[index];
        let covers = |known| matches!(known, Property::Exceeds(checked) if index.max <= checked);
        index.min >= 0
            && (index.max < self.ranges[length].min
                || self.knowledge.properties(length).any(covers))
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
        let rank = |value| (self.definitions.constant(self.function, value).is_some(), value);
        if rank(left) <= rank(right) {
            (left, condition, right)
        } else {
            (right, condition.mirrored(), left)
        }
    }
}
