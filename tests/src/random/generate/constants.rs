//! Constants, of which many lie where arithmetic or an instruction's encoding has a corner.

use super::Builder;
use crate::random::model::{Expression, Type};

const DOUBLES: [f64; 22] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -0.5,
    1.5,
    2.5,
    0.1,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    f64::MIN_POSITIVE,
    5e-324,
    f32::MAX as f64,
    1e-45,
    i32::MAX as f64,
    i32::MIN as f64 - 0.5,
    i64::MAX as f64,
    i64::MIN as f64,
    (1_u64 << 52) as f64 - 0.5,
];

impl Builder<'_> {
    pub(super) fn constant(&mut self, ty: Type) -> Expression {
        let bits = match ty {
            Type::Int => (self.integer(32) as i32).into(),
            Type::Long => self.integer(64),
            Type::Float => (self.real() as f32).to_bits().into(),
            Type::Double => self.real().to_bits() as i64,
            _ => 0,
        };
        Expression::constant(ty, bits)
    }

    fn integer(&mut self, width: usize) -> i64 {
        let near = self.dice.within(-1..=1).into();
        match self.dice.below(8) {
            0 => self.dice.bits() as i64,
            1 => (1_i64 << (width - 1)).wrapping_add(near),
            2 => (1_i64 << self.dice.below(width)).wrapping_add(near),
            3 => (-1_i64 << self.dice.pick(&[5, 7, 8, 11, 12, 15, 16, 31])) + near,
            4 => near,
            _ => self.dice.within(-3..=12).into(),
        }
    }

    fn real(&mut self) -> f64 {
        match self.dice.below(4) {
            0 | 1 => self.dice.pick(&DOUBLES),
            2 => self.integer(64) as f64,
            _ => f64::from(self.dice.within(-40..=40)) / 8.0,
        }
    }
}
