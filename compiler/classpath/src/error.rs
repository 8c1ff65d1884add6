//! Errors that say where in a class path they arose.

use std::fmt::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// A file, or something inside one. It prints as `app.apk!classes2.dex`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The file, as the class path spells it.
    pub file: PathBuf,
    /// The entry within the file, with `!` between the levels of nested containers.
    pub entry: Option<String>,
}

impl Origin {
    pub(crate) fn file(file: impl AsRef<Path>) -> Self {
        Self { file: file.as_ref().into(), entry: None }
    }

    pub(crate) fn join(&self, name: &[u8]) -> Self {
        let name = String::from_utf8_lossy(name);
        let entry = self.entry.as_ref().map_or(name.to_string(), |outer| format!("{outer}!{name}"));
        Self { file: self.file.clone(), entry: Some(entry) }
    }

    pub(crate) fn error(&self, cause: impl fmt::Display) -> Error {
        let details = Details { origin: self.clone(), cause: cause.to_string(), is_warning: false };
        Error(details.into())
    }

    pub(crate) fn warning(&self, cause: impl fmt::Display) -> Error {
        self.error(cause).into_warning()
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_printable(f, &String::from_utf8_lossy(self.file.as_os_str().as_bytes()))?;
        self.entry.iter().try_for_each(|entry| write_printable(f, &format!("!{entry}")))
    }
}

/// Something wrong with a file or an entry. It prints as `ORIGIN: CAUSE`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    origin: Origin,
    cause: String,
    is_warning: bool,
}

impl Error {
    /// Whether nothing is damaged, and the file or entry only adds nothing to the class path, as
    /// with a class that is stored under another's name.
    pub fn is_warning(&self) -> bool {
        self.0.is_warning
    }

    pub(crate) fn into_warning(mut self) -> Self {
        self.0.is_warning = true;
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.0.origin)?;
        write_printable(f, &self.0.cause)
    }
}

/// Escapes what a terminal would obey.
fn write_printable(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    text.chars().try_for_each(|c| match c.is_control() {
        true => write!(f, "\\u{:04x}", u32::from(c)),
        false => f.write_char(c),
    })
}
