//! `Unsafe`'s access to memory. None of it is a safepoint.
//!
//! A place is a base and an offset. With a null base the offset is an address. The Java caller
//! answers for the place being valid, as on any VM, but not for the length of a mapped file.

use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, fence};
use std::{mem, ptr, slice};

use oatmill_model::layout::STATIC_OFFSET;

use super::table::Unused;
use super::{Native, natives};
use crate::ground::limits;
use crate::library::prelude::*;
use crate::memory::Plain;
use crate::threads;

pub(super) const NATIVES: &[Native] = natives! {
    "jdk/internal/misc/Unsafe" {
        "getBoolean" => get_boolean,
        "putBoolean" => put::<i8>,
        "getBooleanVolatile" => get_boolean,
        "putBooleanVolatile" => put_volatile::<i8>,
        "getByte" => get::<i8>,
        "putByte" => put::<i8>,
        "getByteVolatile" => get_volatile::<i8>,
        "putByteVolatile" => put_volatile::<i8>,
        "getShort" => get::<i16>,
        "putShort" => put::<i16>,
        "getShortVolatile" => get_volatile::<i16>,
        "putShortVolatile" => put_volatile::<i16>,
        "getChar" => get::<u16>,
        "putChar" => put::<u16>,
        "getCharVolatile" => get_volatile::<u16>,
        "putCharVolatile" => put_volatile::<u16>,
        "getInt" => get::<i32>,
        "putInt" => put::<i32>,
        "getIntVolatile" => get_volatile::<i32>,
        "putIntVolatile" => put_volatile::<i32>,
        "getLong" => get::<i64>,
        "putLong" => put::<i64>,
        "getLongVolatile" => get_volatile::<i64>,
        "putLongVolatile" => put_volatile::<i64>,
        "getFloat" => get::<f32>,
        "putFloat" => put::<f32>,
        "getFloatVolatile" => get_volatile::<f32>,
        "putFloatVolatile" => put_volatile::<f32>,
        "getDouble" => get::<f64>,
        "putDouble" => put::<f64>,
        "getDoubleVolatile" => get_volatile::<f64>,
        "putDoubleVolatile" => put_volatile::<f64>,
        "getReference" => get_reference,
        "getUncompressedObject" => get_uncompressed,
        "putReference" => put_reference,
        "getReferenceVolatile" => get_reference,
        "putReferenceVolatile" => put_reference,
        "compareAndSetInt" => compare_and_set::<i32>,
        "compareAndSetLong" => compare_and_set::<i64>,
        "compareAndSetReference" => compare_and_set_reference,
        "compareAndExchangeInt" => exchange::<i32>,
        "compareAndExchangeLong" => exchange::<i64>,
        "compareAndExchangeReference" => exchange_reference,
        "loadFence" => load_fence,
        "storeFence" => store_fence,
        "fullFence" => full_fence,
        "allocateMemory0" => allocate,
        "reallocateMemory0" => reallocate,
        "freeMemory0" => free,
        "setMemory0" => fill,
        "copyMemory0" => copy,
        "copySwapMemory0" => copy_swapped,
    }
    "java/util/concurrent/atomic/AtomicLong" {
        "VMSupportsCS8" => |_: &Thread| Ok(true),
    }
};

/// The receiver, which means nothing.
pub(super) type This = Unused;

#[inline]
fn place<T>(base: CompressedRef, offset: i64) -> *mut T {
    let start = if offset & STATIC_OFFSET == 0 {
        base.address().bits().cast_signed()
    } else {
        -STATIC_OFFSET
    };
    ptr::with_exposed_provenance_mut(start.wrapping_add(offset) as usize)
}

fn handle(thread: &Thread, object: CompressedRef) -> Option<Object<'_>> {
    // SAFETY: the caller of `Unsafe` vouches that it has just loaded a reference.
    unsafe { thread.handle_at(object.0) }
}

/// The write barrier.
#[inline]
fn mark_card(base: CompressedRef, offset: i64) {
    WideAddress::from_bits(place::<u8>(base, offset).addr() as u64).mark_card();
}

/// Runs `work`, which touches places, and throws if one lies beyond the end of its file.
#[inline]
fn access<R>(thread: &Thread, work: impl FnOnce() -> R + Copy) -> Result<R> {
    threads::attempt(work).ok_or_else(|| threads::Failure::Fault.throw(thread))
}

/// Runs `$work` with `$atomic` as the atomic integer at a place that holds a `$ty`.
macro_rules! with_atomic {
    ($ty:ty, $place:expr, |$atomic:ident| $work:expr) => {
        with_atomic!($ty, $place, $atomic, $work, AtomicU8 AtomicU16 AtomicU32 AtomicU64)
    };
    ($ty:ty, $place:expr, $atomic:ident, $work:expr, $($width:ident)*) => {
        $(if size_of::<$ty>() == size_of::<$width>() {
            // SAFETY: the caller answers for the place, and for its alignment in an atomic access.
            let $atomic = unsafe { $width::from_ptr($place) };
            $work
        } else)* {
            unreachable!("no Java type has another size")
        }
    };
}

/// The same bits as another type of the same size.
#[inline]
fn cast<From: Plain, To: Plain>(value: From) -> To {
    assert_eq!(size_of::<From>(), size_of::<To>());
    // SAFETY: the sizes are equal, and any bits are a `To`.
    unsafe { mem::transmute_copy(&value) }
}

fn get<T: Plain>(thread: &Thread, _: This, base: CompressedRef, offset: i64) -> Result<T> {
    // SAFETY: the caller answers for the place.
    access(thread, || unsafe { place::<T>(base, offset).read_unaligned() })
}

fn put<T: Plain>(
    thread: &Thread,
    _: This,
    base: CompressedRef,
    offset: i64,
    value: T,
) -> Result<()> {
    // SAFETY: the caller answers for the place.
    access(thread, || unsafe { place::<T>(base, offset).write_unaligned(value) })
}

fn get_volatile<T: Plain>(thread: &Thread, _: This, base: CompressedRef, offset: i64) -> Result<T> {
    access(thread, || with_atomic!(T, place(base, offset), |atomic| cast(atomic.load(SeqCst))))
}

fn put_volatile<T: Plain>(
    thread: &Thread,
    _: This,
    base: CompressedRef,
    offset: i64,
    value: T,
) -> Result<()> {
    access(thread, || {
        with_atomic!(T, place(base, offset), |atomic| atomic.store(cast(value), SeqCst))
    })
}

fn exchange<T: Plain>(
    thread: &Thread,
    _: This,
    base: CompressedRef,
    offset: i64,
    old: T,
    new: T,
) -> Result<T> {
    access(thread, || {
        with_atomic!(T, place(base, offset), |atomic| {
            let (Ok(found) | Err(found)) =
                atomic.compare_exchange(cast(old), cast(new), SeqCst, SeqCst);
            cast(found)
        })
    })
}

fn compare_and_set<T: Plain + Eq>(
    thread: &Thread,
    this: This,
    base: CompressedRef,
    offset: i64,
    old: T,
    new: T,
) -> Result<bool> {
    Ok(exchange(thread, this, base, offset, old, new)? == old)
}

fn get_boolean(thread: &Thread, this: This, base: CompressedRef, offset: i64) -> Result<bool> {
    Ok(get_volatile::<u8>(thread, this, base, offset)? != 0)
}

fn get_reference(
    thread: &Thread,
    this: This,
    base: CompressedRef,
    offset: i64,
) -> Result<Option<Object<'_>>> {
    Ok(handle(thread, get_volatile(thread, this, base, offset)?))
}

/// Reads a reference that takes a whole word.
fn get_uncompressed(thread: &Thread, this: This, address: i64) -> Result<Option<Object<'_>>> {
    Ok(handle(
        thread,
        WideAddress::from_bits(get(thread, this, CompressedRef::NULL, address)?).compressed(),
    ))
}

fn put_reference(
    thread: &Thread,
    this: This,
    base: CompressedRef,
    offset: i64,
    value: CompressedRef,
) -> Result<()> {
    mark_card(base, offset);
    put_volatile(thread, this, base, offset, value)
}

fn exchange_reference(
    thread: &Thread,
    this: This,
    base: CompressedRef,
    offset: i64,
    old: CompressedRef,
    new: CompressedRef,
) -> Result<Option<Object<'_>>> {
    mark_card(base, offset);
    Ok(handle(thread, exchange(thread, this, base, offset, old, new)?))
}

fn compare_and_set_reference(
    thread: &Thread,
    this: This,
    base: CompressedRef,
    offset: i64,
    old: CompressedRef,
    new: CompressedRef,
) -> Result<bool> {
    mark_card(base, offset);
    compare_and_set(thread, this, base, offset, old, new)
}

fn load_fence(_: &Thread) -> Result<()> {
    fence(Acquire);
    Ok(())
}

fn store_fence(_: &Thread) -> Result<()> {
    fence(Release);
    Ok(())
}

fn full_fence(_: &Thread) -> Result<()> {
    fence(SeqCst);
    Ok(())
}

/// The JDK turns zero into an `OutOfMemoryError`.
fn allocate(thread: &Thread, this: This, size: i64) -> Result<i64> {
    reallocate(thread, this, 0, size)
}

fn reallocate(_: &Thread, _: This, address: i64, size: i64) -> Result<i64> {
    /// To ask whether a smaller block would take the last of the address space would cost too much.
    const LARGE: i64 = 64 << 10;
    if size >= LARGE && !limits::can_spare(size as usize) {
        return Ok(0);
    }
    // SAFETY: the caller answers for the address being zero or one that came from here.
    let block = unsafe { libc::realloc(place(CompressedRef::NULL, address), size as usize) };
    Ok(block.expose_provenance() as i64)
}

fn free(_: &Thread, _: This, address: i64) -> Result<()> {
    // SAFETY: the caller answers for the address being one that came from here.
    unsafe { libc::free(place(CompressedRef::NULL, address)) };
    Ok(())
}

fn fill(
    thread: &Thread,
    _: This,
    base: CompressedRef,
    offset: i64,
    size: i64,
    byte: i8,
) -> Result<()> {
    // SAFETY: the caller answers for the place.
    access(thread, || unsafe {
        place::<u8>(base, offset).write_bytes(byte.cast_unsigned(), size as usize)
    })
}

fn copy(
    thread: &Thread,
    _: This,
    source: CompressedRef,
    source_offset: i64,
    target: CompressedRef,
    target_offset: i64,
    size: i64,
) -> Result<()> {
    // SAFETY: the caller answers for both places, which may overlap.
    access(thread, || unsafe {
        place::<u8>(target, target_offset).copy_from(place(source, source_offset), size as usize)
    })
}

#[expect(clippy::too_many_arguments, reason = "the JDK declares them")]
fn copy_swapped(
    thread: &Thread,
    this: This,
    source: CompressedRef,
    source_offset: i64,
    target: CompressedRef,
    target_offset: i64,
    size: i64,
    element_size: i64,
) -> Result<()> {
    copy(thread, this, source, source_offset, target, target_offset, size)?;
    access(thread, || {
        // SAFETY: these are the bytes that have just been written.
        let bytes =
            unsafe { slice::from_raw_parts_mut(place::<u8>(target, target_offset), size as usize) };
        bytes.chunks_exact_mut(element_size as usize).for_each(<[u8]>::reverse);
    })
}
