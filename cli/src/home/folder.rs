//! What a home holds, and how it is kept up to date.
//!
//! All of it is symbolic links into the JDK, but for `bin`. Scripts find a JDK by resolving the path
//! of a launcher, so those are files: a copy of oatmill, and hard links to that. A home lies among
//! the user's data and not in the cache, as settings and daemons hold on to its path.

use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, io};

use oatmill_classpath::Jdk;
use rustix::process::geteuid;
use xxhash_rust::xxh3::xxh3_64;

use super::tools;
use crate::failure::Failure;
use crate::run::Installation;

/// The link to the program that the launchers are copies of.
const ORIGINAL: &str = ".oatmill";
/// Where a file is made before it is renamed. Only the holder of the lock uses it.
const PARTIAL: &str = ".partial";
const LOCK: &str = ".lock";
const BIN: &str = "bin";
/// It leads to the running program, even once another has taken its name.
const RUNNING: &str = "/proc/self/exe";

const OWNER_ONLY: u32 = 0o700;
const OTHERS_WRITE: u32 = 0o002;
/// In such a folder, only a file's owner can rename or remove it.
const STICKY: u32 = 0o1000;
const SUPERUSER: u32 = 0;

pub(super) struct Home {
    path: PathBuf,
    jdk: PathBuf,
}

impl Home {
    /// Makes or mends the home for this program and that JDK. Their paths decide its own.
    pub(super) fn make(jdk: &Installation) -> Result<Self, Failure> {
        const ADVICE: &str = "set XDG_DATA_HOME to a folder of your own";
        let data = dirs::data_local_dir();
        let data =
            data.ok_or_else(|| Failure::Job(format!("there is no data folder; {ADVICE}")))?;
        let original = own_path()
            .map_err(|cause| Failure::Job(format!("cannot find oatmill's own file: {cause}")))?;
        let make = || {
            let paths = [&original, &jdk.home].map(|path| path.as_os_str().as_bytes());
            let name = format!("jdk-{}-{:016x}", jdk.release, xxh3_64(&paths.join(&0)));
            let home = Self { path: private_root(&data)?.join(name), jdk: jdk.home.clone() };
            make_private(&home.path)?;
            home.update(&original).map(|()| home)
        };
        make().map_err(|cause| {
            Failure::Job(format!("cannot make a home in {data:?}: {cause}; {ADVICE}"))
        })
    }

    /// The home that has a launcher at this path.
    pub(super) fn around(launcher: &Path) -> Option<Self> {
        let path =
            launcher.parent().filter(|it| it.is_absolute() && it.ends_with(BIN))?.parent()?;
        Some(Self { jdk: path.join(Jdk::LINK).read_link().ok()?, path: path.to_owned() })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn jdk(&self) -> &Path {
        &self.jdk
    }

    /// The installed oatmill, if that is no longer what the running launcher is a copy of.
    pub(super) fn upgrade(&self) -> Option<PathBuf> {
        let link = self.path.join(ORIGINAL);
        let (original, running) = (link.metadata().ok()?, fs::metadata(RUNNING).ok()?);
        // Once oatmill is removed from a place such as /tmp, anyone can put a program there.
        let is_trusted = [running.uid(), SUPERUSER].contains(&original.uid());
        (is_trusted && !is_copy(&running, &original)).then(|| link.read_link().ok())?
    }

    /// Makes the launchers copies of the running program.
    pub(super) fn renew(&self) -> io::Result<()> {
        // Under sudo, it would leave files that the owner cannot run.
        check_owner(&self.path)?;
        self.update(&self.path.join(ORIGINAL).read_link()?)
    }

    /// Changes only what is wrong, and each file by a rename, so the home can be in use meanwhile.
    fn update(&self, original: &Path) -> io::Result<()> {
        // A home in a read-only layer of an image has no writers to wait for.
        let lock = File::create(self.path.join(LOCK));
        lock.iter().try_for_each(File::lock)?;
        let bin = self.path.join(BIN);
        make_private(&bin)?;
        self.link(&self.path.join(Jdk::LINK), &self.jdk)?;
        self.link(&self.path.join(ORIGINAL), original)?;
        for name in names_in(&self.jdk)?.iter().filter(|name| *name != BIN) {
            self.link(&self.path.join(name), &self.jdk.join(name))?;
        }

        let (java, running) = (bin.join(tools::JAVA), fs::metadata(RUNNING)?);
        if !java.symlink_metadata().is_ok_and(|java| is_copy(&java, &running)) {
            self.replace(&java, copy_running)?;
        }
        let (inode, programs) = (java.metadata()?.ino(), names_in(&self.jdk.join(BIN))?);
        for name in &programs {
            let path = bin.join(name);
            if tools::find(name).is_none() {
                self.link(&path, &self.jdk.join(BIN).join(name))?;
            } else if !path.symlink_metadata().is_ok_and(|file| file.ino() == inode) {
                self.replace(&path, |partial| fs::hard_link(&java, partial))?;
            }
        }

        // What the JDK has lost in an upgrade.
        for name in names_in(&bin)? {
            if name != tools::JAVA && !programs.contains(&name) {
                fs::remove_file(bin.join(name))?;
            }
        }
        for name in names_in(&self.path)? {
            let (link, target) = (self.path.join(&name), self.jdk.join(&name));
            if link.read_link().is_ok_and(|it| it == target) && target.symlink_metadata().is_err() {
                fs::remove_file(link)?;
            }
        }
        Ok(())
    }

    fn link(&self, path: &Path, target: &Path) -> io::Result<()> {
        if path.read_link().is_ok_and(|it| it == target) {
            return Ok(());
        }
        self.replace(path, |partial| symlink(target, partial))
    }

    fn replace(&self, path: &Path, make: impl Fn(&Path) -> io::Result<()>) -> io::Result<()> {
        let partial = self.path.join(PARTIAL);
        // One that a killed process left may be a hard link to a launcher.
        _ = fs::remove_file(&partial);
        let outcome = make(&partial).and_then(|()| fs::rename(&partial, path));
        outcome.inspect_err(|_| _ = fs::remove_file(&partial))
    }
}

/// The path by which the running program was started, with every link resolved.
pub(super) fn own_path() -> io::Result<PathBuf> {
    let path = env::current_exe()?;
    // The kernel adds this if the file has been replaced since.
    let replaced = path.as_os_str().as_bytes().strip_suffix(b" (deleted)");
    Ok(replaced.map_or_else(|| path.clone(), |path| OsStr::from_bytes(path).into()))
}

/// A copy gets the time of its original, of which some file systems keep only the seconds.
fn is_copy(copy: &Metadata, original: &Metadata) -> bool {
    (copy.size(), copy.mtime()) == (original.size(), original.mtime())
}

fn copy_running(path: &Path) -> io::Result<()> {
    let (mut original, mut copy) = (File::open(RUNNING)?, File::create_new(path)?);
    io::copy(&mut original, &mut copy)?;
    copy.set_permissions(Permissions::from_mode(OWNER_ONLY))?;
    copy.set_modified(original.metadata()?.modified()?)
}

/// A runtime that `jlink` made may have no `bin`.
fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    match folder.read_dir() {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.file_name())).collect(),
    }
}

/// The folder of all homes. What is in it gets executed, so no other user may have a hand in it.
fn private_root(data: &Path) -> io::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(data)?;
    let outer = data.metadata()?;
    if outer.uid() != SUPERUSER {
        check_owner(&data.canonicalize()?)?;
    }
    if outer.mode() & (OTHERS_WRITE | STICKY) == OTHERS_WRITE {
        return Err(io::Error::other("other users can write to it"));
    }
    let root = data.join("oatmill");
    make_private(&root)?;
    root.canonicalize()
}

fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(folder)?;
    check_owner(folder)?;
    match folder.metadata()?.mode() {
        mode if mode & OTHERS_WRITE != 0 => {
            Err(io::Error::other(format!("other users can write to {folder:?}")))
        }
        mode if mode & 0o777 == OWNER_ONLY => Ok(()),
        _ => fs::set_permissions(folder, Permissions::from_mode(OWNER_ONLY)),
    }
}

fn check_owner(path: &Path) -> io::Result<()> {
    match [path.symlink_metadata()?.uid(), path.metadata()?.uid()] == [geteuid().as_raw(); 2] {
        true => Ok(()),
        false => Err(io::Error::other(format!("{path:?} belongs to another user"))),
    }
}
