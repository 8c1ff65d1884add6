//! All that depends on the JDK's version: the classes and members that the runtime knows by name.

pub(crate) mod early;
pub(crate) mod heap;
pub(crate) mod invoke;
pub(crate) mod jni;
mod known;
pub(crate) mod lang;
pub(crate) mod loading;
pub(crate) mod management;
pub(crate) mod reflect;
pub(crate) mod startup;
pub(crate) mod system_loader;
pub(crate) mod threads;
pub(crate) mod trace;

pub(crate) use known::{KnownClass, KnownField, KnownMethod};
