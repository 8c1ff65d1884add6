//! `Inflater` and `CRC32`. Every class in a JAR goes through them, and zlib-rs takes half the time
//! of the JDK's zlib. `Deflater` stays the JDK's, so that its output is `java`'s to the byte.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::{dangling_mut, null_mut, with_exposed_provenance_mut};

use libz_rs_sys::{self as zlib, z_stream};

use super::table::Param;
use super::{Native, natives};
use crate::library::jdk::zip::{DATA_FORMAT, INPUT_CONSUMED, OUTPUT_CONSUMED};
use crate::library::prelude::*;
use crate::memory::element_offset;

const WINDOW_BITS: c_int = 15;
/// Marks a stream that has no checksum, for which zlib-rs says 1 and zlib 0.
const RAW: *mut c_void = dangling_mut();

pub(super) const NATIVES: &[Native] = natives! {
    "java/util/zip/Inflater" {
        "initIDs" => |_: &Thread| Ok(()),
        "init" => open,
        "setDictionary" => |thread: &Thread, stream: Stream, array: Object, start: i32, size: i32| {
            stream.set_dictionary(thread, Bytes::of_array(array, start, size))
        },
        "setDictionaryBuffer" => |thread: &Thread, stream: Stream, address: i64, size: i32| {
            stream.set_dictionary(thread, Bytes::at(address, size))
        },
        "inflateBytesBytes" => |thread: &Thread, this: Object, stream: Stream,
            input: Object, start: i32, size: i32, output: Object, place: i32, room: i32| {
            let input = Bytes::of_array(input, start, size);
            stream.inflate(thread, this, input, Bytes::of_array(output, place, room))
        },
        "inflateBytesBuffer" => |thread: &Thread, this: Object, stream: Stream,
            input: Object, start: i32, size: i32, output: i64, room: i32| {
            stream.inflate(thread, this, Bytes::of_array(input, start, size), Bytes::at(output, room))
        },
        "inflateBufferBytes" => |thread: &Thread, this: Object, stream: Stream,
            input: i64, size: i32, output: Object, place: i32, room: i32| {
            stream.inflate(thread, this, Bytes::at(input, size), Bytes::of_array(output, place, room))
        },
        "inflateBufferBuffer" => |thread: &Thread, this: Object, stream: Stream,
            input: i64, size: i32, output: i64, room: i32| {
            stream.inflate(thread, this, Bytes::at(input, size), Bytes::at(output, room))
        },
        "getAdler" => |_: &Thread, stream: Stream| {
            Ok(if stream.0.opaque == RAW { 0 } else { stream.0.adler as i32 })
        },
        "reset" => |_: &Thread, stream: Stream| {
            // SAFETY: it is open.
            unsafe { zlib::inflateReset(stream.0) };
            Ok(())
        },
        "end" => |_: &Thread, stream: Stream| {
            // SAFETY: it is from `open`, and `Inflater` ends it once.
            unsafe { zlib::inflateEnd(&raw mut *Box::from_raw(stream.0)) };
            Ok(())
        },
    }
    "java/util/zip/CRC32" {
        "updateBytes0" => |_: &Thread, sum: i32, array: Object, start: i32, size: i32| {
            Ok(Bytes::of_array(array, start, size).crc32(sum))
        },
        "updateByteBuffer0" => |_: &Thread, sum: i32, address: i64, start: i32, size: i32| {
            Ok(Bytes::at(address + i64::from(start), size).crc32(sum))
        },
    }
};

/// Memory whose bounds the Java code has checked. That of an array is good until the next safepoint.
#[derive(Clone, Copy)]
struct Bytes {
    start: *mut u8,
    size: u32,
}

impl Bytes {
    fn at(address: i64, size: i32) -> Self {
        // An empty buffer may have no address, and zlib refuses null.
        Self { start: with_exposed_provenance_mut(address.max(1) as usize), size: size as u32 }
    }

    fn of_array(array: Object, start: i32, size: i32) -> Self {
        Self::at(
            array
                .address()
                .advance(element_offset(Storage::Byte, start as u32))
                .bits()
                .cast_signed(),
            size,
        )
    }

    fn crc32(self, sum: i32) -> i32 {
        // SAFETY: see the type.
        unsafe { zlib::crc32(sum.cast_unsigned().into(), self.start, self.size) as i32 }
    }
}

/// What `open` has made. `Inflater` holds its lock while a native has it.
struct Stream<'t>(&'t mut z_stream);

impl<'t> Param<'t> for Stream<'t> {
    unsafe fn from_word(_: &'t Thread, word: u64) -> Result<Self> {
        // SAFETY: see the type.
        Ok(Self(unsafe { &mut *with_exposed_provenance_mut(word as usize) }))
    }
}

fn open(thread: &Thread, is_raw: bool) -> Result<i64> {
    let (mut stream, size) = (Box::<z_stream>::default(), size_of::<z_stream>() as c_int);
    let bits = if is_raw { -WINDOW_BITS } else { WINDOW_BITS };
    let mark = if is_raw { RAW } else { null_mut() };
    // SAFETY: it is a blank stream.
    match unsafe { zlib::inflateInit2_(&raw mut *stream, bits, zlib::zlibVersion(), size) } {
        zlib::Z_OK => {
            stream.opaque = mark;
            Ok(Box::into_raw(stream).expose_provenance() as i64)
        }
        _ => Err(Exception::OUT_OF_MEMORY.throw_bare(thread)),
    }
}

impl Stream<'_> {
    fn set_dictionary(self, thread: &Thread, dictionary: Bytes) -> Result<()> {
        // SAFETY: see both types.
        match unsafe { zlib::inflateSetDictionary(self.0, dictionary.start, dictionary.size) } {
            zlib::Z_OK => Ok(()),
            _ => Err(self.throw(thread, Exception::ILLEGAL_ARGUMENT)),
        }
    }

    /// Answers with 31 bits each for how much it has read and written, one for the end of the
    /// stream, and one for the lack of a dictionary.
    fn inflate(self, thread: &Thread, this: Object, input: Bytes, output: Bytes) -> Result<i64> {
        (self.0.next_in, self.0.avail_in) = (input.start, input.size);
        (self.0.next_out, self.0.avail_out) = (output.start, output.size);
        // SAFETY: see both types.
        let status = unsafe { zlib::inflate(self.0, zlib::Z_SYNC_FLUSH) };
        let (read, written) = (input.size - self.0.avail_in, output.size - self.0.avail_out);
        let counts = i64::from(read) | i64::from(written) << 31;
        match status {
            zlib::Z_OK | zlib::Z_BUF_ERROR => Ok(counts),
            zlib::Z_STREAM_END => Ok(counts | 1 << 62),
            zlib::Z_NEED_DICT => Ok(counts | 1 << 63),
            zlib::Z_DATA_ERROR => {
                INPUT_CONSUMED.set(this, read as i32);
                OUTPUT_CONSUMED.set(this, written as i32);
                Err(self.throw(thread, DATA_FORMAT))
            }
            _ => Err(self.throw(thread, Exception::INTERNAL)),
        }
    }

    fn throw(&self, thread: &Thread, exception: Exception) -> Thrown {
        if self.0.msg.is_null() {
            return exception.throw_bare(thread);
        }
        // SAFETY: zlib's messages are constants.
        exception.throw(thread, unsafe { CStr::from_ptr(self.0.msg) }.to_string_lossy())
    }
}
