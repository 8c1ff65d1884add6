//! Runs JVM and DEX programs on an installed JDK's class library: compiled code where there is
//! some, and an interpreter and a JIT for the rest.
//!
//! Its modules are *floors*, each of which uses only those below it. From the bottom they are
//! `ground`, `memory`, `threads`, `classes`, `execution`, `library` and `launch`. What a floor
//! needs from above is its one trait of `Upcalls`. `docs/runtime.md` has the map.
//!
//! This crate is internal to oatmill and makes no promise of stability.

#![expect(unsafe_code, reason = "it shares memory and control with machine code")]
#![warn(clippy::print_stderr, clippy::print_stdout, reason = "they panic; see `console`")]

mod classes;
mod execution;
mod ground;
mod launch;
mod library;
mod memory;
mod threads;

pub use classes::built_in::{ANDROID_LIBRARIES, AndroidLibrary, is_supplied, own_source};
pub use classes::jdk::RELEASES as SUPPORTED_RELEASES;
pub use ground::bundle::{Bundle, Part, Stored};
pub use ground::config::{
    Android, BOOT_APPEND, CLASS_PATH, ClassSource, CompiledCode, Config, JitOptions, Launch,
    MAIN_MODULE, MODULE_PATH, PATCHES, Preamble, Store, Stream, TraceOptions, UPGRADE_PATH,
    split_at_equals,
};
pub use ground::flags::{Flag, FlagError, Flags, Origin, parse_size};
pub use ground::limits::MAX_HEAP;
pub use ground::platform::is_nameable;
pub use launch::boot::{StartError, run};
pub use library::jdk::unknown_to_hotspot;
