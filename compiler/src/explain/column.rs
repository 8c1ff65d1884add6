//! The one form in which the page takes every kind of code. `model.js` declares the same types.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub(super) struct Column {
    pub(super) title: &'static str,
    pub(super) language: Language,
    pub(super) state: State,
    pub(super) lines: Vec<Line>,
    /// Cranelift's values, each with one of ours that it holds.
    pub(super) holds: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Language {
    Bytecode,
    Ir,
    Cranelift,
    Machine,
}

/// Only a column that is `Listed` has lines.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum State {
    Listed,
    /// The pass ran and changed nothing.
    Unchanged,
    /// The pass did not run.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Line {
    /// Names it within its column, and is the same in each pass's column.
    key: String,
    role: Role,
    spans: Vec<(Style, String)>,
    /// What stands to its left, such as its offset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) margin: Option<String>,
    /// The position of its bytecode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) at: Option<u32>,
    /// The key of the line that it was made for, in the language before its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) from: Option<String>,
    /// For the method's own bytecode, the line of source that it was made for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) source_line: Option<u32>,
    /// What it is for, if it only moves a value to or from the frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) purpose: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Role {
    /// It starts a block, whose name is its key.
    Label,
    Code,
    /// It ends a block.
    Exit,
    /// It is about the code, and no part of it.
    Comment,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Style {
    Plain,
    Op,
    Value,
    /// The key of another line.
    Link,
    /// Text from the input.
    Symbol,
    Note,
}

impl Column {
    pub(super) fn new(title: &'static str, language: Language, lines: Vec<Line>) -> Self {
        Self { title, language, state: State::Listed, lines, holds: Vec::new() }
    }
}

impl Line {
    pub(super) fn new(role: Role, key: impl ToString) -> Self {
        Self {
            key: key.to_string(),
            role,
            spans: Vec::new(),
            margin: None,
            at: None,
            from: None,
            source_line: None,
            purpose: None,
        }
    }

    pub(super) fn comment(text: impl AsRef<str>) -> Self {
        Self::new(Role::Comment, "").with(Style::Note, text)
    }

    pub(super) fn with(mut self, style: Style, text: impl AsRef<str>) -> Self {
        self.push(style, text);
        self
    }

    pub(super) fn push(&mut self, style: Style, text: impl AsRef<str>) {
        match (self.spans.last_mut(), text.as_ref()) {
            (_, "") => {}
            (Some((Style::Plain, last)), text) if style == Style::Plain => last.push_str(text),
            (_, text) => self.spans.push((style, text.to_owned())),
        }
    }

    /// Adds IR that holds no symbol, where a value is `v` and a block is `block_prefix`, each with a
    /// number. Any other word is the operation, if it comes first or right after `=`.
    pub(super) fn push_ir(&mut self, mut text: &str, block_prefix: &str) {
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || "_.".contains(c);
        while let Some(first) = text.chars().next() {
            let length = text.find(|c| is_in_word(c) != is_in_word(first)).unwrap_or(text.len());
            let piece;
            (piece, text) = text.split_at(length);
            let is_numbered =
                |prefix| piece.strip_prefix(prefix).is_some_and(|it| it.parse::<u32>().is_ok());
            let style = match self.spans.last() {
                _ if is_numbered("v") => Style::Value,
                _ if is_numbered(block_prefix) => Style::Link,
                Some((_, before)) if !before.ends_with(" = ") => Style::Plain,
                _ => Style::Op,
            };
            self.push(style, piece);
        }
    }
}
