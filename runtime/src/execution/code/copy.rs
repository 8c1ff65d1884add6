//! The part of `System.arraycopy` that needs no safepoint, which compiled code calls directly.

use crate::execution::prelude::*;
use crate::memory::heap;
use crate::memory::object::element_offset;

/// Copies from an index of one array to one of another, unless an element must be checked or
/// something thrown.
#[inline]
pub(super) fn copy_plainly(
    source: (Address, u32),
    target: (Address, u32),
    count: u32,
) -> Option<()> {
    let ((source, from), (target, to)) = (source, target);
    if source.is_null() || target.is_null() {
        return None;
    }
    let class = target.class();
    let storage = class.element()?;
    // A negative number is above every length.
    let fits = |array: Address, at| u64::from(at) + u64::from(count) <= array.length().into();
    let is_alike = source.class_record() == class.record() || source.class().is_subtype_of(class);
    if !(is_alike && fits(source, from) && fits(target, to)) {
        return None;
    }
    let at = |array: Address, index| array.plus(element_offset(storage, index));
    copy(storage, at(source, from), at(target, to), count);
    Some(())
}

#[inline]
pub(crate) fn copy(storage: Storage, source: Address, target: Address, count: u32) {
    target.copy_from(source, count * storage.size());
    if storage == Storage::Ref {
        heap::mark_cards(target, count * storage.size());
    }
}
