//! The files that a job writes.

use std::path::{Path, PathBuf};
use std::{fs, io};

use oatmill_classpath::{ClassPath, Element, Role};
use oatmill_oat::{CodeOptions, Header, Input, Linked, Linker};
use oatmill_timings::Stage;

use crate::fault::blame;
use crate::job::Context;
use crate::{Error, Problem, Target};

pub(crate) static LINK: Stage = Stage::new("Link");
pub(crate) static WRITE: Stage = Stage::new("Write");

/// The version, and a hash of the sources that shape compiled code.
pub const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("OATMILL_SOURCE_HASH"));

/// An `.oat` file to make.
pub struct Output {
    /// What its code runs on.
    pub target: Target,
    /// Where it goes. What is there stays whole until the new file is.
    pub path: PathBuf,
}

/// Finds out, before the long work, whether a file could be put at `path`. It changes nothing.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    let check = || match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        // A device or a pipe is written in place, and would notice being opened.
        Ok(metadata) if !metadata.is_file() => Ok(()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        Err(_) if path.as_os_str().as_encoded_bytes().ends_with(b"/") => {
            Err(io::ErrorKind::IsADirectory.into())
        }
        _ => {
            let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
            // The library's own message would name its temporary file.
            let probe = tempfile::tempfile_in(path.parent().unwrap_or(&path));
            probe.map(drop).map_err(|error| error.kind().into())
        }
    };
    check().map_err(|cause| Error::Output { path: path.into(), cause })
}

/// How a header records one element of the class path. Its folder is left out, so that a build gives
/// the same bytes wherever it runs.
pub(crate) fn describe(element: &Element) -> Input {
    let role = match element.role {
        Role::Input => oatmill_oat::Role::Input,
        Role::Jdk | Role::Library => oatmill_oat::Role::Library,
    };
    let name = element.path.file_name();
    Input { role, path: name.map_or(element.path.clone(), PathBuf::from), hash: element.hash() }
}

impl Output {
    pub(crate) fn check(&self, class_path: &ClassPath) -> Result<(), Error> {
        let is_read = |path| class_path.elements().iter().any(|element| element.path == path);
        if self.path.canonicalize().is_ok_and(is_read) {
            return Err(self.error(io::Error::other("it is on the class path")));
        }
        check_writable(&self.path)
    }

    pub(crate) fn link(
        &self,
        context: &Context,
        inputs: &[Input],
        linker: Linker,
    ) -> Result<Linked, Error> {
        let header = Header {
            compiler_build: BUILD.to_owned(),
            cpu_features: self.target.features(),
            options: CodeOptions {
                summary: context.options.summary(),
                has_profile: context.options.profile.is_some(),
                is_portable: false,
            },
            inputs: inputs.to_vec(),
        };
        let isa = self.target.isa();
        blame(LINK.name(), || linker.finish(&header, context))
            .map_err(|failure| Error::Fault(Problem::new(isa, failure).to_string()))?
            .map_err(|error| Error::Link(error.to_string()))
    }

    pub(crate) fn write(&self, linked: Linked) -> Result<(), Error> {
        WRITE.add_work(linked.code_size() as u64);
        let written = linked.write(&self.path);
        drop(linked);
        written.map_err(|cause| self.error(cause))
    }

    fn error(&self, cause: io::Error) -> Error {
        Error::Output { path: self.path.clone(), cause }
    }
}
