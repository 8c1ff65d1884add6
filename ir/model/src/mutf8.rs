//! Java's modified UTF-8, which unlike Rust's strings can hold a lone surrogate.

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

/// Borrowed text in modified UTF-8: each UTF-16 unit is encoded by itself, and NUL is `C0 80`.
///
/// Parsers call [`Self::is_valid`] once; every other method tolerates invalid bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mutf8<'a>(#[serde(with = "serde_bytes")] pub &'a [u8]);

impl<'a> Mutf8<'a> {
    /// Whether it displays as its own bytes, and has no space.
    pub fn is_plain(self) -> bool {
        self.0.iter().fold(true, |all, &byte| all & byte.is_ascii_graphic() & (byte != b'\\'))
    }

    /// Text that is the same in both encodings: no NUL and nothing beyond U+FFFF.
    pub const fn plain(text: &'a str) -> Self {
        Self(text.as_bytes())
    }

    /// Whether the bytes are well formed.
    pub fn is_valid(self) -> bool {
        (self.0.is_ascii() && !self.0.contains(&0)) || self.decode().all(|unit| unit.is_some())
    }

    /// The UTF-16 units, with U+FFFD for each invalid byte.
    pub fn units(self) -> impl Iterator<Item = u16> + 'a {
        self.decode().map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER as u16))
    }

    /// Encodes UTF-16 units.
    pub fn encode(units: impl IntoIterator<Item = u16>) -> impl Iterator<Item = u8> {
        units.into_iter().flat_map(|unit| {
            let tail = |shift: u16| 0x80 | (unit >> shift & 0x3f) as u8;
            let (bytes, length) = match unit {
                1..0x80 => ([unit as u8, 0, 0], 1),
                0 | 0x80..0x800 => ([0xc0 | (unit >> 6) as u8, tail(0), 0], 2),
                _ => ([0xe0 | (unit >> 12) as u8, tail(6), tail(0)], 3),
            };
            bytes.into_iter().take(length)
        })
    }

    fn decode(self) -> impl Iterator<Item = Option<u16>> + 'a {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let low = |byte: u8| u16::from(byte & 0x3f);
            let (unit, length) = match *rest {
                [] => return None,
                [a @ 1..0x80, ..] => (Some(a.into()), 1),
                [a @ 0xc0..0xe0, b @ 0x80..0xc0, ..] => (Some(low(a) << 6 | low(b)), 2),
                [a @ 0xe0..0xf0, b @ 0x80..0xc0, c @ 0x80..0xc0, ..] => {
                    (Some(u16::from(a) << 12 | low(b) << 6 | low(c)), 3)
                }
                _ => (None, 1),
            };
            rest = &rest[length..];
            Some(unit)
        })
    }
}

/// Shows control characters, lone surrogates and the backslash as `\uXXXX`, so that the text
/// loses nothing and is safe on a terminal.
impl fmt::Display for Mutf8<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_plain()
            && let Ok(text) = str::from_utf8(self.0)
        {
            return f.write_str(text);
        }
        char::decode_utf16(self.units()).try_for_each(|decoded| match decoded {
            Ok(c) if c.is_control() || c == '\\' => write!(f, "\\u{:04x}", u32::from(c)),
            Ok(c) => f.write_char(c),
            Err(lone) => write!(f, "\\u{:04x}", lone.unpaired_surrogate()),
        })
    }
}

impl fmt::Debug for Mutf8<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}

impl PartialEq<&str> for Mutf8<'_> {
    fn eq(&self, plain: &&str) -> bool {
        self.0 == plain.as_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_round_trips() {
        let bytes: Vec<u8> = Mutf8::encode(0..=u16::MAX).collect();
        assert!(Mutf8(&bytes).is_valid());
        assert!(Mutf8(&bytes).units().eq(0..=u16::MAX));
    }

    #[test]
    fn raw_nul_four_byte_forms_and_cut_sequences_are_invalid() {
        for bytes in [&b"a\0"[..], "😀".as_bytes(), b"\xe2\x82", b"\x80"] {
            assert!(!Mutf8(bytes).is_valid(), "{bytes:?}");
        }
    }

    #[test]
    fn display_escapes_what_a_terminal_would_obey() {
        let bytes: Vec<u8> = Mutf8::encode("é\x1b😀".encode_utf16().chain([0xd800, 0])).collect();
        assert_eq!(Mutf8(&bytes).to_string(), r"é\u001b😀\ud800\u0000");
    }
}
