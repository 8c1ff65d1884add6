//! Results go to standard output; progress and messages go to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use oatmill_compiler::{Blame, Observer, Problem};

use crate::failure::Failure;

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub(crate) fn say(message: impl Display) {
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Prints the result of a job that is done, of which the reader may take as little as it likes.
pub(crate) fn print_result(result: impl Display) -> Result<(), Failure> {
    match print(&result.to_string()).map_err(Failure::of_stdout) {
        Err(Failure::ClosedPipe) => Ok(()),
        outcome => outcome,
    }
}

fn print(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// Shows a job as it runs. The bar is drawn only on a terminal, and goes when this is dropped.
pub(crate) struct Console {
    bar: ProgressBar,
    /// Whether bad input is left for the running program to meet, as it is with `java`.
    is_quiet: bool,
}

impl Console {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("{msg}{wide_bar} {human_pos}/{human_len} methods")
            .expect("the template is valid");
        let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, is_quiet: false }
    }

    /// For a job that a run waits for, which says why it does.
    pub(crate) fn before_run(reason: impl Display) -> Self {
        let Self { bar, .. } = Self::new();
        bar.set_message(format!("{reason} "));
        Self { bar, is_quiet: true }
    }
}

impl Observer for Console {
    fn progress(&mut self, done: u64, total: u64) {
        if self.bar.length() != Some(total) {
            self.bar.set_length(total);
        }
        self.bar.set_position(done);
    }

    fn problem(&mut self, problem: &Problem) {
        if self.is_quiet && problem.blame() != Blame::Compiler {
            return;
        }
        let level = if problem.blame() == Blame::Nobody { "warning" } else { "error" };
        self.bar.suspend(|| say(format_args!("{level}: {problem}")));
    }

    fn printed(&mut self, text: &str) -> io::Result<()> {
        self.bar.suspend(|| print(text))
    }
}
