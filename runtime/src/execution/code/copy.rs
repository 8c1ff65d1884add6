//! The part of `System.arraycopy` that needs no safepoint, which compiled code calls directly.

use crate::execution::prelude::*;
use crate::memory::element_offset;
use crate::memory::heap;

/// An array, and the index of an element.
type Start<'a> = (RawRef<'a>, u32);

/// Copies from an index of one array to one of another, unless an element must be checked or
/// something thrown.
#[inline]
pub(super) fn copy_plainly(source: Start<'_>, target: Start<'_>, count: u32) -> Option<()> {
    let class = target.0.class();
    let storage = class.element()?;
    let is_alike =
        source.0.class_record() == class.record() || source.0.class().is_subtype_of(class);
    // SAFETY: the target can hold whatever the source can.
    is_alike.then(|| unsafe { copy(storage, source, target, count) })?
}

/// Copies elements with the write barrier, unless some are out of bounds.
///
/// # Safety
///
/// Both are arrays of that storage, and the target can hold the elements.
#[inline]
pub(crate) unsafe fn copy(
    storage: Storage,
    source: Start<'_>,
    target: Start<'_>,
    count: u32,
) -> Option<()> {
    let first = |(array, index): Start<'_>| {
        // A negative number is above every length.
        let fits = u64::from(index) + u64::from(count) <= array.length().into();
        fits.then(|| array.address().plus(element_offset(storage, index)))
    };
    let (source, target) = (first(source)?, first(target)?);
    // SAFETY: both ranges are in bounds.
    unsafe { target.copy_from(source, count * storage.size()) };
    if storage == Storage::Ref {
        heap::mark_cards(target, count * storage.size());
    }
    Some(())
}
