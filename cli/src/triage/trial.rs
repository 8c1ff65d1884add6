//! One run of the user's command.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::failure::Failure;

const FIRST_TIMEOUT: Duration = Duration::from_secs(600);
/// Later runs get this, and ten times as long as the first took.
const GRACE: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub(super) struct Args {
    /// A run counts as failing only if it prints this text
    #[arg(long, value_name = "TEXT")]
    matching: Option<String>,
    /// End a run that takes longer, which then counts as a hang [default: 600 for the first, then
    /// 30 and ten times what that took]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    /// The command that fails
    #[arg(last = true, required = true, value_name = "COMMAND")]
    pub(super) command: Vec<OsString>,
}

/// How a run ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Success,
    /// It failed without the text that was to match.
    Unmatched,
    Status(ExitStatus),
    Hang,
}

pub(super) struct Trials<'a> {
    args: &'a Args,
    timeout: Option<Duration>,
    is_interrupted: Arc<AtomicBool>,
    pub(super) count: usize,
}

impl<'a> Trials<'a> {
    pub(super) fn new(args: &'a Args) -> Result<Self, Failure> {
        // Each run has a process group of its own, which the terminal's signals do not reach.
        let is_interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, is_interrupted.clone()).map_err(Failure::job)?;
        }
        let timeout = args.timeout.map(|seconds| Duration::from_secs(seconds.into()));
        Ok(Self { args, timeout, is_interrupted, count: 0 })
    }

    pub(super) fn run(&mut self, command: &mut Command) -> Result<Ending, Failure> {
        let (start, program) = (Instant::now(), command.get_program().to_owned());
        let ending = self.wait_for(command, start + self.timeout.unwrap_or(FIRST_TIMEOUT));
        self.timeout.get_or_insert(GRACE + 10 * start.elapsed());
        self.count += 1;
        if self.is_interrupted.load(Ordering::Relaxed) {
            return Err(Failure::job("interrupted"));
        }
        ending.map_err(|cause| Failure::Job(format!("cannot run {program:?}: {cause}")))
    }

    fn wait_for(&self, command: &mut Command, deadline: Instant) -> io::Result<Ending> {
        let mut output = self.args.matching.as_ref().map(|_| tempfile::tempfile()).transpose()?;
        let sink =
            || output.as_ref().map_or(Ok(Stdio::null()), |it| it.try_clone().map(Stdio::from));
        command.stdin(Stdio::null()).stdout(sink()?).stderr(sink()?).process_group(0);
        let mut child = command.spawn()?;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if Instant::now() > deadline || self.is_interrupted.load(Ordering::Relaxed) {
                kill_process_group(Pid::from_child(&child), Signal::KILL)?;
                child.wait()?;
                return Ok(Ending::Hang);
            }
            std::thread::sleep(Duration::from_millis(2));
        };
        if status.success() {
            return Ok(Ending::Success);
        }
        let Some((output, text)) = output.as_mut().zip(self.args.matching.as_ref()) else {
            return Ok(Ending::Status(status));
        };
        let mut printed = Vec::new();
        output.rewind()?;
        output.read_to_end(&mut printed)?;
        let matches = String::from_utf8_lossy(&printed).contains(text);
        Ok(if matches { Ending::Status(status) } else { Ending::Unmatched })
    }
}

impl Ending {
    pub(super) fn is_failure(self) -> bool {
        matches!(self, Self::Status(_) | Self::Hang)
    }
}

/// What the command does, such as `hangs`.
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Success => f.write_str("succeeds"),
            Self::Unmatched => f.write_str("fails without printing the text of --matching"),
            Self::Status(status) => write!(f, "fails with {status}"),
            Self::Hang => f.write_str("hangs"),
        }
    }
}
