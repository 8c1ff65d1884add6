//! The part of `System.arraycopy` that needs no safepoint, which compiled code calls directly.

use std::mem::offset_of;

use oatmill_model::layout::{ArrayHeader, ClassRecord};

use crate::execution::prelude::*;
use crate::memory::{Plain, heap};

/// An array, and the index of an element.
type Start<'a> = (RawRef<'a>, u32);

/// Copies from an index of one array to one of another, unless an element must be checked or
/// something thrown.
#[inline]
pub(super) fn copy_plainly(source: Start<'_>, target: Start<'_>, count: u32) -> Option<()> {
    let is_alike =
        source.0.class_record() == target.0.class_record() || is_storable(source, target.0, count);
    // SAFETY: the target can hold those elements.
    is_alike.then(|| unsafe { copy(source, target, count) })?
}

#[inline(never)]
fn is_storable((source, first): Start<'_>, target: RawRef<'_>, count: u32) -> bool {
    let (from, to) = (source.class(), target.class());
    let Some(bound) =
        to.component().filter(|_| [from, to].map(Class::element) == [Some(Storage::Ref); 2])
    else {
        return false;
    };
    let fits =
        |index| source.element(index).reference().is_none_or(|it| it.class().is_subtype_of(bound));
    from.is_subtype_of(to)
        || first
            .checked_add(count)
            .is_some_and(|end| end <= source.length() && (first..end).all(fits))
}

/// Copies elements with the write barrier, unless some are out of bounds or the target is no array.
///
/// # Safety
///
/// If the target is an array, it can hold those elements of the source.
#[inline]
pub(crate) unsafe fn copy(source: Start<'_>, target: Start<'_>, count: u32) -> Option<()> {
    let fields = [offset_of!(ClassRecord, component), offset_of!(ClassRecord, component_offset)];
    // SAFETY: a class's record has the words.
    let [component, size] =
        fields.map(|it| unsafe { target.0.class_record().address().read::<u32>(it as u32) });
    let size =
        Some(if component == 0 { size } else { Storage::Ref.size() }).filter(|&it| it != 0)?;
    let first = |(array, index): Start<'_>| {
        // A negative number is above every length.
        let fits = u64::from(index) + u64::from(count) <= array.length().into();
        let data = (size_of::<ArrayHeader>() as u32 + size - 1) & size.wrapping_neg();
        fits.then(|| array.address().plus(data).advance(u64::from(index) * u64::from(size)))
    };
    let (source, target) = (first(source)?, first(target)?);
    // SAFETY: both ranges are in bounds.
    unsafe { move_bytes(source, target, u64::from(count) * u64::from(size)) };
    if component != 0 {
        heap::mark_cards(target, u64::from(count) * u64::from(size));
    }
    Some(())
}

/// Most copies are so short that a call of `memmove` would be most of their time.
///
/// # Safety
///
/// Both ranges may be accessed. They may overlap.
#[inline]
unsafe fn move_bytes(source: WideAddress, target: WideAddress, size: u64) {
    /// The first and the last `T`, which together are all.
    #[inline]
    unsafe fn move_ends<T: Plain>(source: WideAddress, target: WideAddress, size: u64) {
        let last = size - size_of::<T>() as u64;
        // SAFETY: both lie in each range.
        unsafe {
            let ends = [0, last].map(|at| (at, source.advance(at).pointer::<T>().read_unaligned()));
            ends.into_iter()
                .for_each(|(at, it)| target.advance(at).pointer::<T>().write_unaligned(it));
        }
    }
    // SAFETY: the caller vouches for the ranges.
    unsafe {
        match size {
            17.. => target.copy_from(source, size),
            8.. => move_ends::<u64>(source, target, size),
            4.. => move_ends::<u32>(source, target, size),
            2.. => move_ends::<u16>(source, target, size),
            1 => move_ends::<u8>(source, target, size),
            0 => {}
        }
    }
}
