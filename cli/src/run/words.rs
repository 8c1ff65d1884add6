//! Where the launcher's words come from: the command line, `@argfiles` and variables.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Read;

use crate::failure::Failure;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// Words that are yet to be read. A file is expanded only when it is reached, since an `@` among
/// the program's own arguments means nothing.
pub(super) struct Words {
    given: std::vec::IntoIter<String>,
    /// What is left of the latest file, which cannot name further files.
    expanded: VecDeque<String>,
    pub(super) expands_files: bool,
}

impl Words {
    pub(super) fn new(given: Vec<String>) -> Self {
        Self { given: given.into_iter(), expanded: VecDeque::new(), expands_files: true }
    }

    pub(super) fn next(&mut self) -> Result<Option<String>, Failure> {
        while self.expanded.is_empty() {
            let Some(word) = self.given.next() else { break };
            match word.strip_prefix('@').filter(|rest| self.expands_files && !rest.is_empty()) {
                None => return Ok(Some(word)),
                Some(escaped) if escaped.starts_with('@') => return Ok(Some(escaped.to_owned())),
                Some(path) => self.expanded = split_file(&read_file(path)?).into(),
            }
        }
        Ok(self.expanded.pop_front())
    }

    pub(super) fn rest(self) -> Vec<String> {
        self.expanded.into_iter().chain(self.given).collect()
    }
}

fn read_file(path: &str) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)) {
        Ok(size) if size as u64 <= MAX_FILE_BYTES => Ok(String::from_utf8_lossy(&bytes).into()),
        Ok(_) => Err(Failure::Job(format!("the argument file {path:?} is over 64 MiB"))),
        Err(cause) => Err(Failure::Job(format!("cannot read the argument file {path:?}: {cause}"))),
    }
}

/// Splits an argument file. A line's end closes any quote, and `\` escapes only within quotes.
fn split_file(text: &str) -> Vec<String> {
    let is_line_end = |c: &char| matches!(c, '\n' | '\r');
    let mut chars = text.strip_prefix('\u{feff}').unwrap_or(text).chars().peekable();
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    while let Some(c) = chars.next() {
        match (c, quote) {
            ('\n' | '\r', _) | (' ' | '\t' | '\x0c', None) => {
                words.extend(word.take());
                quote = None;
            }
            // As with `java`, a word that runs into a comment goes with it.
            ('#', None) => {
                word = None;
                while chars.next_if(|c| !is_line_end(c)).is_some() {}
            }
            ('"' | '\'', None) => {
                word.get_or_insert_default();
                quote = Some(c);
            }
            (_, Some(open)) if c == open => quote = None,
            ('\\', Some(_)) => match chars.next() {
                Some('\n' | '\r') => while chars.next_if(char::is_ascii_whitespace).is_some() {},
                escaped => word.get_or_insert_default().extend(escaped.map(unescape)),
            },
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word.filter(|word| !word.is_empty()));
    words
}

fn unescape(c: char) -> char {
    match c {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'f' => '\x0c',
        other => other,
    }
}

/// Splits the value of a variable, which has quotes but no escapes. `None` if a quote stays open.
pub(super) fn split_variable(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for c in text.chars() {
        match (c, quote) {
            (_, None) if c.is_ascii_whitespace() => words.extend(word.take()),
            ('"' | '\'', None) => {
                word.get_or_insert_default();
                quote = Some(c);
            }
            (_, Some(open)) if c == open => quote = None,
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}
