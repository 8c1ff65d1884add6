//! The compiler under a stock `tracing` subscriber: prints each job, method and stage as it ends.
//!
//! ```text
//! cargo run -p oatmill-compiler --example trace_stages -- jrt:java.base 'java.lang.Math.abs'
//! ```

use std::env;
use std::error::Error;

use oatmill_compiler::{Job, Options, Pattern, Source};
use tracing::Level;
use tracing_subscriber::fmt::format::FmtSpan;

fn main() -> Result<(), Box<dyn Error>> {
    let [class_path, pattern] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("give a class path, and a pattern of methods".into());
    };
    // Jobs are at the level INFO, methods at DEBUG and stages at TRACE.
    tracing_subscriber::fmt().with_max_level(Level::TRACE).with_span_events(FmtSpan::CLOSE).init();

    let mut options = Options::default();
    options.only.push(Pattern::new(pattern));
    Job::new(options, None)?.run(&Source::split(class_path), &[], &[], &mut ())?;
    Ok(())
}
