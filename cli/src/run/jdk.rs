//! What the launcher must know of a JDK, which its `release` file says without a class being read.

use std::fs;
use std::path::{Path, PathBuf};

use oatmill_classpath::Jdk;
use oatmill_runtime::SUPPORTED_RELEASES;

use crate::failure::Failure;

const ADVICE: &str = "name one with --jdk or JAVA_HOME, or put its java on PATH";

pub(super) struct Installation {
    pub(super) home: PathBuf,
    modules: String,
}

impl Installation {
    pub(super) fn find(explicit: Option<&Path>) -> Result<Self, Failure> {
        let refuse = |cause: String| {
            let [older @ .., newest] = SUPPORTED_RELEASES.map(|release| release.to_string());
            let older = older.join(", ");
            Failure::Job(format!("{cause}. Programs run on JDK {older} and {newest}: {ADVICE}"))
        };
        let given = Jdk::locate(explicit).ok_or_else(|| refuse("no JDK was found".into()))?;
        let read = || Ok((given.canonicalize()?, fs::read_to_string(given.join("release"))?));
        let (home, release) = read().map_err(|cause: std::io::Error| {
            refuse(format!("{given:?} is not a JDK, as its release file cannot be read: {cause}"))
        })?;
        let value = |name: &str| {
            let value = release.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
            value.unwrap_or_default().trim().trim_matches('"')
        };
        let version = value("JAVA_VERSION");
        let feature = version.split(['.', '-', '+']).next().and_then(|it| it.parse().ok());
        if !feature.is_some_and(|feature| SUPPORTED_RELEASES.contains(&feature)) {
            return Err(refuse(format!("the JDK at {home:?} has version {version:?}")));
        }
        Ok(Self { home, modules: value("MODULES").to_owned() })
    }

    pub(super) fn modules(&self) -> impl Iterator<Item = &str> {
        self.modules.split_whitespace()
    }
}
