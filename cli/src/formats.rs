//! Files whose names say what form they are to have.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use oatmill_compiler::Error;
use oatmill_oat::replace_file;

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

    /// What was there stays whole until the new file is.
    pub(crate) fn replace(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let written = replace_file(&self.path, |file| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            write(&mut out)?;
            out.flush()
        });
        written.map_err(|cause| Error::Output { path: self.path.clone(), cause })
    }
}
