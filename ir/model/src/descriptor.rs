//! Field and method descriptors (JVMS 4.3). A value of these types is always well formed.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{ClassName, Kind, Mutf8, Storage};

const MAX_DIMENSIONS: usize = 255;

/// A field descriptor, such as `I` or `[Ljava/lang/String;`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FieldType<'a> {
    #[serde(borrow)]
    text: Mutf8<'a>,
    storage: Storage,
}

impl<'a> FieldType<'a> {
    /// Returns `None` unless `text` is exactly one field descriptor.
    pub fn parse(text: Mutf8<'a>) -> Option<Self> {
        Self::split_first(text.0).filter(|(_, rest)| rest.is_empty()).map(|(first, _)| first)
    }

    #[inline(always)]
    fn split_first(bytes: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let dimensions = bytes.iter().position(|&byte| byte != b'[')?;
        let element = &bytes[dimensions..];
        let length = match Storage::from_letter(element[0])? {
            // That class's name would pass for an array's.
            Storage::Ref if element.get(1) == Some(&b'[') => return None,
            Storage::Ref => memchr::memchr(b';', element).filter(|&end| end > 1)? + 1,
            _ => 1,
        };
        let (text, rest) = bytes.split_at(dimensions + length);
        let first = Self { text: Mutf8(text), storage: Storage::from_letter(text[0])? };
        (dimensions <= MAX_DIMENSIONS).then_some((first, rest))
    }

    /// The descriptor as written.
    pub fn text(self) -> Mutf8<'a> {
        self.text
    }

    /// How a field of this type is stored.
    pub fn storage(self) -> Storage {
        self.storage
    }

    /// How a value of this type is held in a register.
    pub fn kind(self) -> Kind {
        self.storage.kind()
    }

    /// The class of a reference type.
    pub fn class(self) -> Option<ClassName<'a>> {
        match self.text.0 {
            [b'L', name @ .., b';'] => Some(ClassName(Mutf8(name))),
            [b'[', ..] => Some(ClassName(self.text)),
            _ => None,
        }
    }
}

impl fmt::Display for FieldType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// A method descriptor, such as `(IJ)V`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MethodType<'a> {
    #[serde(borrow)]
    text: Mutf8<'a>,
    /// A class name may hold a `)`, so the result cannot be found by searching.
    result_start: u32,
}

impl<'a> MethodType<'a> {
    /// Returns `None` unless `text` is exactly one method descriptor.
    pub fn parse(text: Mutf8<'a>) -> Option<Self> {
        let mut rest = text.0.strip_prefix(b"(")?;
        while *rest.first()? != b')' {
            rest = FieldType::split_first(rest)?.1;
        }
        let result = &rest[1..];
        let result_start = u32::try_from(text.0.len() - result.len()).ok()?;
        (result == b"V" || FieldType::parse(Mutf8(result)).is_some())
            .then_some(Self { text, result_start })
    }

    /// The descriptor as written.
    pub fn text(self) -> Mutf8<'a> {
        self.text
    }

    /// The declared parameters, which do not include a receiver.
    pub fn params(self) -> impl Iterator<Item = FieldType<'a>> + Clone {
        let mut rest = &self.text.0[1..self.result_start as usize - 1];
        std::iter::from_fn(move || {
            let param;
            (param, rest) = FieldType::split_first(rest)?;
            Some(param)
        })
    }

    /// The result, or `None` for `void`.
    pub fn result(self) -> Option<FieldType<'a>> {
        let text = &self.text.0[self.result_start as usize..];
        Storage::from_letter(text[0]).map(|storage| FieldType { text: Mutf8(text), storage })
    }
}

impl fmt::Display for MethodType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_type_splits_into_its_parts() {
        let ty = MethodType::parse(Mutf8::plain("(J[[La)b;Z)[I")).unwrap();
        let params: Vec<_> = ty.params().map(|param| param.to_string()).collect();
        assert_eq!(params, ["J", "[[La)b;", "Z"]);
        assert_eq!(ty.result().unwrap().kind(), Kind::Ref);
        assert_eq!(MethodType::parse(Mutf8::plain("()V")).unwrap().result(), None);
    }

    #[test]
    fn malformed_descriptors_are_refused() {
        for text in [
            "()L[a;", "([L[I;)V", "", "(", "()", "(V)V", "(L;)V", "(La)V", "()[", "()II", "()[V",
            "I",
        ] {
            assert_eq!(MethodType::parse(Mutf8::plain(text)), None, "{text}");
        }
    }
}
