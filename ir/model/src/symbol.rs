//! Symbolic references: classes and members by name, as bytecode gives them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{FieldType, MethodType, Mutf8};

/// A class in the JVM's internal form: `java/lang/String`, or a descriptor such as `[I`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ClassName<'a>(#[serde(borrow)] pub Mutf8<'a>);

impl<'a> ClassName<'a> {
    /// The root of the hierarchy.
    pub const OBJECT: Self = Self::plain("java/lang/Object");
    /// The class of string constants.
    pub const STRING: Self = Self::plain("java/lang/String");
    /// The root of all that is thrown.
    pub const THROWABLE: Self = Self::plain("java/lang/Throwable");

    /// A name spelled in source code; see [`Mutf8::plain`].
    pub const fn plain(name: &'a str) -> Self {
        Self(Mutf8::plain(name))
    }

    /// The encoded name.
    pub fn bytes(self) -> &'a [u8] {
        self.0.0
    }

    /// The element type, if this names an array class.
    pub fn component(self) -> Option<FieldType<'a>> {
        FieldType::parse(Mutf8(self.bytes().strip_prefix(b"[")?))
    }

    /// The number of array dimensions.
    pub fn rank(self) -> usize {
        self.bytes().iter().take_while(|&&byte| byte == b'[').count()
    }

    /// The descriptor of its type.
    pub fn descriptor(self) -> Vec<u8> {
        match self.bytes() {
            array @ [b'[', ..] => array.into(),
            name => [b"L", name, b";"].concat(),
        }
    }

    /// The name as Java source spells it, with dots.
    pub fn dotted(self) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| {
            let mut parts = self.bytes().split(|&byte| byte == b'/').map(Mutf8);
            parts.next().into_iter().try_for_each(|first| write!(f, "{first}"))?;
            parts.try_for_each(|part| write!(f, ".{part}"))
        })
    }
}

impl fmt::Display for ClassName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A field by name. It prints as `java.awt.Point.x:I`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FieldRef<'a> {
    /// Where the search for the field starts.
    #[serde(borrow)]
    pub class: ClassName<'a>,
    /// The simple name.
    pub name: Mutf8<'a>,
    /// The declared type.
    pub ty: FieldType<'a>,
}

impl fmt::Display for FieldRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}:{}", self.class.dotted(), self.name, self.ty)
    }
}

/// A method by name. It prints as `java.lang.String.length()I`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MethodRef<'a> {
    /// Where the search for the method starts.
    #[serde(borrow)]
    pub class: ClassName<'a>,
    /// The simple name.
    pub name: Mutf8<'a>,
    /// The declared parameters and result.
    pub ty: MethodType<'a>,
}

impl fmt::Display for MethodRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}{}", self.class.dotted(), self.name, self.ty)
    }
}
