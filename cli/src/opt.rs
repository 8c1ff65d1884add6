//! `oatmill opt`.

use std::path::PathBuf;

use oatmill_compiler::{Error, Pass, optimize_ir};

use crate::console::print_result;
use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Functions in text IR.
    #[arg(value_name = "FILE.mir")]
    file: PathBuf,
    /// The passes to run, in this order. Without any, the IR is only verified and printed.
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    passes: Vec<Pass>,
    /// Print where the time went, after the IR.
    #[arg(long)]
    timings: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let in_file = |cause: String| Failure::Job(format!("{:?}: {cause}", self.file));
        let text =
            std::fs::read_to_string(&self.file).map_err(|error| in_file(error.to_string()))?;
        let (result, report) = optimize_ir(&text, &self.passes).map_err(|error| match error {
            Error::Input(cause) => in_file(cause),
            error => error.into(),
        })?;
        print_result(if self.timings { format!("{result}\n{report}") } else { result })
    }
}
