//! How the runtime names the JDK's classes and members, and the names that loading and linking
//! rely on. The library has the rest.

pub(crate) mod continuations;
pub(crate) mod crypto;
mod known;
pub(crate) mod lang;
pub(crate) mod loading;
mod release;

pub(crate) use known::{KnownClass, KnownField, KnownMethod};
pub use release::RELEASES;
pub(crate) use release::{ByRelease, CLASS_VERSION, release};
