//! Runs JVM and DEX programs on an installed JDK's class library: compiled code where there is
//! some, and an interpreter and a JIT for the rest. `docs/runtime.md` has the map.
//!
//! This crate is internal to oatmill and makes no promise of stability.

#![expect(unsafe_code, reason = "it shares memory and control with machine code")]
#![warn(clippy::print_stderr, clippy::print_stdout, reason = "they panic; see `console`")]

mod boot;
mod boot_image;
mod bytecode;
mod call;
mod classes;
mod code;
mod config;
mod console;
mod dalvik;
mod ending;
mod exception;
mod fatal;
mod flags;
mod heap;
mod interpreter;
mod invoke;
mod jdk;
mod jit;
mod jni;
mod limits;
mod management;
mod memory;
mod method_trace;
mod natives;
mod object;
mod platform;
mod reflect;
mod saved_profile;
mod stack;
mod stack_trace;
mod strings;
mod symbols;
mod threads;
mod value;

pub use boot::{StartError, run};
pub use config::{
    Android, CompiledCode, Config, JitOptions, Launch, Preamble, Store, Stream, TraceOptions,
};
pub use flags::{Flag, FlagError, Flags, Origin, parse_size};
pub use jdk::properties::{CLASS_PATH, MAIN_MODULE, MODULE_PATH};
pub use jdk::{RELEASES as SUPPORTED_RELEASES, unknown_to_hotspot};
pub use platform::is_nameable;

/// What nearly every module needs.
mod prelude {
    pub(crate) use oatmill_model::{ClassName, Kind, Mutf8, Storage};

    pub(crate) use crate::classes::{Class, Field, Loader, Method};
    pub(crate) use crate::exception::{Exception, Result, Thrown};
    pub(crate) use crate::memory::Address;
    pub(crate) use crate::object::{Global, Object};
    pub(crate) use crate::threads::Thread;
    pub(crate) use crate::value::Value;
}
