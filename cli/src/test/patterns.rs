//! The patterns in a test's comments.

use filecheck::{Checker, CheckerBuilder, NO_VARIABLES};

use super::Failed;

/// Each word that starts one, with the `filecheck` crate's word for it.
const DIRECTIVES: [(&str, &str); 10] = [
    ("check", "check"),
    ("check-next", "nextln"),
    ("check-same", "sameln"),
    ("check-not", "not"),
    ("check-dag", "unordered"),
    ("nextln", "nextln"),
    ("sameln", "sameln"),
    ("not", "not"),
    ("unordered", "unordered"),
    ("regex", "regex"),
];

pub(super) struct Patterns(Checker);

impl Patterns {
    /// There are none if no comment holds one. A misspelt one would check nothing, and is refused.
    pub(super) fn read<'a>(
        comments: impl Iterator<Item = (usize, &'a str)>,
    ) -> Result<Option<Self>, Failed> {
        let (mut builder, mut last_line) = (CheckerBuilder::new(), None);
        for (line, comment) in comments {
            let Some((word, pattern)) = comment.split_once(':') else { continue };
            let (word, pattern) = (word.trim_end().to_ascii_lowercase(), pattern.trim());
            let refuse = |cause: &dyn std::fmt::Display| Failed(format!("line {line}: {cause}"));
            let directive = match DIRECTIVES.iter().find(|row| row.0 == word) {
                _ if last_line == Some(line) => continue,
                Some(_) if pattern.is_empty() => return Err(refuse(&"the pattern is empty")),
                Some((_, directive)) => directive,
                None if word.starts_with("check") && !word.contains(' ') => {
                    let known = DIRECTIVES.map(|row| row.0).join(", ");
                    return Err(refuse(&format_args!("{word} is none of {known}")));
                }
                None => continue,
            };
            builder
                .directive(&format!("{directive}: {pattern}"))
                .map_err(|error| refuse(&error))?;
            last_line = Some(line);
        }
        Ok(last_line.map(|_| Self(builder.finish())))
    }

    pub(super) fn check(&self, output: &str) -> Result<(), Failed> {
        let unreadable = |error| format!("{error}; write $$ for a $ that names no variable");
        match self.0.explain(output, NO_VARIABLES).map_err(unreadable)? {
            (true, _) => Ok(()),
            (false, explanation) => Err(format!("the patterns do not hold:\n{explanation}").into()),
        }
    }
}
