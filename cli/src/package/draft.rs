//! Writes a package beside its place, runs it for its boot images, and then moves it there.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

use super::layout::{BOOT_IMAGES, Contents, Writer};
use crate::failure::Failure;

/// A package has a boot image for the encoding of each. In any other it boots afresh.
const LOCALES: [&str; 2] = ["C", "C.UTF-8"];

/// The path that a file gets in the package, and the one that it has.
pub(super) type Entry = (String, PathBuf);

pub(super) struct Draft {
    /// Where the package goes, without links.
    pub(super) output: PathBuf,
    /// The temporary folder may not allow executing, and a rename needs the same file system.
    scratch: TempDir,
}

impl Draft {
    pub(super) fn beside(output: &Path) -> Result<Self, Failure> {
        let make = || {
            let folder = std::path::absolute(output)?.with_file_name("").canonicalize()?;
            let in_folder = || folder.join(output.file_name().unwrap_or_default());
            let output = output.canonicalize().unwrap_or_else(|_| in_folder());
            if output.metadata().is_ok_and(|it| !it.is_file()) {
                return Err(io::Error::other("it is no regular file"));
            }
            let scratch = TempDir::with_prefix_in(".oatmill-", output.with_file_name(""))?;
            Ok(Self { output, scratch })
        };
        make().map_err(cannot_write(output))
    }

    /// A folder for the files that go into it.
    pub(super) fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    fn path(&self) -> PathBuf {
        self.scratch().join("draft")
    }

    /// Puts it in the place of any earlier file, and returns its size.
    pub(super) fn finish(self, files: &[Entry], contents: Contents) -> Result<u64, Failure> {
        let writer = self.write(files, &contents).map_err(cannot_write(&self.output))?;
        let images = self.boot()?;
        self.complete(writer, &images, &Contents { is_draft: false, ..contents })
            .map_err(cannot_write(&self.output))
    }

    fn write(&self, files: &[Entry], contents: &Contents) -> io::Result<Writer> {
        let out = File::options().write(true).create_new(true).mode(0o777).open(self.path())?;
        let mut writer = Writer::new(&out)?;
        for (name, path) in files {
            let unreadable = |cause| io::Error::other(format!("{path:?}: {cause}"));
            writer.add(&out, name.clone(), &fs::read(path).map_err(unreadable)?)?;
        }
        writer.finish(&out, contents).map(|()| writer)
    }

    /// Runs it up to `main`, which shows that it can, and returns the folder of its boot images.
    fn boot(&self) -> Result<PathBuf, Failure> {
        let folder = self.scratch().join(BOOT_IMAGES);
        for locale in LOCALES {
            let mut draft = Command::new(self.path());
            draft
                .arg(&folder)
                .env_clear()
                .env("LC_ALL", locale)
                .current_dir("/")
                .stdin(Stdio::null());
            let output = fs::create_dir_all(&folder).and_then(|()| draft.output());
            let Output { status, stdout, stderr } =
                output.map_err(|cause| Failure::Job(format!("cannot run the package: {cause}")))?;
            if !status.success() {
                let said = [stdout, stderr].concat();
                let said = String::from_utf8_lossy(&said);
                return Err(Failure::Job(format!("the program does not start: {}", said.trim())));
            }
        }
        Ok(folder)
    }

    fn complete(&self, mut writer: Writer, images: &Path, contents: &Contents) -> io::Result<u64> {
        let out = File::options().write(true).open(self.path())?;
        let names = images.read_dir()?.map(|entry| Ok(entry?.file_name()));
        for name in names.collect::<io::Result<BTreeSet<_>>>()? {
            let bytes = fs::read(images.join(&name))?;
            writer.add(&out, format!("{BOOT_IMAGES}/{}", name.display()), &bytes)?;
        }
        writer.finish(&out, contents)?;
        fs::rename(self.path(), &self.output)?;
        out.metadata().map(|file| file.len())
    }
}

pub(super) fn cannot_write(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |cause| Failure::Job(format!("cannot write {path:?}: {cause}"))
}
