//! Writes the files that the user has named.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use oatmill_compiler::Error;
use oatmill_oat::replace_file;

/// Has `write` make the file, in a folder that is made if need be. What was there stays whole until
/// the new file is.
pub(crate) fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let path = with_folder(path.into())?;
    let written = replace_file(&path, |file| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out)?;
        out.flush()
    });
    written.map_err(|cause| Error::Output { path, cause })
}

/// Makes the folder in which `path` is to lie.
pub(crate) fn with_folder(path: PathBuf) -> Result<PathBuf, Error> {
    match path.parent().map_or(Ok(()), fs::create_dir_all) {
        Ok(()) => Ok(path),
        Err(cause) => Err(Error::Output { path, cause }),
    }
}
