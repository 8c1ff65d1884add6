//! Which loops are worth aligning.
//!
//! A short loop may take a quarter longer if it lies across one cache line more than it must. Where
//! it lies would depend on the size of all code before it.

use super::decoded::Decoded;

/// While each of its jumps still has four bytes of distance.
const MAX_BYTES: usize = 160;

/// `code` reaches from the target of a backward jump to the end of that jump.
pub(super) fn is_tight(mut code: &[u8]) -> bool {
    if code.len() > MAX_BYTES {
        return false;
    }
    while !code.is_empty() {
        let next = Decoded::at(code);
        if next.goes_afar() {
            return false;
        }
        code = &code[next.bytes.len()..];
    }
    true
}
