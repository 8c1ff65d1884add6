//! Why a file cannot be read.

use std::io;
use std::path::PathBuf;

use crate::FORMAT_VERSION;

/// A file and what is wrong with it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.to_string_lossy().escape_debug())]
pub struct ReadError {
    /// The path that was opened.
    pub path: PathBuf,
    /// The cause.
    pub problem: Problem,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// The system would not open or map it.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is some other kind of file.
    #[error("not an .oat file written by oatmill")]
    Foreign,
    /// It ends before its headers say.
    #[error("the file is truncated")]
    Truncated,
    /// It is in a format that this build does not know.
    #[error("the file has format version {0}, and this oatmill reads version {FORMAT_VERSION}")]
    Version(u32),
    /// It lacks this section.
    #[error("the file has no {0} section; an .oat file must not be stripped")]
    MissingSection(&'static str),
    /// This part of it makes no sense.
    #[error("the file is damaged: bad {0}")]
    Damaged(&'static str),
}
