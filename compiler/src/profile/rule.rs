//! One line of a text profile, as ART's `profman` and Android's `profgen` read it.

use oatmill_ir::Receivers;
use oatmill_model::{ClassName, FieldType, MethodRef, MethodType, Mutf8};

pub(super) const MEGAMORPHIC: &[u8] = b"megamorphic_types";
pub(super) const MISSING: &[u8] = b"missing_types";

bitflags::bitflags! {
    /// When and how much a method ran.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u8 {
        /// Often.
        const HOT = 1;
        /// During start-up.
        const STARTUP = 1 << 1;
        /// After start-up.
        const POST_STARTUP = 1 << 2;
    }
}

pub(super) const LETTERS: [(u8, Flags); 3] =
    [(b'H', Flags::HOT), (b'S', Flags::STARTUP), (b'P', Flags::POST_STARTUP)];

/// The receivers of some calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cache<'t> {
    /// Their classes, the most frequent first.
    Seen(Vec<ClassName<'t>>),
    /// Too many classes to list.
    Megamorphic,
    /// A class that has no name.
    Missing,
}

impl<'t> Cache<'t> {
    /// Adds the receivers of other calls.
    pub(super) fn merge(&mut self, other: Self) {
        match other {
            Self::Seen(classes) => classes.into_iter().for_each(|class| self.add(class)),
            _ if *self == Self::Missing => {}
            _ => *self = other,
        }
    }

    fn add(&mut self, class: ClassName<'t>) {
        match self {
            Self::Seen(classes) if classes.contains(&class) => {}
            Self::Seen(classes) if classes.len() < Receivers::MAX_CLASSES => classes.push(class),
            Self::Seen(_) => *self = Self::Megamorphic,
            Self::Megamorphic | Self::Missing => {}
        }
    }
}

/// The class that calls name, or `None` for every call, and their receivers.
pub(super) type Group<'t> = (Option<ClassName<'t>>, Cache<'t>);

/// A class's descriptor, a method's name, its parameters and its result. Any may hold wildcards.
pub(super) type Pattern<'t> = [&'t [u8]; 4];

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Rule<'t> {
    /// The descriptor of classes that start-up uses. It may hold wildcards.
    Classes(&'t [u8]),
    /// Likewise, and the flags of all their methods.
    WholeClasses(&'t [u8], Flags),
    Method(MethodRef<'t>, Flags, Vec<Group<'t>>),
    Methods(Pattern<'t>, Flags),
}

type Parsed<T> = Result<T, &'static str>;

impl<'t> Rule<'t> {
    /// Reads a line in modified UTF-8, which is neither blank nor a comment.
    pub(super) fn parse(mut line: &'t [u8]) -> Parsed<Self> {
        if !Mutf8(line).is_valid() {
            return Err("this is not text in UTF-8");
        }
        // It names the app that a boot image's sample came from.
        if line.starts_with(b"{") {
            line = split(line, b"}").ok_or("the `{` is never closed")?.1;
        }
        let mut flags = Flags::empty();
        while let Some(&(_, flag)) = LETTERS.iter().find(|it| line.first() == Some(&it.0)) {
            (flags, line) = (flags | flag, &line[1..]);
        }
        let Some((class, member)) = split(line, b"->") else {
            check_class(line)?;
            return flags.is_empty().then_some(Self::Classes(line)).ok_or("a class takes no flags");
        };
        check_class(class)?;
        let flags = if flags.is_empty() { Flags::HOT } else { flags };
        if member == b"*" {
            return Ok(Self::WholeClasses(class, flags));
        }
        let (member, groups) = match split(member, b"+") {
            Some((member, caches)) => (member, groups(caches)?),
            None => (member, Vec::new()),
        };
        let (name, rest) = split(member, b"(")
            .filter(|(name, _)| !name.is_empty())
            .ok_or("expected a method such as `size()I` after `->`")?;
        let (params, result) = split(rest, b")")
            .filter(|(_, result)| !result.is_empty())
            .ok_or("expected `)` and the result's type")?;
        let (pattern, ty) = ([class, name, params, result], &member[name.len()..]);
        let ty = MethodType::parse(Mutf8(ty));
        if ty.is_none() && !has_wildcard(rest) {
            return Err("expected a type such as `(ILjava/lang/String;)V`");
        }
        Ok(match class_name(class).zip(ty).filter(|_| !pattern.into_iter().any(has_wildcard)) {
            Some((class, ty)) => {
                Self::Method(MethodRef { class, name: Mutf8(name), ty }, flags, groups)
            }
            None if groups.is_empty() => Self::Methods(pattern, flags),
            None => return Err("a rule with wildcards takes no receivers"),
        })
    }

    /// Whether it stands for methods or classes that it does not name.
    pub(super) fn is_pattern(&self) -> bool {
        match self {
            Self::Classes(classes) => has_wildcard(classes),
            Self::Method(..) => false,
            Self::WholeClasses(..) | Self::Methods(..) => true,
        }
    }
}

pub(super) fn has_wildcard(text: &[u8]) -> bool {
    text.iter().any(|byte| b"*?".contains(byte))
}

pub(super) fn class_name(descriptor: &[u8]) -> Option<ClassName<'_>> {
    FieldType::parse(Mutf8(descriptor))?.class()
}

fn check_class(text: &[u8]) -> Parsed<()> {
    let is_pattern = has_wildcard(text) && b"L[*?".contains(&text[0]) && !text.contains(&b'(');
    match is_pattern || class_name(text).is_some() {
        true => Ok(()),
        false => {
            Err("expected a class such as `Ljava/lang/String;`, after any of the flags H, S and P")
        }
    }
}

/// Reads `LA;,LB;` or `]LDeclared;LA;,LB;]LOther;megamorphic_types`.
fn groups(text: &[u8]) -> Parsed<Vec<Group<'_>>> {
    fn group(text: &[u8]) -> Parsed<Group<'_>> {
        let end = text.iter().position(|&byte| byte == b';').map_or(0, |last| last + 1);
        let declared = class_name(&text[..end]).ok_or("expected a class after `]`")?;
        Ok((Some(declared), cache(&text[end..])?))
    }
    match text.strip_prefix(b"]") {
        Some(groups) => groups.split(|&byte| byte == b']').map(group).collect(),
        None => Ok(vec![(None, cache(text)?)]),
    }
}

fn cache(text: &[u8]) -> Parsed<Cache<'_>> {
    const EXPECTED: &str = "expected receivers such as `La/B;,La/C;` or `megamorphic_types`";
    let mut cache = Cache::Seen(Vec::new());
    for item in text.split(|&byte| byte == b',').filter(|item| !item.is_empty()) {
        match item {
            MEGAMORPHIC => cache.merge(Cache::Megamorphic),
            MISSING => cache.merge(Cache::Missing),
            _ => cache.add(class_name(item).ok_or(EXPECTED)?),
        }
    }
    Ok(cache)
}

/// What comes before the first `separator`, and what after.
fn split<'t>(text: &'t [u8], separator: &[u8]) -> Option<(&'t [u8], &'t [u8])> {
    let start = text.windows(separator.len()).position(|window| window == separator)?;
    Some((&text[..start], &text[start + separator.len()..]))
}
