//! What is in the cache gets executed, so no other user may have had a hand in it.

use std::fs::{self, DirBuilder, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

use super::{index, upkeep};

const OWNER: u32 = 0o700;
const GROUP_AND_OTHERS: u32 = 0o077;
const GROUP_WRITES: u32 = 0o020;
const OTHERS_WRITE: u32 = 0o002;
/// In such a folder, only a file's owner can rename or remove it.
const STICKY: u32 = 0o1000;
const SUPERUSER: u32 = 0;

/// Makes `folder`, which lies directly in `root`, the user's alone, or says why it cannot be.
pub(super) fn secure(root: &Path, folder: &Path) -> io::Result<()> {
    let user = User(fs::metadata("/proc/self")?);
    let create = |path| DirBuilder::new().recursive(true).mode(OWNER).create(path);
    create(root)?;
    // Whoever can rename the folder can put another in its place once it has been checked.
    let outer = root.metadata()?;
    if !user.owns(&outer) && outer.uid() != SUPERUSER {
        return Err(io::Error::other(format!("{root:?} belongs to another user")));
    }
    if user.shares(&outer) && outer.mode() & STICKY == 0 {
        return Err(io::Error::other(format!("other users can write to {root:?}")));
    }

    create(folder)?;
    let inner = folder.metadata()?;
    if !user.owns(&inner) || !user.owns(&folder.symlink_metadata()?) {
        return Err(io::Error::other("it belongs to another user"));
    }
    let close = || fs::set_permissions(folder, Permissions::from_mode(inner.mode() & OWNER));
    if user.shares(&inner) {
        // Once it is closed it is trusted, and until then more can arrive.
        remove_suspects(folder, &user)?;
        close()?;
        remove_suspects(folder, &user)?;
    } else if inner.mode() & GROUP_AND_OTHERS != 0 {
        // On a read-only file system it stays readable, which makes no code wrong.
        let _ = close();
    }
    Ok(())
}

/// Removes what another user can have written, and the indexes, which a rename would turn into
/// witnesses for other entries.
fn remove_suspects(folder: &Path, user: &User) -> io::Result<()> {
    for file in folder.read_dir()? {
        let (path, metadata) = file.and_then(|file| Ok((file.path(), file.metadata()?)))?;
        let is_safe = metadata.is_file() && user.owns(&metadata) && !user.shares(&metadata);
        if upkeep::is_ours(&path) && (!is_safe || upkeep::has_ending(&path, index::ENDING)) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

/// The owner and group of this process.
struct User(Metadata);

impl User {
    fn owns(&self, file: &Metadata) -> bool {
        file.uid() == self.0.uid()
    }

    /// Whether others can write to it. Many systems give each user a group of the same number, and
    /// let that group write to all new files.
    fn shares(&self, file: &Metadata) -> bool {
        let is_own_group = file.gid() == self.0.gid() && self.0.gid() == self.0.uid();
        file.mode() & if is_own_group { OTHERS_WRITE } else { OTHERS_WRITE | GROUP_WRITES } != 0
    }
}
