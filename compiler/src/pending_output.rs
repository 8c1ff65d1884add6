//! What a worker has to tell of its methods, kept until it is their turn.

use std::io;

use crate::{Observer, Remark};

#[derive(Default)]
pub(crate) struct PendingOutput(Vec<Entry>);

enum Entry {
    Printed(String),
    Remark(Remark),
}

impl PendingOutput {
    pub(crate) fn print(&mut self, text: String) {
        match self.0.last_mut() {
            Some(Entry::Printed(earlier)) => *earlier += &text,
            _ => self.0.push(Entry::Printed(text)),
        }
    }

    pub(crate) fn remark(&mut self, remark: Remark) {
        self.0.push(Entry::Remark(remark));
    }

    pub(crate) fn into_remarks(self) -> impl Iterator<Item = Remark> {
        self.0.into_iter().filter_map(|entry| match entry {
            Entry::Remark(remark) => Some(remark),
            Entry::Printed(_) => None,
        })
    }

    /// Empties it into lines.
    pub(crate) fn take_text(&mut self) -> String {
        let text = |entry| match entry {
            Entry::Printed(text) => text,
            Entry::Remark(remark) => format!("{remark}\n"),
        };
        self.0.drain(..).map(text).collect()
    }

    /// Empties it into an observer.
    pub(crate) fn replay(&mut self, observer: &mut dyn Observer) -> io::Result<()> {
        self.0.drain(..).try_for_each(|entry| match entry {
            Entry::Printed(text) => observer.printed(&text),
            Entry::Remark(remark) => observer.remark(&remark),
        })
    }
}
