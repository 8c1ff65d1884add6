//! Where a stopped frame of baseline code has the values that the interpreter would need.

use crate::packing::Table;
use crate::schema::{HomeRow, ResumptionRow};

const CELL_UNIT: u32 = 4;

/// What a site of a resumable method was doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resumption {
    /// The instruction that makes the call, by the number that the front end gave it.
    pub instruction: u32,
    /// How many of the method's homes had been given out by then.
    pub homes: u32,
}

/// Where one of the front end's registers is kept while calls are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// So many bytes below the frame pointer.
    Frame(u32),
    /// Nowhere, since it has these bits.
    Constant(u64),
}

/// The tables of a resumable method.
#[derive(Clone, Copy, Debug)]
pub struct Resumptions<'a> {
    /// The offset of code that returns from the method, once its result is in its register.
    pub exit: u32,
    pub(crate) sites: Table<'a, ResumptionRow>,
    pub(crate) homes: Table<'a, HomeRow>,
}

impl Resumption {
    /// That of the entry check, which has no frame yet.
    pub const ENTRY: Self = Self { instruction: u32::MAX, homes: 0 };

    pub(crate) fn row(self) -> ResumptionRow {
        ResumptionRow { instruction: self.instruction.wrapping_add(1), homes: self.homes }
    }
}

impl Home {
    pub(crate) fn row(self, register: u32) -> HomeRow {
        let (depth, bits) = match self {
            Self::Frame(distance) => (distance / CELL_UNIT, 0),
            Self::Constant(bits) => (0, bits),
        };
        HomeRow { register, depth, low: bits as u32, high: (bits >> u32::BITS) as u32 }
    }
}

impl Resumptions<'_> {
    /// That of the site with this place among the method's.
    pub fn of_site(&self, index: u32) -> Option<Resumption> {
        let ResumptionRow { instruction, homes } = self.sites.get(index)?;
        Some(Resumption { instruction: instruction.wrapping_sub(1), homes })
    }

    /// Each register with a home that it gets. At a site, a live register is in the last that it had
    /// got by then. If it had none, it has only one.
    pub fn homes(&self) -> impl Iterator<Item = (u32, Home)> {
        self.homes.rows().map(|HomeRow { register, depth, low, high }| match depth {
            0 => (register, Home::Constant(u64::from(high) << u32::BITS | u64::from(low))),
            _ => (register, Home::Frame(depth.wrapping_mul(CELL_UNIT))),
        })
    }
}
