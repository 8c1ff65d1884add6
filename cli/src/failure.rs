//! How a command ends badly.

use std::fmt::{self, Display};
use std::io;
use std::process::ExitCode;

use oatmill_compiler::Error;

use crate::console;

pub(crate) enum Failure {
    /// The command line is wrong.
    Usage(String),
    /// The job could not be done.
    Job(String),
    /// A gate could not come to a verdict.
    Unjudged(String),
    /// Whoever read standard output left before the job was done, and needs no telling.
    ClosedPipe,
}

impl Failure {
    pub(crate) fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }

    pub(crate) fn job(message: impl Display) -> Self {
        Self::Job(message.to_string())
    }

    /// Says where the fault in the usage is.
    pub(crate) fn within(self, place: impl Display) -> Self {
        match self {
            Self::Usage(message) => Self::Usage(format!("in {place}: {message}")),
            other => other,
        }
    }

    pub(crate) fn of_stdout(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Job(format!("cannot write to standard output: {error}")),
        }
    }

    pub(crate) fn report(self) -> ExitCode {
        if let Self::Usage(message) | Self::Job(message) | Self::Unjudged(message) = &self {
            console::say(format_args!("error: {message}"));
        }
        ExitCode::from(match self {
            Self::Job(_) | Self::ClosedPipe => 1,
            Self::Usage(_) => 2,
            Self::Unjudged(_) => 3,
        })
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(message) | Self::Job(message) | Self::Unjudged(message) => {
                f.write_str(message)
            }
            Self::ClosedPipe => f.write_str("standard output is closed"),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Options(message) => Self::Usage(message),
            Error::Observer(error) => Self::of_stdout(error),
            error => Self::job(error),
        }
    }
}
