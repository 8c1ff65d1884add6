//! Results go to standard output; progress and messages go to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use oatmill_compiler::{Blame, Observer, Problem, Remark};

use crate::failure::Failure;
use crate::flags::RemarkFormat;

/// So many bytes of remarks wait for one write.
const MAX_PENDING: usize = 1 << 16;

static HELD: Mutex<Option<Vec<String>>> = Mutex::new(None);

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub(crate) fn say(message: impl Display) {
    match (message.to_string(), &mut *held()) {
        (line, Some(lines)) => lines.push(line),
        (line, None) => _ = io::stderr().write_all((line + "\n").as_bytes()),
    }
}

fn held() -> MutexGuard<'static, Option<Vec<String>>> {
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While it lives, what is said is kept back. Unless that is released, it is dropped with this.
pub(crate) struct HeldMessages(());

impl HeldMessages {
    pub(crate) fn hold() -> Self {
        *held() = Some(Vec::new());
        Self(())
    }

    pub(crate) fn release(self) {
        let lines = held().take();
        lines.into_iter().flatten().for_each(say);
    }
}

impl Drop for HeldMessages {
    fn drop(&mut self) {
        *held() = None;
    }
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
    remark_format: RemarkFormat,
    /// Whether the output is to be text IR, in which a remark is a comment.
    is_ir: bool,
    pending: String,
    pub(crate) remarks: u64,
}

impl Console {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("{msg}{wide_bar} {human_pos}/{human_len} methods")
            .expect("the template is valid");
        let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
        let remark_format = RemarkFormat::Text;
        Self {
            bar,
            is_quiet: false,
            remark_format,
            is_ir: false,
            pending: String::new(),
            remarks: 0,
        }
    }

    /// For a job that may have remarks, and must then end with [`Self::flush`].
    pub(crate) fn with_remarks(remark_format: RemarkFormat) -> Self {
        Self { remark_format, ..Self::new() }
    }

    /// Likewise, for one that prints IR. Remarks in JSON take its place.
    pub(crate) fn of_ir(remark_format: RemarkFormat) -> Self {
        Self { bar: ProgressBar::hidden(), is_ir: true, ..Self::with_remarks(remark_format) }
    }

    /// For a compile that says only what is wrong.
    pub(crate) fn without_bar(self) -> Self {
        self.bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
        self
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        let text = std::mem::take(&mut self.pending);
        if text.is_empty() { Ok(()) } else { self.bar.suspend(|| print(&text)) }
    }

    /// For a job that a run waits for, which says why it does.
    pub(crate) fn before_run(reason: impl Display) -> Self {
        let console = Self::new();
        console.bar.set_message(format!("{reason} "));
        Self { is_quiet: true, ..console }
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
        if !self.is_ir || self.remark_format == RemarkFormat::Text {
            self.pending += text;
        }
        self.flush()
    }

    fn remark(&mut self, remark: &Remark) -> io::Result<()> {
        self.remarks += 1;
        self.pending += &match self.remark_format {
            RemarkFormat::Json => serde_json::to_string(remark)? + "\n",
            RemarkFormat::Text => format!("{}{remark}\n", if self.is_ir { "; " } else { "" }),
        };
        if self.pending.len() > MAX_PENDING { self.flush() } else { Ok(()) }
    }
}
