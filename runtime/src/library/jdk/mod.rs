//! The classes and members that the library knows by name, which depend on the JDK's version.
//!
//! What differs between releases is a `ByRelease` table here. A native needs none: built-ins are
//! found by name and descriptor, so each release finds its own.

pub(crate) mod agents;
pub(crate) mod foreign;
pub(crate) mod heap;
mod hotspot;
pub(crate) mod invoke;
pub(crate) mod jni;
pub(crate) mod management;
pub(crate) mod platform_text;
pub(crate) mod properties;
pub(crate) mod reflect;
pub(crate) mod stack_trace;
pub(crate) mod system_loader;
pub(crate) mod threads;
pub(crate) mod zip;

pub use hotspot::unknown_to_hotspot;
