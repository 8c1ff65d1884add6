//! What a branch or a select asks of two values.

use std::cmp::Ordering;

use oatmill_model::Kind;

/// The set of outcomes of a comparison for which a test holds.
///
/// As a set, a condition negates and mirrors without a case for NaN: `!(a < b)` on floats is
/// simply every outcome but "less". Integers and references are never unordered, and their
/// conditions leave that outcome out. References are only tested with `EQ` and `NE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Condition(u8);

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

const NAMES: [&str; 16] = [
    "never",
    "lt",
    "eq",
    "le",
    "gt",
    "ne",
    "ge",
    "ordered", //
    "unordered",
    "ult",
    "ueq",
    "ule",
    "ugt",
    "une",
    "uge",
    "always",
];

#[expect(missing_docs, reason = "the names are the usual ones")]
impl Condition {
    pub const LT: Self = Self(LESS);
    pub const EQ: Self = Self(EQUAL);
    pub const LE: Self = Self(LESS | EQUAL);
    pub const GT: Self = Self(GREATER);
    pub const NE: Self = Self(LESS | GREATER);
    pub const GE: Self = Self(GREATER | EQUAL);
}

impl Condition {
    /// The condition that holds for just those outcomes that `holds` accepts.
    pub fn from_outcomes(holds: impl Fn(Option<Ordering>) -> bool) -> Self {
        let outcomes = [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None];
        Self(outcomes.into_iter().filter(|&outcome| holds(outcome)).map(bit).sum())
    }

    /// Whether it holds for an outcome, where `None` is unordered.
    pub fn holds(self, outcome: Option<Ordering>) -> bool {
        self.0 & bit(outcome) != 0
    }

    /// The opposite test on operands of this kind.
    #[must_use]
    pub fn negated(self, operands: Kind) -> Self {
        Self::from_outcomes(|outcome| {
            !self.holds(outcome) && (outcome.is_some() || operands.is_floating())
        })
    }

    /// The same test with its operands exchanged.
    #[must_use]
    pub fn mirrored(self) -> Self {
        Self::from_outcomes(|outcome| self.holds(outcome.map(Ordering::reverse)))
    }

    /// Whether a function may test it on operands of this kind. One that is always or never true
    /// must be folded instead.
    pub fn suits(self, operands: Kind) -> bool {
        match operands {
            Kind::Ref => self == Self::EQ || self == Self::NE,
            Kind::Int | Kind::Long => (LESS..LESS | EQUAL | GREATER).contains(&self.0),
            Kind::Float | Kind::Double => {
                (LESS..LESS | EQUAL | GREATER | UNORDERED).contains(&self.0)
            }
        }
    }

    /// The spelling in text IR. A leading `u` means "or unordered".
    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }

    /// The inverse of [`Self::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        NAMES.iter().position(|&known| known == name).map(|outcomes| Self(outcomes as u8))
    }
}

fn bit(outcome: Option<Ordering>) -> u8 {
    match outcome {
        Some(Ordering::Less) => LESS,
        Some(Ordering::Equal) => EQUAL,
        Some(Ordering::Greater) => GREATER,
        None => UNORDERED,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn negation_admits_nan_only_for_floats() {
        assert_eq!(Condition::LT.negated(Kind::Int), Condition::GE);
        assert_eq!(Condition::LT.negated(Kind::Double).name(), "uge");
        assert_eq!(Condition::LT.negated(Kind::Double).mirrored().name(), "ule");
    }
}
