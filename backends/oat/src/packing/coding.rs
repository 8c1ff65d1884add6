//! What a coded table stores in place of a cell: a small number, given the cell above it.

/// How a column's cells are stored. A table with any but `Fixed` is read a block at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coding {
    /// As they are, in one width.
    Fixed,
    /// As they are, the small ones in fewer bits.
    Small,
    /// By how far each is above the last.
    Rising,
    /// By how far each is from the last.
    Near,
    /// Zero as it is, and any other by how far it is from the last that was not zero.
    Sparse,
}

impl Coding {
    /// `last` starts at zero, and belongs to the column.
    #[inline]
    pub(super) fn encode(self, cell: u32, last: &mut u32) -> u32 {
        let code = match self {
            Self::Fixed | Self::Small => cell,
            Self::Rising => cell.wrapping_sub(*last),
            Self::Near => distance(*last, cell),
            Self::Sparse if cell == 0 => return 0,
            // Zero's own distance is free, so those below it can move up to make room.
            Self::Sparse => {
                let code = distance(*last, cell);
                code + u32::from(code < distance(*last, 0))
            }
        };
        *last = cell;
        code
    }

    #[inline]
    pub(super) fn decode(self, code: u32, last: &mut u32) -> u32 {
        *last = match self {
            Self::Fixed | Self::Small => code,
            Self::Rising => last.wrapping_add(code),
            Self::Near => step(*last, code),
            Self::Sparse if code == 0 => return 0,
            Self::Sparse => step(*last, code - u32::from(code <= distance(*last, 0))),
        };
        *last
    }
}

/// Numbers the steps 0, +1, -1, +2, -2 and so on.
#[inline]
pub(crate) fn distance(from: u32, to: u32) -> u32 {
    let back = from.wrapping_sub(to) as i32;
    (back << 1 ^ back >> 31) as u32
}

/// The inverse of [`distance`].
#[inline]
pub(crate) fn step(from: u32, distance: u32) -> u32 {
    from.wrapping_sub(distance >> 1 ^ (distance & 1).wrapping_neg())
}
