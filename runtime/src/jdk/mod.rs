//! All that depends on the JDK's version: the classes and members that the runtime knows by name.
//!
//! What differs between releases is a [`ByRelease`] table here. A native needs none: built-ins are
//! found by name and descriptor, so each release finds its own.

pub(crate) mod early;
pub(crate) mod heap;
mod hotspot;
pub(crate) mod invoke;
pub(crate) mod jni;
mod known;
pub(crate) mod lang;
pub(crate) mod launcher;
pub(crate) mod loading;
pub(crate) mod management;
pub(crate) mod platform_text;
pub(crate) mod properties;
pub(crate) mod reflect;
mod release;
pub(crate) mod stack_trace;
pub(crate) mod startup;
pub(crate) mod system_loader;
pub(crate) mod threads;

pub use hotspot::unknown_to_hotspot;
pub(crate) use known::{KnownClass, KnownField, KnownMethod};
pub use release::RELEASES;
pub(crate) use release::{ByRelease, CLASS_VERSION, release};
