//! oatmill under the name of `java`, or of another of the JDK's launchers.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use super::folder::{Home, own_path};
use super::tools::{self, Kind};
use crate::console::say;
use crate::failure::Failure;
use crate::run::{Declined, Dialect, Installation, stand_in};

pub(crate) struct Launcher {
    home: Home,
    name: OsString,
    kind: &'static Kind,
    /// Whether the running program is the home's copy, and not the installed oatmill.
    is_copy: bool,
}

impl Launcher {
    /// The one that this process was started as. A process that starts its own file again, for one
    /// of oatmill's commands, must give it `oatmill` as its zeroth argument.
    pub(crate) fn of_process() -> Option<Self> {
        let called = PathBuf::from(env::args_os().next()?);
        if called.ends_with("oatmill") {
            return None;
        }
        own_path().ok().and_then(|own| Self::at(&own, true)).or_else(|| Self::at(&called, false))
    }

    fn at(path: &Path, is_copy: bool) -> Option<Self> {
        let name = path.file_name()?;
        Some(Self {
            kind: tools::find(name)?,
            home: Home::around(path)?,
            name: name.into(),
            is_copy,
        })
    }

    pub(crate) fn run(self) -> Result<ExitCode, Failure> {
        let words = Vec::from_iter(env::args_os().skip(1));
        self.follow_upgrade(&words);
        match self.run_on_oatmill(&words) {
            Ok(status) => Ok(status),
            Err(declined) => Err(self.hand_over(&words, declined)),
        }
    }

    /// An outdated copy becomes the installed oatmill, which renews the home. If either step fails,
    /// the program still runs.
    fn follow_upgrade(&self, words: &[OsString]) {
        if !self.is_copy {
            _ = self.home.renew();
        } else if let Some(installed) = self.home.upgrade() {
            _ = Command::new(installed).arg0(self.within(self.home.path())).args(words).exec();
        }
    }

    fn run_on_oatmill(&self, words: &[OsString]) -> Result<ExitCode, Declined> {
        let (home, jdk) = (self.home.path(), Installation::find(Some(self.home.jdk()))?);
        match self.kind {
            Kind::Java if words.is_empty() => Err(Declined::Question),
            Kind::Java => stand_in(home, jdk, words.to_vec(), Dialect::Java),
            Kind::Tool(tool) => {
                let class_path = env::var_os("CLASSPATH");
                let words = tool.translate(words, home, jdk.release, class_path.as_deref())?;
                stand_in(home, jdk, words, Dialect::Tool)
            }
            Kind::ForHotSpot => Err(Failure::job("this tool works only with HotSpot").into()),
        }
    }

    /// Becomes the JDK's own launcher, and so returns only if that cannot be started.
    fn hand_over(&self, words: &[OsString], declined: Declined) -> Failure {
        let (jdk, real) = (self.home.jdk(), self.within(self.home.jdk()));
        if !jdk.exists() {
            let advice = "set JAVA_HOME to what `oatmill home` prints now";
            return Failure::Job(format!("the JDK at {jdk:?} is gone; {advice}"));
        }
        if let Declined::Unable(cause) = declined {
            let cause = cause.to_string();
            let cause = cause.lines().next().unwrap_or_default();
            say(format_args!("oatmill: handing over to {real:?}: {cause}"));
        }
        let cause = Command::new(&real).args(words).exec();
        Failure::Job(format!("cannot run {real:?}: {cause}"))
    }

    fn within(&self, home: &Path) -> PathBuf {
        home.join("bin").join(&self.name)
    }
}
