//! Takes a call through an adapter, such as those of method handles, straight on to its callee.
//!
//! An adapter has no frame, and at most adds or drops a last argument. So while all arguments are in
//! registers, a jump serves in place of a call out to Rust and another call in.

use super::machine::{self, FLOAT_ARGS, INTEGER_ARGS};
use crate::classes::Body;
use crate::execution::prelude::*;

fn count_integers(adapter: Method) -> usize {
    adapter.arg_kinds().iter().filter(|kind| !kind.is_floating()).count()
}

/// Has later calls of an adapter try that way first, if its arguments allow it.
pub(super) fn choose_entry(adapter: Method) {
    let integers = count_integers(adapter);
    if integers <= INTEGER_ARGS && adapter.arg_kinds().len() - integers <= FLOAT_ARGS {
        adapter.direct_calls_to(machine::forwarding_stub());
    }
}

/// Answers with the callee's record, or with null to leave the call to the bridge.
///
/// # Safety
///
/// The registers are those of a call of this adapter.
pub(super) unsafe extern "C" fn forward(
    adapter: RecordAddress,
    registers: &mut [u64; INTEGER_ARGS],
) -> RecordAddress {
    let adapter = Method::of_record(adapter);
    let Body::Adapter(body) = adapter.body() else { unreachable!("only adapters come here") };
    // SAFETY: the caller vouches for it.
    unsafe { body.forward(registers, count_integers(adapter)) }.unwrap_or(RecordAddress::NULL)
}
