//! One test file.

use std::io::Write;
use std::path::Path;
use std::{fs, io};

use oatmill_oat::replace_file;
use similar::TextDiff;

use super::command::{Command, Subject};
use super::patterns::Patterns;
use super::{Failed, Surroundings};

pub(super) const EXPECTED: &str = "expected";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Ir,
    Java,
    Smali,
}

/// Each with its ending, and with what starts a comment.
const LANGUAGES: [(Language, &str, &str); 3] =
    [(Language::Ir, "mir", ";"), (Language::Java, "java", "//"), (Language::Smali, "smali", "#")];

impl Language {
    pub(super) fn of(file: &Path) -> Option<Self> {
        Some(LANGUAGES.iter().find(|row| file.extension() == Some(row.1.as_ref()))?.0)
    }

    fn comment_mark(self) -> &'static str {
        LANGUAGES[self as usize].2
    }
}

pub(super) struct Case<'a> {
    file: &'a Path,
    language: Language,
    text: String,
}

impl<'a> Case<'a> {
    pub(super) fn read(file: &'a Path) -> Result<Self, Failed> {
        let language = Language::of(file);
        let language =
            language.ok_or("this is no .mir, .java or .smali file, nor what one expects")?;
        Ok(Self { file, language, text: read(file)? })
    }

    /// `classes` is what a source has been compiled to. Says whether it has written an expectation.
    pub(super) fn run(
        &self,
        classes: Option<&Path>,
        around: &Surroundings<'_>,
    ) -> Result<bool, Failed> {
        let subject = classes.map_or(Subject::Ir(&self.text), Subject::Classes);
        let [commands, rules] = ["test:", "profile:"].map(|key| self.values_of(key));
        if commands.is_empty() {
            return Err("there is no comment with a `test:` line".into());
        }
        let patterns = Patterns::read(self.comments())?;
        let mut results = Vec::new();
        for command in &commands {
            if let Some(text) = Command::read(command, &rules)?.run(subject, around)? {
                let heading = (commands.len() > 1).then(|| format!("; test:{command}\n"));
                results.push(heading.unwrap_or_default() + &text);
            }
        }
        let (actual, file) = (results.join("\n"), self.file.with_added_extension(EXPECTED));
        patterns.as_ref().map_or(Ok(()), |patterns| patterns.check(&actual))?;
        let expected = match read(&file) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
            Err(_) if patterns.is_some() => return Ok(false),
            read => read.unwrap_or_default(),
        };
        if expected.lines().eq(actual.lines()) {
            return Ok(false);
        }
        if !around.blesses {
            let diff = diff(&expected, &actual);
            return Err(format!("{diff}If that is right, run again with --bless.").into());
        }
        match actual.is_empty() {
            true => fs::remove_file(file)?,
            false => replace_file(&file, |mut out| out.write_all(actual.as_bytes()))?,
        }
        Ok(true)
    }

    /// Each line's number, with what follows each comment mark in it. A mark in a name or a string
    /// does no harm, since only what starts with a known word is read.
    fn comments(&self) -> impl Iterator<Item = (usize, &str)> {
        let mark = self.language.comment_mark();
        (1..).zip(self.text.lines()).flat_map(move |(number, line)| {
            line.match_indices(mark).map(move |(at, _)| (number, line[at + mark.len()..].trim()))
        })
    }

    fn values_of(&self, key: &str) -> Vec<&str> {
        let mark = self.language.comment_mark();
        let comments = self.text.lines().filter_map(|line| line.trim().strip_prefix(mark));
        comments.filter_map(|it| it.trim_start_matches(mark).trim().strip_prefix(key)).collect()
    }
}

/// However an editor has saved it.
fn read(file: &Path) -> io::Result<String> {
    let text = fs::read_to_string(file)?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

pub(super) fn diff(expected: &str, actual: &str) -> String {
    TextDiff::from_lines(expected, actual).unified_diff().header("expected", "actual").to_string()
}
