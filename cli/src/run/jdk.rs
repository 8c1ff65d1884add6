//! What the launcher must know of a JDK, which its `release` file says without a class being read.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use oatmill_classpath::Jdk;
use oatmill_runtime::SUPPORTED_RELEASES;

use crate::failure::Failure;

const ADVICE: &str = "name one with --jdk or JAVA_HOME, or put its java on PATH";

pub(crate) struct Installation {
    pub(crate) home: PathBuf,
    pub(super) full_version: String,
    pub(crate) release: u16,
    /// Whether it is Debian's build, or that of a system which follows Debian.
    is_debians: bool,
    modules: String,
}

fn refuse(cause: String) -> Failure {
    let [older @ .., newest] = SUPPORTED_RELEASES.map(|release| release.to_string());
    let older = older.join(", ");
    Failure::Job(format!("{cause}. Programs run on JDK {older} and {newest}: {ADVICE}"))
}

impl Installation {
    pub(crate) fn find(explicit: Option<&Path>) -> Result<Self, Failure> {
        let given = Jdk::locate(explicit).ok_or_else(|| refuse("no JDK was found".into()))?;
        let read = || Ok((given.canonicalize()?, fs::read_to_string(given.join("release"))?));
        let (home, release) = read().map_err(|cause: std::io::Error| {
            refuse(format!("{given:?} is not a JDK, as its release file cannot be read: {cause}"))
        })?;
        Self::described(home, &release)
    }

    /// The one at `home`, whose `release` file has this text.
    pub(super) fn described(home: PathBuf, release: &str) -> Result<Self, Failure> {
        let value = |name: &str| {
            let value = release.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
            value.unwrap_or_default().trim().trim_matches('"')
        };
        let version = value("JAVA_VERSION");
        let feature = version.split(['.', '-', '+']).next().and_then(|it| it.parse().ok());
        let Some(release) = feature.filter(|feature| SUPPORTED_RELEASES.contains(feature)) else {
            return Err(refuse(format!("the JDK at {home:?} has version {version:?}")));
        };
        let full_version = Some(value("JAVA_RUNTIME_VERSION")).filter(|it| !it.is_empty());
        let full_version = full_version.unwrap_or(version).to_owned();
        let is_debians = ["Debian", "Ubuntu"].iter().any(|system| full_version.contains(system));
        Ok(Self { home, full_version, release, is_debians, modules: value("MODULES").to_owned() })
    }

    /// Where `System.loadLibrary` looks by default.
    pub(super) fn library_path(&self) -> OsString {
        let host = format!("{}-linux-gnu", env::consts::ARCH);
        let folders = match self.is_debians {
            true => &format!("/usr/lib/{host}/jni:/lib/{host}:/usr/lib/{host}:/usr/lib/jni"),
            false => "/usr/lib64:/lib64",
        };
        let folders = format!("/usr/java/packages/lib:{folders}:/lib:/usr/lib").into();
        Vec::from_iter(env::var_os("LD_LIBRARY_PATH").into_iter().chain([folders]))
            .join(":".as_ref())
    }

    /// The main class that runs a source file, and the properties that tell the boot of it.
    pub(super) fn source_launcher(&self) -> (&str, &[(&str, &str)]) {
        match self.release {
            ..25 => ("jdk.compiler/com.sun.tools.javac.launcher.Main", &[]),
            25.. => (
                "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher",
                &[("sun.java.launcher.mode", "source")],
            ),
        }
    }

    pub(crate) fn modules(&self) -> impl Iterator<Item = &str> {
        self.modules.split_whitespace()
    }
}
