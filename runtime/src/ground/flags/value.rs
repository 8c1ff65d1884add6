//! The types of flags, and how their values are written.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

/// What an option says of the flag that it names.
#[derive(Clone, Copy)]
pub enum Spelling<'a> {
    /// `+NAME` or `-NAME`
    Switch(bool),
    /// `NAME=VALUE`
    Value(&'a OsStr),
    /// `NAME:=VALUE`, which replaces a list that the former would add to.
    Reset(&'a OsStr),
    Malformed,
}

impl<'a> Spelling<'a> {
    /// Takes an option apart after its name.
    pub(super) fn split(option: &'a [u8]) -> (&'a str, Self) {
        let (sign, rest) = match option {
            [sign @ (b'+' | b'-'), rest @ ..] => (Some(*sign == b'+'), rest),
            _ => (None, option),
        };
        let length = rest.iter().take_while(|&&it| it.is_ascii_alphanumeric() || it == b'_');
        let (name, rest) = rest.split_at(length.count());
        let spelling = match (sign, rest) {
            (Some(is_on), []) => Self::Switch(is_on),
            (None, [b'=', value @ ..]) => Self::Value(OsStr::from_bytes(value)),
            (None, [b':', b'=', value @ ..]) => Self::Reset(OsStr::from_bytes(value)),
            _ => Self::Malformed,
        };
        (str::from_utf8(name).expect("it is ASCII"), spelling)
    }

    fn text(self) -> Option<&'a str> {
        if let Self::Value(value) = self { value.to_str() } else { None }
    }
}

/// The value of a flag of any type.
#[derive(Clone, Debug)]
pub enum FlagValue {
    Switch(bool),
    Signed(i64),
    Unsigned(u64),
    Real(f64),
    Text(OsString),
}

impl FlagValue {
    /// What HotSpot's listing calls the type.
    pub(super) fn type_name(&self) -> &'static str {
        match self {
            Self::Switch(_) => "bool",
            Self::Signed(_) => "intx",
            Self::Unsigned(_) => "size_t",
            Self::Real(_) => "double",
            Self::Text(_) => "ccstr",
        }
    }
}

impl fmt::Display for FlagValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Switch(is_on) => is_on.fmt(f),
            Self::Signed(number) => number.fmt(f),
            Self::Unsigned(number) => number.fmt(f),
            Self::Real(number) => write!(f, "{number:.6}"),
            Self::Text(text) => text.display().fmt(f),
        }
    }
}

/// A type that a flag can have.
pub trait FlagType: Clone + PartialOrd {
    /// What a message asks for.
    const EXPECTED: &str;
    /// The value that an option makes of this one.
    fn after(&self, spelling: Spelling<'_>) -> Option<Self>;
    fn erase(self) -> FlagValue;
    fn restore(value: FlagValue) -> Option<Self>;
}

macro_rules! flag_types {
    ($($ty:ty: $variant:ident, $expected:literal, |$old:pat_param, $spelling:ident| $new:expr;)*) => {$(
        impl FlagType for $ty {
            const EXPECTED: &str = $expected;

            fn after(&self, $spelling: Spelling<'_>) -> Option<Self> {
                let $old = self;
                $new
            }

            fn erase(self) -> FlagValue {
                FlagValue::$variant(self.into())
            }

            fn restore(value: FlagValue) -> Option<Self> {
                if let FlagValue::$variant(value) = value { Some(value.into()) } else { None }
            }
        }
    )*};
}

flag_types! {
    bool: Switch, "a + or a - before its name, and no value", |_, spelling| match spelling {
        Spelling::Switch(is_on) => Some(is_on),
        _ => None,
    };
    u64: Unsigned, "a size or a number, such as 100, 64m or 2g", |_, spelling| {
        parse_size(spelling.text()?)
    };
    i64: Signed, "a whole number", |_, spelling| match spelling.text()?.strip_prefix('-') {
        Some(magnitude) => 0_i64.checked_sub_unsigned(parse_size(magnitude)?),
        None => parse_size(spelling.text()?)?.try_into().ok(),
    };
    f64: Real, "a number", |_, spelling| spelling.text()?.parse().ok();
    OsString: Text, "a value", |_, spelling| match spelling {
        Spelling::Value(text) | Spelling::Reset(text) => Some(text.into()),
        _ => None,
    };
    Commands: Text, "a command", |Commands(old), spelling| match spelling {
        Spelling::Value(text) if !old.is_empty() => Some(Commands([old, text].join("\n".as_ref()))),
        Spelling::Value(text) | Spelling::Reset(text) => Some(Commands(text.into())),
        _ => None,
    };
}

/// Commands for the shell, with semicolons between them.
#[derive(Clone, Debug, Default, PartialEq, PartialOrd)]
pub struct Commands(OsString);

impl Commands {
    /// Each of them, with a process's id for `%p`.
    pub(crate) fn for_process(&self, id: u32) -> Vec<OsString> {
        let commands = self.0.as_bytes().split(|&byte| byte == b';').map(<[u8]>::trim_ascii_start);
        let commands = commands.filter(|command| !command.is_empty());
        commands.map(|command| with_process_id(OsStr::from_bytes(command), id)).collect()
    }
}

/// Puts the id in the place of each `%p`, and `%` in that of `%%`.
pub(crate) fn with_process_id(pattern: &OsStr, id: u32) -> OsString {
    let (mut text, mut rest) = (Vec::new(), pattern.as_bytes());
    while let Some(&byte) = rest.split_off_first() {
        let is_escape = byte == b'%' && matches!(rest, [b'p' | b'%', ..]);
        if is_escape && rest.split_off_first() == Some(&b'p') {
            text.extend(id.to_string().bytes());
        } else {
            text.push(byte);
        }
    }
    OsString::from_vec(text)
}

impl From<OsString> for Commands {
    fn from(text: OsString) -> Self {
        Self(text)
    }
}

impl From<Commands> for OsString {
    fn from(commands: Commands) -> Self {
        commands.0
    }
}

/// Reads a number as `java` does: decimal or after `0x`, and then perhaps `k`, `m`, `g` or `t`.
pub fn parse_size(text: &str) -> Option<u64> {
    let hexadecimal = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let (text, radix) = hexadecimal.map_or((text, 10), |digits| (digits, 16));
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_digit(radix)).unwrap_or(text.len()));
    let power = ["", "k", "m", "g", "t"].iter().position(|own| own.eq_ignore_ascii_case(unit))?;
    u64::from_str_radix(number, radix).ok()?.checked_mul(1 << (10 * power))
}
