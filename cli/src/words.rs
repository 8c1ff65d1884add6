//! Where a command's words come from: the command line, files and variables. They are bytes in the
//! locale's encoding.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use crate::failure::Failure;

const MAX_FILE_BYTES: u64 = 64 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Words that are yet to be read. A file is expanded only when it is reached, since an `@` among
/// the program's own arguments means nothing.
pub(crate) struct Words {
    given: std::vec::IntoIter<OsString>,
    /// What is left of the latest file, which cannot name further files.
    expanded: VecDeque<OsString>,
    pub(crate) expands_files: bool,
    /// Those that have been expanded.
    pub(crate) files: Vec<PathBuf>,
}

impl Words {
    pub(crate) fn new(given: Vec<OsString>) -> Self {
        Self {
            given: given.into_iter(),
            expanded: VecDeque::new(),
            expands_files: true,
            files: Vec::new(),
        }
    }

    pub(crate) fn next(&mut self) -> Result<Option<OsString>, Failure> {
        while self.expanded.is_empty() {
            let Some(word) = self.given.next() else { break };
            let is_file = |rest: &&[u8]| self.expands_files && !rest.is_empty();
            match word.as_bytes().strip_prefix(b"@").filter(is_file).map(OsStr::from_bytes) {
                None => return Ok(Some(word)),
                Some(escaped) if escaped.as_bytes()[0] == b'@' => return Ok(Some(escaped.into())),
                Some(path) => {
                    self.expanded = split_file(&read_file(path)?).into();
                    self.files.push(path.into());
                }
            }
        }
        Ok(self.expanded.pop_front())
    }

    pub(crate) fn rest(self) -> Vec<OsString> {
        self.expanded.into_iter().chain(self.given).collect()
    }
}

/// A file of options, without a byte-order mark.
pub(crate) fn read_file(path: &OsStr) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let refuse = |cause| Err(Failure::Job(format!("the argument file {path:?} {cause}")));
    match File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)) {
        Err(cause) => Err(Failure::Job(format!("cannot read the argument file {path:?}: {cause}"))),
        Ok(size) if size as u64 > MAX_FILE_BYTES => refuse("is over 64 MiB"),
        Ok(_) if bytes.contains(&0) => {
            refuse("has a NUL byte; if it is in UTF-16, save it as UTF-8")
        }
        Ok(_) => Ok(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes).into()),
    }
}

/// Splits an argument file. A line's end closes any quote, and `\` escapes only within quotes.
pub(crate) fn split_file(text: &[u8]) -> Vec<OsString> {
    let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let mut bytes = text.iter().copied().peekable();
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\n' | b'\r', _) | (b' ' | b'\t' | b'\x0c', None) => {
                words.extend(word.take());
                quote = None;
            }
            // As with `java`, a word that runs into a comment goes with it.
            (b'#', None) => {
                word = None;
                while bytes.next_if(|byte| !is_line_end(byte)).is_some() {}
            }
            (b'"' | b'\'', None) => {
                word.get_or_insert_default();
                quote = Some(byte);
            }
            (_, Some(open)) if byte == open => quote = None,
            (b'\\', Some(_)) => match bytes.next() {
                Some(b'\n' | b'\r') => while bytes.next_if(u8::is_ascii_whitespace).is_some() {},
                escaped => word.get_or_insert_default().extend(escaped.map(unescape)),
            },
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word.filter(|word| !word.is_empty()));
    words.into_iter().map(OsString::from_vec).collect()
}

fn unescape(byte: u8) -> u8 {
    match byte {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'f' => b'\x0c',
        other => other,
    }
}

/// Splits a variable's value or a VM options file, which have quotes but no escapes or comments.
pub(crate) fn split_plain(text: &[u8]) -> Result<Words, Failure> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    for &byte in text {
        match (byte, quote) {
            (_, None) if byte.is_ascii_whitespace() => words.extend(word.take()),
            (b'"' | b'\'', None) => {
                word.get_or_insert_default();
                quote = Some(byte);
            }
            (_, Some(open)) if byte == open => quote = None,
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word);
    match quote {
        None => Ok(Words::new(words.into_iter().map(OsString::from_vec).collect())),
        Some(_) => Err(Failure::usage("a quote is not closed")),
    }
}
