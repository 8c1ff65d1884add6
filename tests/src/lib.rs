//! What oatmill's tests share. `docs/testing.md` describes them.

mod binary_profile;
pub mod openjdk;
mod programs;
pub mod random;
mod tools;
mod workloads;

pub use binary_profile::{BinaryProfile, InlineCache};
pub use programs::{Form, Programs};
pub use tools::{
    ANDROID_CLASSES, apps, compile_sources, dx_jar, fetched, jdk_home, output_of, scratch,
    shared_cache, with_time_limit,
};
pub use workloads::{Inputs, WORKLOADS, Workload, files_written};
