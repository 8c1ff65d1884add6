//! Compiles a class path of JVM or DEX bytecode to native code, and says where the time went.
//!
//! ```no_run
//! use oatmill_compiler::{Cpu, Isa, Job, Options, Output, Source, Target};
//!
//! let mut options = Options::default();
//! options.timings = true;
//! let target = Target::new(Isa::Aarch64, Cpu::Baseline)?;
//! let outputs = [Output { target, path: "app.oat".into() }];
//! let report = Job::new(options, None)?.run(&Source::split("app.jar"), &[], &outputs, &mut ())?;
//! print!("{report}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An invalid class or method, or a panic while one is compiled, is a [`Problem`] that costs only
//! that class or method. To keep such panics off the terminal, the first job wraps the program's
//! panic hook, which still gets every other panic.
//!
//! A `tracing` subscriber sees a span `job` at the level `INFO`, within it a span `method` for each
//! method at `DEBUG`, and spans with the stages' names at `TRACE`.
//!
//! What is documented here is stable.

#![forbid(unsafe_code)]

mod arenas;
#[doc(hidden)]
pub mod bisection;
mod error;
#[doc(hidden)]
pub mod explain;
mod fault;
#[doc(hidden)]
pub mod jit;
mod job;
mod options;
mod output;
mod own_frames;
mod pattern;
mod pending_output;
mod pipeline;
mod plan;
#[cfg(debug_assertions)]
mod planted;
#[doc(hidden)]
pub mod portable;
#[doc(hidden)]
pub mod profile;
mod reduce;
mod remark;
mod report;
mod request;
mod reuse;
mod runner;
mod schedule;
mod setup;
mod text;
mod tier;
mod timing;
mod verification;
mod window;
mod worker;

pub use error::Error;
pub use job::Job;
pub use oatmill_backends::{Cpu, Target};
pub use oatmill_classpath::Source;
pub use oatmill_model::Isa;
pub use oatmill_timings::{Outcome, Superlinear};
pub use options::{Filter, Options};
pub use output::{BUILD, Output, check_writable};
pub use pattern::Pattern;
pub use pipeline::Pass;
#[doc(inline)]
pub use profile::Profile;
#[doc(hidden)]
pub use reduce::reduce;
pub use remark::{Place, Remark};
pub use report::{Blame, MethodCounts, Observer, Problem, Report, printable};
pub use request::Request;
pub use setup::{Setup, SetupInput};
pub use text::{compile_ir, optimize_ir};
pub use timing::{Activity, GroupTiming, Interval, MethodTiming, StageTiming, WorkerTiming};
