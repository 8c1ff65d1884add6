//! Takes one line apart. What a token is depends on what is expected, since a descriptor holds
//! brackets and semicolons of its own.

use super::names::Symbol;
use super::{ParseError, numbered_lines};
use crate::Arena;

pub(super) type Parsed<T> = Result<T, ParseError>;

/// The unread part of a line.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'t> {
    line: usize,
    /// Never starts with white space.
    rest: &'t str,
}

impl<'t> Scanner<'t> {
    /// The lines of a file that hold more than a comment.
    pub(super) fn lines(text: &'t str) -> impl Iterator<Item = Self> {
        let scanner = |(line, rest)| Self {
            line,
            rest: str::from_utf8(rest).expect("it is cut between characters").trim(),
        };
        numbered_lines(text.as_bytes()).map(scanner).filter(|scanner| !scanner.is_done())
    }

    pub(super) fn is_done(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with(';') || self.rest.starts_with("//")
    }

    pub(super) fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError { line: self.line, message: message.into() }
    }

    pub(super) fn expected(&self, what: &str) -> ParseError {
        const SHOWN_CHARS: usize = 60;
        if self.is_done() {
            return self.error(format!("expected {what}, found the end of the line"));
        }
        let word = self.rest.chars().take_while(|c| !c.is_whitespace()).take(SHOWN_CHARS);
        let shown = |c: char| match c.is_ascii_graphic() {
            true => c.to_string(),
            false => c.escape_debug().to_string(),
        };
        self.error(format!("expected {what}, found `{}`", word.map(shown).collect::<String>()))
    }

    pub(super) fn finish(&self) -> Parsed<()> {
        if self.is_done() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// Consumes the first `length` bytes if `read` makes something of them.
    fn take<T>(&mut self, length: usize, read: impl FnOnce(&'t str) -> Option<T>) -> Option<T> {
        let (token, rest) = self.rest.split_at(length);
        let value = read(token)?;
        self.rest = rest.trim_start();
        Some(value)
    }

    fn length_of(&self, belongs: impl Fn(char) -> bool) -> usize {
        self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len())
    }

    /// Consumes a word or a number if `read` makes something of it.
    pub(super) fn word_if<T>(&mut self, read: impl FnOnce(&'t str) -> Option<T>) -> Option<T> {
        let length = self.length_of(|c| c.is_ascii_alphanumeric() || "_.+-".contains(c));
        if length == 0 { None } else { self.take(length, read) }
    }

    pub(super) fn word<T>(
        &mut self,
        what: &str,
        read: impl FnOnce(&'t str) -> Option<T>,
    ) -> Parsed<T> {
        self.word_if(read).ok_or_else(|| self.expected(what))
    }

    /// The one of `all` whose name comes next.
    pub(super) fn one_of<T: Copy>(
        &mut self,
        what: &str,
        all: &[T],
        name: fn(T) -> &'static str,
    ) -> Parsed<T> {
        self.word(what, |word| all.iter().copied().find(|&known| name(known) == word))
    }

    /// Consumes this keyword or punctuation mark if it comes next.
    pub(super) fn eat(&mut self, token: &str) -> bool {
        if token.starts_with(char::is_alphabetic) {
            self.word_if(|word| (word == token).then_some(())).is_some()
        } else {
            self.rest.starts_with(token) && self.take(token.len(), Some).is_some()
        }
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub(super) fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        self.word("a number", |word| word.parse().ok())
    }

    /// Reads `key=VALUE` if that key comes next.
    pub(super) fn setting<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.eat(key).then(|| self.expect("=").and_then(|()| read(self))).transpose()
    }

    /// Reads items that commas separate, up to and including `close`.
    pub(super) fn list(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(",") {
                return self.expect(close);
            }
        }
    }

    pub(super) fn symbol<'a, S: Symbol<'a>>(&mut self, arena: &'a Arena) -> Parsed<S> {
        let length = match self.rest.strip_prefix('"') {
            Some(string) => {
                let mut is_escaped = false;
                let closing = string.find(|c| {
                    let closes = c == '"' && !is_escaped;
                    is_escaped = c == '\\' && !is_escaped;
                    closes
                });
                closing.map_or(0, |index| index + 2)
            }
            None => self.length_of(|c| !c.is_whitespace() && !",{}".contains(c)),
        };
        self.take(length, |text| S::read(arena, text)).ok_or_else(|| self.expected(S::EXPECTED))
    }
}
