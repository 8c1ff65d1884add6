//! What oatmill's tests share. `docs/testing.md` describes them.

mod tools;

pub use tools::{compile_sources, jdk_home, output_of, scratch};
