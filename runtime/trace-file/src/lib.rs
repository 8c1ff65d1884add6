//! Method traces in ART's `.trace` format, which `docs/tracing.md` describes.
//!
//! A [`Writer`] makes one. [`Trace::parse`] reads one, and [`Trace::calls`] pairs its records up.
//!
//! This crate is internal to oatmill and makes no promise of stability.

#![forbid(unsafe_code)]

mod calls;
mod read;
mod record;
mod text;
mod write;

pub use calls::{Call, Total};
pub use read::{ReadError, Thread, Trace};
pub use record::{Action, Clock, Measure, Moment, Record};
pub use text::{MethodName, Summary};
pub use write::{MAX_THREAD_ID, Writer};

/// The start of the binary header.
const MAGIC: &[u8] = b"SLOW";
/// The bits of that header's version which say that the file is a stream.
const STREAMED: u16 = 0xf0;

/// In a stream, one of these follows a thread id of zero.
mod opcode {
    pub(crate) const METHOD: u8 = 1;
    pub(crate) const THREAD: u8 = 2;
    pub(crate) const SUMMARY: u8 = 3;
}
