//! Why a method is refused.

use std::fmt;

use oatmill_classpath::FormatError;
use oatmill_ir::Position;

/// A method's code is invalid, or past a stated limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Rejection {
    position: Option<Position>,
    cause: Box<str>,
    is_malformed: bool,
    headline: Option<&'static str>,
}

impl Rejection {
    #[cold]
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self {
            position: None,
            cause: cause.to_string().into(),
            is_malformed: false,
            headline: None,
        }
    }

    /// Blames the instruction at `position`, unless one is blamed already.
    pub(crate) fn at(self, position: Position) -> Self {
        Self { position: self.position.or(Some(position)), ..self }
    }

    /// Blames the file's format, and not the instructions.
    pub(crate) fn malformed(self) -> Self {
        Self { is_malformed: true, ..self }
    }

    pub(crate) fn known_as(self, headline: &'static str) -> Self {
        Self { headline: Some(headline), ..self }
    }

    /// What HotSpot calls this sort of fault, if it is a common one. People search for those words.
    pub fn headline(&self) -> Option<&'static str> {
        self.headline
    }

    /// Whether a JVM would throw `ClassFormatError` for it, and not `VerifyError`.
    pub fn is_malformed(&self) -> bool {
        self.is_malformed
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Position(offset)) = self.position {
            write!(f, "at offset {offset}: ")?;
        }
        f.write_str(&self.cause)
    }
}

impl From<FormatError> for Rejection {
    fn from(error: FormatError) -> Self {
        Self::new(error)
    }
}

pub(crate) type Result<T, E = Rejection> = std::result::Result<T, E>;

/// Returns a [`Rejection`] made from a format string, which `as HEADLINE,` may precede.
macro_rules! reject {
    (as $headline:expr, $($cause:tt)*) => {
        return Err($crate::Rejection::new(format_args!($($cause)*)).known_as($headline))
    };
    ($($cause:tt)*) => { return Err($crate::Rejection::new(format_args!($($cause)*))) };
}

/// Rejects unless the condition holds.
macro_rules! require {
    ($condition:expr, $($cause:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            $crate::rejection::reject!($($cause)*);
        }
    };
}

pub(crate) use {reject, require};
