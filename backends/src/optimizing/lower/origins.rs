//! Remembers which instruction each call and fault stands for, through Cranelift's source locations.

use cranelift_codegen::ir::{SourceLoc, TrapCode};
use oatmill_ir::{Arena, ArenaVec, Inst, Position};
use oatmill_oat::SiteKind;

use crate::trap_codes::{NULL_CODES, ZERO_DIVISOR, is_null_check};

/// What a site in the machine code stands for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origin {
    pub(crate) position: Position,
    /// The instruction whose roots are live there. A `throw` has none.
    pub(crate) inst: Option<Inst>,
}

/// The origins, indexed by source location.
pub(crate) struct Origins<'a>(ArenaVec<'a, Origin>);

impl<'a> Origins<'a> {
    pub(super) fn new(arena: &'a Arena) -> Self {
        Self(ArenaVec::new_in(arena))
    }

    pub(super) fn add(&mut self, origin: Origin) -> SourceLoc {
        self.0.push(origin);
        self.last()
    }

    pub(super) fn last(&self) -> SourceLoc {
        SourceLoc::new(self.0.len() as u32 - 1)
    }

    /// The code under which the null check at `location` must fault.
    pub(super) fn null_code(location: SourceLoc) -> TrapCode {
        TrapCode::unwrap_user((location.bits() % u32::from(NULL_CODES)) as u8 + 1)
    }

    pub(crate) fn of_call(&self, location: SourceLoc) -> Origin {
        self.0[location.bits() as usize]
    }

    /// `None` for a trap that cannot happen, such as that of a division whose divisor was checked.
    pub(crate) fn of_trap(
        &self,
        code: TrapCode,
        location: impl Fn() -> SourceLoc,
    ) -> Option<(SiteKind, Origin)> {
        if code == ZERO_DIVISOR {
            return Some((SiteKind::ZeroFault, self.of_call(location())));
        }
        if !is_null_check(code) {
            return None;
        }
        // Cranelift may fold a load into the instruction that uses it, and then reports that one's
        // location. The load's own is the nearest before it that has the trap's code.
        let mut candidates = (0..=location().bits()).rev().map(SourceLoc::new);
        let location = candidates.find(|&candidate| Self::null_code(candidate) == code);
        Some((SiteKind::NullFault, self.of_call(location.expect("a null check has this code"))))
    }
}
