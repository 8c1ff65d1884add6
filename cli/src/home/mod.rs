//! `oatmill home`: a folder in the shape of a JDK, whose launchers are oatmill.

mod folder;
mod launcher;
mod tools;

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use folder::Home;
pub(crate) use launcher::Launcher;

use crate::console::say;
use crate::failure::Failure;
use crate::run::Installation;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The JDK to stand in for [default: JAVA_HOME, else that of the java on PATH]
    #[arg(long, value_name = "DIR")]
    jdk: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let home = Home::make(&Installation::find(self.jdk.as_deref())?)?;
        let path = home.path().as_os_str().as_bytes();
        if path.contains(&b':') {
            say("warning: the folder's path has a colon, so it cannot be on PATH");
        }
        // A path need not be text.
        io::stdout().write_all(&[path, b"\n"].concat()).map_err(Failure::of_stdout)
    }
}
