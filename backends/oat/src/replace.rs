//! Replaces a file all at once.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Has `write` make the file at `path`. Whatever was there stays whole until the new file is, and
/// a process that has it mapped keeps it.
pub fn replace_file(path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    // A rename would replace a device, a pipe or a link, where the user means what is behind it.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return write(&File::create(path)?);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let temporary = tempfile::Builder::new()
        .prefix(".oatmill-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(path.parent().unwrap_or(&path))?;
    write(temporary.as_file())?;
    temporary.persist(path)?;
    Ok(())
}
