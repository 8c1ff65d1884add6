//! A loop over arrays whose iterations do not depend on each other, as one operation.

use oatmill_model::{Kind, Storage};

use crate::BinaryOp;

/// The operand of `vector`. Its first argument is the number of iterations, which is a multiple of
/// [`Self::stride`]. The steps then take the others in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel<'a> {
    /// The size in bytes of every element and of every step's result.
    pub width: u32,
    /// What one iteration does. A number in a step is the index of an earlier one.
    pub steps: &'a [Step],
}

/// One step of a [`Kernel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Takes a value, which is the same in every iteration.
    Splat(Kind),
    /// Takes an array, and the index that the first iteration reads. Each later one reads the next.
    Load(Storage),
    /// Takes the same, and writes there.
    Store(u8),
    /// It is no shift, no remainder and no division of integers.
    Binary(BinaryOp, u8, u8),
    /// Takes the count.
    Shift(BinaryOp, u8),
    /// The negation.
    Negate(u8),
    /// Takes an integer, and combines it with every iteration's. That is the kernel's result.
    Reduce(BinaryOp, u8),
}

impl Kernel<'_> {
    /// The bytes of each array that it takes at a time.
    pub const STRIDE_BYTES: u32 = 32;

    /// The iterations that it makes at a time.
    pub fn stride(&self) -> u32 {
        Self::STRIDE_BYTES / self.width
    }

    /// The kinds of its arguments, and of any result. There are none if it is malformed.
    pub fn signature(&self) -> Option<(Vec<Kind>, Option<Kind>)> {
        let (mut args, mut result, mut kinds) = (vec![Kind::Int], None, Vec::<Option<Kind>>::new());
        for &step in self.steps {
            let of = |index: u8| *kinds.get(usize::from(index))?;
            let (kind, taken): (Option<Kind>, &[Kind]) = match step {
                Step::Splat(kind) => (Some(kind), &[kind]),
                Step::Load(storage) if storage.size() == self.width => {
                    (Some(storage.kind()), &[Kind::Ref, Kind::Int])
                }
                Step::Store(value) => (of(value).map(|_| None)?, &[Kind::Ref, Kind::Int]),
                Step::Binary(op, left, right)
                    if self.has(op, of(left)?) && !op.is_shift() && of(left) == of(right) =>
                {
                    (of(left), &[])
                }
                Step::Shift(op, value) if self.has(op, of(value)?) && op.is_shift() => {
                    (of(value), &[Kind::Int])
                }
                Step::Negate(value) => (Some(of(value)?), &[]),
                Step::Reduce(op, value) if self.can_reduce(op, of(value)?) && result.is_none() => {
                    (None, &[*result.insert(of(value)?)])
                }
                _ => return None,
            };
            let fits = |kind: Kind| {
                kind != Kind::Ref
                    && Storage::from(kind).size() == self.width.max(Storage::Int.size())
                    && (self.is_whole() || kind == Kind::Int)
            };
            kind.is_none_or(fits).then_some(())?;
            args.extend(taken);
            kinds.push(kind);
        }
        [1, 2, 4, 8].contains(&self.width).then_some((args, result))
    }

    /// Whether an element holds all of a value.
    fn is_whole(&self) -> bool {
        self.width >= Storage::Int.size()
    }

    /// On narrow elements, only what makes low bits from low bits will do.
    fn has(&self, op: BinaryOp, kind: Kind) -> bool {
        use BinaryOp::*;
        match op {
            Add | Sub => true,
            And | Or | Xor => kind.is_integer(),
            Mul => self.width > 1,
            Div => kind.is_floating(),
            Shl | Shr | Ushr => kind.is_integer() && self.is_whole(),
            Rem => false,
        }
    }

    /// The order of floating-point sums matters.
    fn can_reduce(&self, op: BinaryOp, kind: Kind) -> bool {
        use BinaryOp::*;
        matches!(op, Add | Or | Xor) && kind.is_integer() && self.is_whole()
    }
}
