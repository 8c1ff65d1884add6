//! What oatmill's tests share. `docs/testing.md` describes them.

pub mod openjdk;
mod programs;
pub mod random;
mod tools;
mod workloads;

pub use programs::{Form, Programs};
pub use tools::{
    apps, compile_sources, dx_jar, fetched, jdk_home, output_of, scratch, shared_cache,
    with_time_limit,
};
pub use workloads::{Inputs, WORKLOADS, Workload, files_written};
