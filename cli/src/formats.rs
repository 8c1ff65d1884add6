//! Files whose names say what form they are to have.

use std::path::{Path, PathBuf};

/// A file that is yet to be written, in one of the forms `F`.
#[derive(Clone)]
pub(crate) struct OutputFile<F> {
    path: PathBuf,
    pub(crate) format: F,
}

impl<F: Copy> OutputFile<F> {
    /// The first of the endings that fits counts.
    pub(crate) fn by_ending(path: PathBuf, formats: &[(&str, F)]) -> Result<Self, String> {
        let name = path.as_os_str().as_encoded_bytes();
        match formats.iter().find(|(ending, _)| name.ends_with(ending.as_bytes())) {
            Some(&(_, format)) => Ok(Self { path, format }),
            None => {
                let endings = Vec::from_iter(formats.iter().map(|it| it.0));
                Err(format!("the name must end in {}", endings.join(" or ")))
            }
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}
