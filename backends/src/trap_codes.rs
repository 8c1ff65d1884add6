//! What Cranelift's trap codes stand for.
//!
//! It reports the offset of each instruction that has one. So a code also serves to mark one
//! that the peephole pass is to complete, which spares Cranelift the instructions that it would take.

use cranelift_codegen::ir::TrapCode;

/// Codes from 1 up to this mark null checks, in rotation.
pub(crate) const NULL_CODES: u8 = 16;
pub(crate) const ZERO_DIVISOR: TrapCode = TrapCode::unwrap_user(NULL_CODES + 1);
pub(crate) const UNREACHABLE: TrapCode = TrapCode::unwrap_user(NULL_CODES + 2);

pub(crate) fn is_null_check(code: TrapCode) -> bool {
    code.as_raw().get() <= NULL_CODES
}

/// What an instruction leaves to the peephole pass, on x86-64.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pseudo {
    /// Its base is a reference, and is to be scaled. That goes for every null check too.
    InObject,
    /// It is a trap, in whose place comes a [late](crate::late) launchpad.
    Launchpad,
    /// The same for a bounds check, whose comparison has the helper's arguments.
    OutOfBounds,
}

impl Pseudo {
    pub(crate) const fn code(self) -> TrapCode {
        TrapCode::unwrap_user(NULL_CODES + 3 + self as u8)
    }

    pub(crate) fn of(code: TrapCode) -> Option<Self> {
        let own = [Self::InObject, Self::Launchpad, Self::OutOfBounds]
            .into_iter()
            .find(|it| it.code() == code);
        own.or(is_null_check(code).then_some(Self::InObject))
    }
}
