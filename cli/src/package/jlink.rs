//! Has the JDK's `jlink` make a smaller JDK.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

use crate::failure::Failure;

/// How the paths start of what only HotSpot, its launchers or a C compiler have a use for.
const USELESS: [&str; 10] = [
    "bin/",
    "include/",
    "lib/classlist",
    "lib/client/",
    "lib/jexec",
    "lib/jvm.cfg",
    "lib/libjsig",
    "lib/libjsvml",
    "lib/server/",
    "man/",
];

/// Links these modules and what they require into `folder`. All in its image is compressed, but for
/// the `plain` classes, which would otherwise be expanded at each start.
pub(super) fn link<'a>(
    jdk: &Path,
    modules: &BTreeSet<String>,
    plain: impl Iterator<Item = &'a str>,
    folder: &Path,
) -> Result<(), Failure> {
    let fail = |cause: &dyn std::fmt::Display| {
        Failure::Job(format!("cannot run the JDK's jlink: {cause}"))
    };
    let filter = folder.with_extension("filter");
    let names = alternatives(plain);
    fs::write(&filter, format!("regex:/[^/]*/(?!{names}\\.class).*")).map_err(|it| fail(&it))?;

    let mut jlink = Command::new(jdk.join("bin/jlink"));
    jlink.args([
        "-J-XX:TieredStopAtLevel=1",
        "-J-XX:+UseSerialGC",
        "--no-header-files",
        "--no-man-pages",
    ]);
    jlink.arg("--add-modules").arg(Vec::from_iter(modules.iter().map(|it| &**it)).join(","));
    jlink.arg(format!("--compress=2:filter=@{}", filter.file_name().unwrap_or_default().display()));
    jlink.arg("--output").arg(folder).current_dir(folder.with_file_name(""));
    let output = super::impersonal(&mut jlink).output().map_err(|it| fail(&it))?;
    match output.status.success() {
        true => Ok(()),
        false => {
            Err(fail(&String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim()))
        }
    }
}

/// A regular expression for some classes. Grouping them by package keeps it quick to match.
fn alternatives<'a>(classes: impl Iterator<Item = &'a str>) -> String {
    fn split(name: &str) -> (&str, &str) {
        name.rsplit_once('/').unwrap_or_default()
    }
    let mut names = Vec::from_iter(classes.map(split));
    names.sort_unstable();
    let group = |classes: &[(&str, &str)]| {
        let simple = Vec::from_iter(classes.iter().map(|it| it.1.replace('$', "\\$")));
        format!("{}/(?:{})", classes[0].0, simple.join("|"))
    };
    format!("(?:{})", Vec::from_iter(names.chunk_by(|a, b| a.0 == b.0).map(group)).join("|"))
}

/// The files of a linked JDK that a package is to have, by their paths in it.
pub(super) fn files(folder: &Path) -> Result<Vec<(String, PathBuf)>, Failure> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let path = entry.map_err(Failure::job)?.into_path();
        let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into_owned();
        if path.is_file() && !USELESS.iter().any(|start| name.starts_with(start)) {
            files.push((name, path));
        }
    }
    Ok(files)
}
