//! From nothing to `main`, and on to the end of the process.

use crate::Config;

/// Why the runtime could not start.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(String);

/// Runs a program, and returns its exit status unless it ends the process itself.
pub fn run(config: Config) -> Result<u8, StartError> {
    unimplemented!()
}
