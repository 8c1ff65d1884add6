//! Why a whole job ends without its output.

use std::io;
use std::path::PathBuf;

/// What stops a job. A bad class or method does not: that is a [`Problem`](crate::Problem).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options ask for what cannot be.
    #[error("{0}")]
    Options(String),
    /// An input cannot be read, or text IR is invalid.
    #[error("{0}")]
    Input(String),
    /// An output cannot be written.
    #[error("cannot write {path:?}: {cause}")]
    Output {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The code does not fit in one file.
    #[error("cannot link: {0}")]
    Link(String),
    /// A fault of ours that no one method of a class path accounts for.
    #[error("{0}")]
    Fault(String),
    /// The worker threads cannot be started.
    #[error("cannot start the workers: {0}")]
    Threads(String),
    /// The [`Observer`](crate::Observer) gave this error.
    #[error(transparent)]
    Observer(io::Error),
}

impl Error {
    pub(crate) fn options(cause: impl ToString) -> Self {
        Self::Options(cause.to_string())
    }

    pub(crate) fn input(cause: impl ToString) -> Self {
        Self::Input(cause.to_string())
    }
}
