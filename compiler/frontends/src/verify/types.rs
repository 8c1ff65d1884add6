//! The types of values. Those of references are numbered, so that each name is hashed only once.
//!
//! Where paths meet, a reference gets the *union* of its types, and not a common superclass. That
//! loads no class, and loses nothing: a use must suit each member.

use std::fmt;

use indexmap::IndexSet;
use oatmill_classpath::ImplicitCast;
use oatmill_ir::{Arena, ArenaMap, ArenaVec, arena_map};
use oatmill_model::{ClassName, FieldType, Kind, Mutf8, Storage};

use super::conditions::Condition;
use super::{Hierarchy, Lookup, Subject};
use crate::rejection::{Result, require};

/// The limit on the types that are compared, copied or stored for one class.
const MAX_STEPS: usize = 1 << 28;
/// So what is stored stays under 256 MiB.
const STEPS_PER_STORED_TYPE: usize = 8;
/// How many members of a union a message names.
const SHOWN_MEMBERS: usize = 3;

/// What a local, a stack slot or a register holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Type {
    /// Nothing that can be used.
    #[default]
    Top,
    Int,
    Long,
    Float,
    Double,
    /// The second slot of a `long` or a `double`.
    Half,
    Null,
    /// An array, or an object on which a constructor has run.
    Object(Ref),
    /// What the instruction at this position has allocated, before a constructor runs on it.
    Fresh(u32),
    /// A constructor's receiver, before it calls another constructor.
    FreshThis,
    /// Where the subroutine call with this number returns to.
    ReturnAddress(u32),
}

impl Type {
    pub(crate) const OBJECT: Self = Self::Object(Ref::OBJECT);

    /// The widest type that values of a kind are used as.
    pub(crate) fn of_kind(kind: Kind) -> Self {
        [Self::Int, Self::Long, Self::Float, Self::Double, Self::OBJECT][kind as usize]
    }

    pub(crate) fn is_wide(self) -> bool {
        matches!(self, Self::Long | Self::Double)
    }

    /// Whether it is a reference, constructed or not.
    pub(crate) fn is_reference(self) -> bool {
        matches!(self, Self::Null | Self::Object(_) | Self::Fresh(_) | Self::FreshThis)
    }
}

/// Names a class, an array type or a union of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Ref(u32);

impl Ref {
    /// The class that is being verified.
    pub(crate) const OWN: Self = Self(0);
    pub(crate) const OBJECT: Self = Self(1);
}

/// What an array holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Element {
    Primitive(Storage),
    Ref(Ref),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shape<'a> {
    Class(ClassName<'a>),
    Array(Element),
    /// Two or more in ascending order, none of which is a union or `Object`.
    Union(&'a [Ref]),
}

/// The reference types of one class's code.
pub(crate) struct Types<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) subject: Subject<'a>,
    /// Whether an array passes for any interface, as any other object does.
    pub(crate) arrays_fit_interfaces: bool,
    /// What has been assumed of unknown classes, if that is wanted.
    pub(super) conditions: Option<IndexSet<Condition<'a>>>,
    /// Those that DEX code needs to be valid.
    pub(crate) casts: Vec<ImplicitCast>,
    hierarchy: &'a dyn Hierarchy,
    /// Each type, and its class once that has been looked for.
    rows: ArenaVec<'a, (Shape<'a>, Option<Lookup<'a>>)>,
    numbers: ArenaMap<'a, Shape<'a>, Ref>,
    joins: ArenaMap<'a, (Ref, Ref), Ref>,
    /// The names of the subject's superclasses have the numbers from `OBJECT` up to this one.
    last_superclass: Ref,
    has_assumed: bool,
    is_interrupted: bool,
    steps: usize,
}

impl<'a> Types<'a> {
    pub(super) fn new(arena: &'a Arena, subject: Subject<'a>, known: &'a dyn Hierarchy) -> Self {
        let own = Shape::Class(subject.class.name());
        let mut types = Self {
            arena,
            subject,
            arrays_fit_interfaces: true,
            conditions: None,
            casts: Vec::new(),
            hierarchy: known,
            rows: ArenaVec::with_capacity_in(28, arena),
            numbers: arena_map(arena),
            joins: arena_map(arena),
            last_superclass: Ref::OBJECT,
            has_assumed: subject.linked.is_none(),
            is_interrupted: false,
            steps: 0,
        };
        types.numbers.reserve(types.rows.capacity());
        types.rows.push((own, Some(subject.linked.map_or(Lookup::Unknown, Lookup::Found))));
        types.class(ClassName::OBJECT);
        if !subject.is_hidden {
            types.numbers.entry(own).or_insert(Ref::OWN);
        }
        for ancestor in subject.linked.iter().flat_map(|linked| linked.ancestry().skip(1)) {
            types.last_superclass = types.class(ancestor.class().name()).max(types.last_superclass);
        }
        types
    }

    /// Whether the verdict rests on a class that is unknown.
    pub(super) fn has_assumed(&self) -> bool {
        self.has_assumed
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.is_interrupted
    }

    /// Counts work that can outgrow the code.
    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        require!(self.steps <= MAX_STEPS, "the class takes over {MAX_STEPS} steps to verify");
        Ok(())
    }

    /// Counts types that are about to be stored.
    pub(crate) fn spend_room(&mut self, types: usize) -> Result<()> {
        self.spend(types * STEPS_PER_STORED_TYPE)
    }

    /// The class or array type that a loader means by a name.
    pub(crate) fn class(&mut self, name: ClassName<'_>) -> Ref {
        let dimensions = name.rank();
        let innermost = match &name.bytes()[dimensions..] {
            _ if dimensions == 0 => return self.number(Shape::Class(name)),
            [b'L', name @ .., b';'] => {
                Element::Ref(self.number(Shape::Class(ClassName(Mutf8(name)))))
            }
            letter => Element::Primitive(Storage::from_letter(letter[0]).expect("a descriptor")),
        };
        let innermost = self.array(innermost);
        (1..dimensions).fold(innermost, |inner, _| self.array(Element::Ref(inner)))
    }

    /// The type that an instruction means by a name, which may be a hidden class's own.
    pub(crate) fn operand(&mut self, name: ClassName<'_>) -> Ref {
        let own = Some(self.subject.class.name());
        match self.subject.is_hidden {
            true if Some(name) == own => Ref::OWN,
            true if name.component().and_then(FieldType::class) == own => {
                self.array(Element::Ref(Ref::OWN))
            }
            _ => self.class(name),
        }
    }

    pub(crate) fn named(&mut self, name: &str) -> Type {
        Type::Object(self.class(ClassName::plain(name)))
    }

    pub(crate) fn throwable(&mut self) -> Type {
        Type::Object(self.class(ClassName::THROWABLE))
    }

    pub(crate) fn of_field(&mut self, ty: FieldType<'_>) -> Type {
        ty.class().map_or(Type::of_kind(ty.kind()), |name| Type::Object(self.class(name)))
    }

    pub(crate) fn array(&mut self, element: Element) -> Ref {
        self.number(Shape::Array(element))
    }

    /// Must be told of each member that is used on an object which may not be of the subject's class.
    #[inline]
    pub(crate) fn note_use(&mut self, class: Ref, member: Mutf8<'_>) {
        if let Some(conditions) = &mut self.conditions
            && let (Shape::Class(name), false) = (self.rows[class.0 as usize].0, class == Ref::OWN)
        {
            conditions.insert(Condition::unprotected(name, member));
        }
    }

    /// Whether it has the name of one of the subject's superclasses.
    pub(crate) fn names_superclass(&self, class: Ref) -> bool {
        (Ref::OBJECT..=self.last_superclass).contains(&class)
    }

    /// What is known of a value that has one type or the other.
    #[inline]
    pub(crate) fn join(&mut self, one: Type, other: Type) -> Type {
        match (one, other) {
            _ if one == other => one,
            (Type::Null, object @ Type::Object(_)) | (object @ Type::Object(_), Type::Null) => {
                object
            }
            (Type::Object(one), Type::Object(other)) => Type::Object(self.join_refs(one, other)),
            _ => Type::Top,
        }
    }

    fn join_refs(&mut self, one: Ref, other: Ref) -> Ref {
        if let Some(&known) = self.joins.get(&(one, other)) {
            return known;
        }
        let joined = self.union(self.members(one).chain(self.members(other)).collect());
        self.joins.insert((one, other), joined);
        joined
    }

    /// The union of one or more types that are not unions.
    pub(super) fn union(&mut self, mut members: Vec<Ref>) -> Ref {
        let is_spent = self.spend_room(members.len()).is_err();
        members.sort();
        members.dedup();
        match members[..] {
            [only] => only,
            _ if is_spent || members.contains(&Ref::OBJECT) => Ref::OBJECT,
            _ => self.number(Shape::Union(&members)),
        }
    }

    /// The members of a union, or else the type itself.
    pub(super) fn members(&self, ty: Ref) -> impl Iterator<Item = Ref> + use<'a> {
        let (only, members) = match self.shape(ty) {
            Shape::Union(members) => (None, members),
            _ => (Some(ty), &[][..]),
        };
        only.into_iter().chain(members.iter().copied())
    }

    pub(super) fn shape(&self, ty: Ref) -> Shape<'a> {
        self.rows[ty.0 as usize].0
    }

    /// The class of a type that has a name. An array has none.
    pub(crate) fn find(&mut self, ty: Ref) -> Result<Option<Lookup<'a>>> {
        let (Shape::Class(name), known) = &mut self.rows[ty.0 as usize] else { return Ok(None) };
        let lookup = *known.get_or_insert_with(|| self.hierarchy.find(*name));
        self.has_assumed |= matches!(lookup, Lookup::Unknown);
        self.is_interrupted |= matches!(lookup, Lookup::Failed);
        require!(!self.is_interrupted, "{name} cannot be loaded");
        Ok(Some(lookup))
    }

    /// Whether it is a class that is absent, or an array of one.
    pub(crate) fn is_absent(&mut self, mut ty: Ref) -> Result<bool> {
        while let Shape::Array(Element::Ref(element)) = self.shape(ty) {
            ty = element;
        }
        Ok(matches!(self.find(ty)?, Some(Lookup::Absent)))
    }

    fn number(&mut self, shape: Shape<'_>) -> Ref {
        let numbers: &ArenaMap<'_, Shape<'_>, Ref> = &self.numbers;
        if let Some(&known) = numbers.get(&shape) {
            return known;
        }
        let shape = match shape {
            Shape::Class(name) => {
                Shape::Class(ClassName(Mutf8(self.arena.alloc_slice_copy(name.bytes()))))
            }
            Shape::Array(element) => Shape::Array(element),
            Shape::Union(members) => Shape::Union(self.arena.alloc_slice_copy(members)),
        };
        let new = Ref(self.rows.len() as u32);
        self.rows.push((shape, None));
        self.numbers.insert(shape, new);
        new
    }

    /// A type in the words of a message.
    pub(crate) fn describe(&self, ty: Type) -> impl fmt::Display {
        fmt::from_fn(move |f| match ty {
            Type::Top => f.write_str("no usable value"),
            Type::Int => f.write_str("an int"),
            Type::Long => f.write_str("a long"),
            Type::Float => f.write_str("a float"),
            Type::Double => f.write_str("a double"),
            Type::Half => f.write_str("half of a long or a double"),
            Type::Null => f.write_str("null"),
            Type::Object(ty) => self.spell(ty, f),
            Type::Fresh(position) => write!(f, "the unconstructed object from offset {position}"),
            Type::FreshThis => f.write_str("the unconstructed this"),
            Type::ReturnAddress(_) => f.write_str("a return address"),
        })
    }

    fn spell(&self, ty: Ref, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape(ty) {
            Shape::Class(name) => write!(f, "{}", name.dotted()),
            Shape::Array(Element::Primitive(storage)) => write!(f, "{}[]", storage.name()),
            Shape::Array(Element::Ref(inner)) => {
                self.spell(inner, f).and_then(|()| write!(f, "[]"))
            }
            Shape::Union(members) => {
                for (place, &member) in members.iter().take(SHOWN_MEMBERS).enumerate() {
                    f.write_str(if place == 0 { "" } else { " or " })?;
                    self.spell(member, f)?;
                }
                f.write_str(if members.len() > SHOWN_MEMBERS { " or others" } else { "" })
            }
        }
    }
}
