//! The main section of a JAR's manifest.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;
use percent_encoding::percent_decode;

use super::{map, zip};
use crate::reader::{Result, ensure};

/// The most bytes in a main section. One that lists ten thousand JARs has about a million.
const MAX_SIZE: usize = 4 << 20;

/// The main attributes, each as one unfolded `Name: value` line.
#[derive(Debug, Default)]
pub struct Manifest(Vec<Vec<u8>>);

impl Manifest {
    pub(crate) const PATH: &[u8] = b"META-INF/MANIFEST.MF";

    /// Works on bytes, since a line may be folded in the middle of a character.
    pub(crate) fn parse(text: &[u8]) -> Result<Self> {
        let mut rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii_start();
        let mut attributes: Vec<Vec<u8>> = Vec::new();
        loop {
            let end = rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len());
            let (line, after) = rest.split_at(end);
            ensure!(
                line.is_empty() || text.len() - after.len() <= MAX_SIZE,
                "the manifest's main section is over the limit of {} MiB",
                MAX_SIZE >> 20
            );
            match (line, attributes.last_mut()) {
                ([], _) => return Ok(Self(attributes)),
                ([b' ', more @ ..], Some(last)) => last.extend(more),
                _ => attributes.push(line.into()),
            }
            rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default();
        }
    }

    /// That of a JAR, unless it cannot be read.
    pub fn of_jar(jar: &Path) -> Option<Self> {
        Self::of_archive(map(jar).ok()?)
    }

    /// The same, given the JAR's bytes.
    pub fn of_archive(jar: Bytes) -> Option<Self> {
        let is_manifest = |name: &[u8]| name.eq_ignore_ascii_case(Self::PATH);
        Self::parse(&zip::read_first(jar, is_manifest)?).ok()
    }

    /// An attribute's value, which is empty if it has none.
    pub fn get(&self, name: &str) -> &[u8] {
        let value = self.0.iter().rev().find_map(|line| {
            let (key, rest) = line.split_at_checked(name.len())?;
            rest.strip_prefix(b":").filter(|_| key.eq_ignore_ascii_case(name.as_bytes()))
        });
        value.unwrap_or_default().trim_ascii()
    }

    /// Whether an attribute says `true`.
    pub fn is_true(&self, name: &str) -> bool {
        self.get(name).eq_ignore_ascii_case(b"true")
    }

    pub(crate) fn is_multi_release(&self) -> bool {
        self.is_true("Multi-Release")
    }

    /// The files that an agent's `Boot-Class-Path` names, given the absolute path of its JAR.
    pub fn boot_class_path(&self, jar: &Path) -> Vec<PathBuf> {
        self.references_in("Boot-Class-Path", jar).into_iter().map(|it| it.path).collect()
    }

    /// The local files that `Class-Path` names, given the absolute path of the JAR.
    pub(crate) fn references(&self, jar: &Path) -> Vec<Reference> {
        self.references_in("Class-Path", jar)
    }

    fn references_in(&self, attribute: &str, jar: &Path) -> Vec<Reference> {
        let urls = self.get(attribute).split(u8::is_ascii_whitespace);
        let paths = urls.filter(|url| !url.is_empty()).filter_map(local_path);
        paths.map(|url| Reference::new(url, jar.parent().unwrap_or(jar))).collect()
    }
}

/// A part of a `Class-Path`.
pub(crate) struct Reference {
    pub(crate) path: PathBuf,
    /// Whether its URL ends as a folder's does.
    pub(crate) is_folder: bool,
}

impl Reference {
    /// In a URL, `..` takes back the last name even if that is a link.
    fn new(url: &[u8], folder: &Path) -> Self {
        let relative = PathBuf::from(OsString::from_vec(percent_decode(url).collect()));
        let mut path = folder.to_owned();
        for component in relative.components() {
            match component {
                Component::ParentDir => _ = path.pop(),
                Component::CurDir => {}
                other => path.push(other),
            }
        }
        let last_name = url.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        Self { path, is_folder: matches!(last_name, b"" | b"." | b"..") }
    }
}

/// The path in a relative or `file:` URL.
fn local_path(url: &[u8]) -> Option<&[u8]> {
    let rest = match url.iter().position(|byte| b":/".contains(byte)) {
        Some(colon) if url[colon] == b':' => {
            url[..colon].eq_ignore_ascii_case(b"file").then_some(&url[colon + 1..])?
        }
        _ => url,
    };
    match rest.strip_prefix(b"//localhost").or(rest.strip_prefix(b"//")) {
        Some(path) => path.starts_with(b"/").then_some(path),
        None => Some(rest),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn class_path(text: &str) -> Vec<String> {
        let manifest = Manifest::parse(text.as_bytes()).unwrap();
        let spell = |it: &Reference| it.path.display().to_string().replace("/lib/", "");
        manifest.references(Path::new("/lib/own.jar")).iter().map(spell).collect()
    }

    #[test]
    fn lines_end_and_fold_as_any_editor_saves_them() {
        for end in ["\n", "\r\n", "\r"] {
            let text = format!("\u{feff}{end}class-path: a.j{end} ar  b{end}  c{end}X: y");
            assert_eq!(class_path(&text), ["a.jar", "b", "c"]);
        }
    }

    #[test]
    fn only_the_main_section_counts() {
        assert_eq!(class_path("A: b\n\nName: c\nClass-Path: d.jar\n"), [""; 0]);
    }

    #[test]
    fn only_local_urls_are_followed() {
        let urls = "a%20b.jar file:/c file:///d file://localhost/e file://host/f other:g h/i:j";
        assert_eq!(
            class_path(&format!("Class-Path: {urls}")),
            ["a b.jar", "/c", "/d", "/e", "h/i:j"]
        );
    }
}
