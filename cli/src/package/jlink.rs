//! Has the JDK's `jlink` make a smaller JDK.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{fs, io};

use walkdir::WalkDir;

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

/// How the paths start of the files that belong to a module other than `java.base`.
const OWNED: [(&str, &[&str]); 4] = [
    (
        "java.desktop",
        &[
            "lib/fonts",
            "lib/libawt",
            "lib/libfontmanager",
            "lib/libfreetype",
            "lib/libjavajpeg",
            "lib/libjawt",
            "lib/libjsound",
            "lib/liblcms",
            "lib/libmlib",
            "lib/libsplashscreen",
            "lib/psfont",
        ],
    ),
    ("jdk.compiler", &["lib/ct.sym"]),
    ("jdk.hotspot.agent", &["lib/libsaproc"]),
    ("jdk.jdwp.agent", &["lib/libjdwp"]),
];
/// An installed JDK may have these besides its own files.
const FOREIGN: [&str; 3] = ["conf/management/jmxremote.password", "lib/modules", "lib/src.zip"];

/// By its path in the smaller JDK, where each file of that is.
pub(super) type Files = BTreeMap<String, PathBuf>;

/// Links these modules and what they require into `folder`. All in its image is compressed, but for
/// the `plain` classes, which would otherwise be expanded at each start.
pub(super) fn link<'a>(
    jdk: &Path,
    modules: &BTreeSet<String>,
    plain: impl Iterator<Item = &'a str>,
    folder: &Path,
) -> io::Result<Files> {
    let scratch = folder.with_file_name("");
    let filter = format!("regex:/[^/]*/(?!{}\\.class).*", alternatives(plain));
    fs::write(scratch.join("filter"), filter)?;
    let jlink = |more: &[&str]| {
        let modules = Vec::from_iter(modules.iter().map(|it| &**it)).join(",");
        let mut jlink = tool(jdk, "jlink", &scratch);
        jlink.args(["--add-modules", &modules, "--compress=2:filter=@filter"]).args(more);
        run(jlink.arg("--output").arg(folder))
    };
    match jlink(&[]) {
        Ok(()) => files(folder, ""),
        // Some JDKs have nothing that jlink can start from.
        Err(_) if !jdk.join("jmods").exists() => {
            extract(jdk, &scratch)?;
            jlink(&["--module-path", "extracted", "--disable-plugin", "generate-jli-classes"])?;
            with_installed(files(folder, "")?, jdk, &fs::read_to_string(folder.join("release"))?)
        }
        Err(failure) => Err(failure),
    }
}

fn tool(jdk: &Path, name: &str, scratch: &Path) -> Command {
    let mut tool = Command::new(jdk.join("bin").join(name));
    super::impersonal(&mut tool).current_dir(scratch);
    tool.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]);
    tool
}

fn run(tool: &mut Command) -> io::Result<()> {
    let Output { status, stdout, stderr } = tool.output()?;
    let said = || String::from_utf8_lossy(&[stdout, stderr].concat()).trim().to_owned();
    if status.success() { Ok(()) } else { Err(io::Error::other(said())) }
}

/// Takes the modules out of the JDK's image, as they were before they were linked.
fn extract(jdk: &Path, scratch: &Path) -> io::Result<()> {
    const HASHES: &[u8] = b"ModuleHashes";
    run(tool(jdk, "jimage", scratch)
        .args(["extract", "--dir", "extracted"])
        .arg(jdk.join("lib/modules")))?;
    for module in scratch.join("extracted").read_dir()? {
        // It has hashes of other modules, which jlink cannot check for folders. So they lose their name.
        let descriptor = module?.path().join("module-info.class");
        let mut bytes = fs::read(&descriptor)?;
        if let Some(start) = bytes.windows(HASHES.len()).position(|text| text == HASHES) {
            bytes[start].make_ascii_lowercase();
            fs::write(descriptor, bytes)?;
        }
    }
    for (name, path) in files(&scratch.join("extracted/java.base"), "jdk/internal/module")? {
        if name.contains("/SystemModules$") {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

/// Adds the libraries, settings and notices of the modules that a `release` file lists.
fn with_installed(mut all: Files, jdk: &Path, release: &str) -> io::Result<Files> {
    let has = |module: &str| release.split(['"', ' ']).any(|word| word == module);
    let absent = OWNED.iter().filter(|row| !has(row.0)).flat_map(|row| row.1);
    let unwanted = Vec::from_iter(absent.chain(&FOREIGN));
    for folder in ["conf", "legal", "lib"] {
        let is_wanted = |(name, _): &(String, _)| match folder {
            "legal" => name.split('/').nth(1).is_some_and(has),
            _ => !unwanted.iter().any(|&start| name.starts_with(start)),
        };
        all.extend(files(jdk, folder)?.into_iter().filter(is_wanted));
    }
    Ok(all)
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

/// The files under a folder of `root` that a package has a use for.
fn files(root: &Path, folder: &str) -> io::Result<Files> {
    let mut files = Files::new();
    for entry in WalkDir::new(root.join(folder)) {
        let path = entry?.into_path();
        let name = path.strip_prefix(root).unwrap_or(&path).to_string_lossy().into_owned();
        if path.is_file() && !USELESS.iter().any(|start| name.starts_with(start)) {
            files.insert(name, path);
        }
    }
    Ok(files)
}
