//! How names and strings are spelled. Whatever could end one early, or mislead a terminal, is
//! written `\uXXXX`. A byte that is not in the shortest modified UTF-8 is written `\xXX`.

use std::fmt::{self, Display, Write};

use oatmill_model::{ClassName, FieldRef, FieldType, MethodRef, MethodType, Mutf8};

use crate::{Arena, ArenaVec};

/// The place where text stands, which decides what it may hold unescaped.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// Here a dot stands for a slash.
    Class,
    Member,
    Descriptor,
    String,
}

impl Place {
    fn admits(self, c: char) -> bool {
        c.is_alphanumeric()
            || match self {
                Self::Class => "$_-+[;".contains(c),
                Self::Member => "$_-<>".contains(c),
                Self::Descriptor => "$_-+[;/()".contains(c),
                Self::String => c == ' ' || c.is_ascii_graphic() && !"\"\\".contains(c),
            }
    }
}

fn escaped(text: Mutf8<'_>, place: Place) -> impl Display {
    let write_unit = move |f: &mut fmt::Formatter<'_>, unit: u16| match char::from_u32(unit.into())
    {
        Some('/') if place == Place::Class => f.write_char('.'),
        Some('\n') if place == Place::String => f.write_str("\\n"),
        Some(c @ ('"' | '\\')) if place == Place::String => write!(f, "\\{c}"),
        Some(c) if place.admits(c) => f.write_char(c),
        _ => write!(f, "\\u{unit:04x}"),
    };
    fmt::from_fn(move |f| {
        if Mutf8::encode(text.units()).eq(text.0.iter().copied()) {
            return text.units().try_for_each(|unit| write_unit(f, unit));
        }
        text.0.iter().try_for_each(|&byte| match byte {
            1..0x80 => write_unit(f, byte.into()),
            _ => write!(f, "\\x{byte:02x}"),
        })
    })
}

fn unescaped<'a>(arena: &'a Arena, text: &str, place: Place) -> Option<Mutf8<'a>> {
    let mut bytes = ArenaVec::with_capacity_in(text.len(), arena);
    let mut chars = text.chars();
    let hex = |chars: &mut std::str::Chars<'_>, digits| {
        (0..digits).try_fold(0, |sum, _| Some(sum << 4 | chars.next()?.to_digit(16)? as u16))
    };
    while let Some(c) = chars.next() {
        let c = match c {
            '.' if place == Place::Class => '/',
            '\\' => match chars.next()? {
                'u' => {
                    bytes.extend(Mutf8::encode([hex(&mut chars, 4)?]));
                    continue;
                }
                'x' => {
                    bytes.push(hex(&mut chars, 2)? as u8);
                    continue;
                }
                'n' => '\n',
                c @ ('"' | '\\') => c,
                _ => return None,
            },
            c => c,
        };
        bytes.extend(Mutf8::encode(c.encode_utf16(&mut [0; 2]).iter().copied()));
    }
    Some(Mutf8(bytes.into_bump_slice()))
}

/// Something that is written as one word.
pub(super) trait Symbol<'a>: Copy {
    /// What a message calls it.
    const EXPECTED: &'static str;
    fn spelled(self) -> impl Display;
    fn read(arena: &'a Arena, text: &str) -> Option<Self>;
}

impl<'a> Symbol<'a> for Mutf8<'a> {
    const EXPECTED: &'static str = "a string in double quotes";

    fn spelled(self) -> impl Display {
        fmt::from_fn(move |f| write!(f, "\"{}\"", escaped(self, Place::String)))
    }

    fn read(arena: &'a Arena, text: &str) -> Option<Self> {
        unescaped(arena, text.strip_prefix('"')?.strip_suffix('"')?, Place::String)
    }
}

impl<'a> Symbol<'a> for ClassName<'a> {
    const EXPECTED: &'static str = "a class such as java.lang.String";

    fn spelled(self) -> impl Display {
        escaped(self.0, Place::Class)
    }

    fn read(arena: &'a Arena, text: &str) -> Option<Self> {
        unescaped(arena, text, Place::Class).filter(|name| !name.0.is_empty()).map(ClassName)
    }
}

impl<'a> Symbol<'a> for MethodType<'a> {
    const EXPECTED: &'static str = "a method descriptor such as (IJ)V";

    fn spelled(self) -> impl Display {
        escaped(self.text(), Place::Descriptor)
    }

    fn read(arena: &'a Arena, text: &str) -> Option<Self> {
        Self::parse(unescaped(arena, text, Place::Descriptor)?)
    }
}

impl<'a> Symbol<'a> for FieldRef<'a> {
    const EXPECTED: &'static str = "a field such as Point.x:I";

    fn spelled(self) -> impl Display {
        let ty = escaped(self.ty.text(), Place::Descriptor);
        fmt::from_fn(move |f| write!(f, "{}:{ty}", member(self.class, self.name)))
    }

    fn read(arena: &'a Arena, text: &str) -> Option<Self> {
        let (member, ty) = text.split_once(':')?;
        let (class, name) = read_member(arena, member)?;
        Some(Self { class, name, ty: FieldType::parse(unescaped(arena, ty, Place::Descriptor)?)? })
    }
}

impl<'a> Symbol<'a> for MethodRef<'a> {
    const EXPECTED: &'static str = "a method such as Point.move(II)V";

    fn spelled(self) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{}{}", member(self.class, self.name), self.ty.spelled()))
    }

    fn read(arena: &'a Arena, text: &str) -> Option<Self> {
        let (member, ty) = text.split_at(text.find('(')?);
        let (class, name) = read_member(arena, member)?;
        Some(Self { class, name, ty: MethodType::read(arena, ty)? })
    }
}

fn member(class: ClassName<'_>, name: Mutf8<'_>) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{}.{}", class.spelled(), escaped(name, Place::Member)))
}

fn read_member<'a>(arena: &'a Arena, text: &str) -> Option<(ClassName<'a>, Mutf8<'a>)> {
    let (class, name) = text.rsplit_once('.')?;
    Some((ClassName::read(arena, class)?, unescaped(arena, name, Place::Member)?))
}
