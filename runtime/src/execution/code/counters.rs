//! What happens when the counter of baseline code comes round.

use oatmill_model::Convention;
use oatmill_model::layout::COUNT_STEP;

use super::deoptimize;
use super::frames::Stop;
use super::machine::Registers;
use super::serve::Exit;
use super::slots::{SlotAddress, VALUE};
use super::unit::{FoundSite, Unit};
use crate::execution::jit;
use crate::execution::prelude::*;
use crate::ground::config::config;

/// The interpreter has found the JIT's baseline code warm already, so that moves up sooner.
const JIT_THRESHOLD: u32 = 8192;

/// What a counter of stored code starts with, if a threshold was asked for.
pub(super) fn first_count() -> Option<u32> {
    let threshold = u32::from(config().jit?.threshold?).max(1);
    threshold.checked_mul(COUNT_STEP).map(u32::wrapping_neg)
}

/// What one of the JIT's code starts with.
pub(super) fn first_jit_count() -> u32 {
    first_count().unwrap_or(0).max((JIT_THRESHOLD * COUNT_STEP).wrapping_neg())
}

/// Serves `Helper::HotEntry`. Stored code has no profile, so its method goes to the interpreter first.
#[cold]
pub(super) fn move_method_up(stop: Stop) {
    let site = FoundSite::of(stop);
    let method = site.java_frames()[0].method;
    if jit::is_requested(method) || matches!(site.unit(), Unit::Jit(_)) {
        jit::request(method);
    } else if config().jit.is_some() {
        site.withdraw_stored_entry();
    }
}

/// Ends `Helper::HotLoop`, unless that was only a suspend check. The frame goes to the interpreter,
/// as it may never return.
pub(super) fn move_frame_up(
    thread: &Thread,
    registers: &mut Registers,
    stop: Stop,
) -> Option<Exit> {
    // SAFETY: it is the helper's argument.
    let counter =
        unsafe { SlotAddress::new(Address(registers.integer(Convention::Preserving, 0) as u32)) };
    (counter.get(VALUE) == 0 && config().jit.is_some()).then(|| {
        move_method_up(stop);
        deoptimize::after_call(thread, registers, stop)
    })
}
