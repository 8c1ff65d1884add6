//! The compiler's only window onto classes.

use serde::{Deserialize, Serialize};

use crate::{ClassName, FieldRef, MethodRef};

/// Binds symbolic references on behalf of one method.
///
/// `None` is never an error. It means that the reference is left to the runtime, which links it or
/// throws when the code is reached. A resolver answers `None` for whatever would not link: a class
/// that is missing or has a missing ancestor, a member that is absent, inaccessible or of the wrong
/// sort, a final field written from outside. By default it knows no class.
pub trait Resolver {
    /// Binds a class, which may be an array class.
    fn class(&self, _name: ClassName<'_>) -> Option<ClassBinding> {
        None
    }

    /// Binds a field for the given use.
    fn field(&self, _field: FieldRef<'_>, _access: FieldAccess) -> Option<FieldBinding<'_>> {
        None
    }

    /// Binds a call. `names_interface` is how a class file tags the reference; DEX has no such tag.
    fn method(
        &self,
        _method: MethodRef<'_>,
        _kind: CallKind,
        _names_interface: Option<bool>,
    ) -> Option<MethodBinding<'_>> {
        None
    }

    /// Whether static members of `class` can be used without an initialisation check, because the
    /// method could not be running unless it were initialised, or this thread were at that.
    fn is_initialized(&self, _class: ClassName<'_>) -> bool {
        false
    }

    /// Whether every instance of `sub` is known to be an instance of `sup`, whoever may name them.
    fn is_subtype(&self, sub: ClassName<'_>, sup: ClassName<'_>) -> bool {
        sub == sup || sup == ClassName::OBJECT
    }
}

/// The resolver that knows no class, and so leaves everything to the runtime.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unresolving;

impl Resolver for Unresolving {}

impl ClassName<'_> {
    /// Classes of the JDK whose initialisers only fill their own fields. A runtime loads them before
    /// it runs any code, so a copy of one's method needs no check unless it uses those fields.
    pub const INERT: [Self; 10] = [
        Self::plain("java/lang/Character"),
        Self::plain("java/lang/Integer"),
        Self::plain("java/lang/Long"),
        Self::plain("java/lang/Math"),
        Self::STRING,
        Self::plain("java/lang/StringLatin1"),
        Self::plain("java/lang/StringUTF16"),
        Self::plain("java/util/Arrays"),
        Self::plain("java/util/Objects"),
        Self::plain("jdk/internal/util/ArraysSupport"),
    ];
}

/// What compiled code may assume of a class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ClassBinding {
    /// The number of superclasses, for a class that is neither an interface nor an array.
    pub depth: Option<u32>,
    /// Whether every instance has exactly this class: it is final, or an array of primitives or of
    /// such a class.
    pub is_exact: bool,
    /// The size of an instance in bytes, a multiple of the object alignment. It is `None` unless
    /// allocation is just that: for an abstract class, an interface, an array, a class with a
    /// finalizer and `java.lang.Class`.
    pub instance_size: Option<u32>,
    /// Only a running program has one.
    pub record: Option<Record>,
}

/// The record of a class that is loaded. Code that knows it needs no slot, and cannot fail to link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    /// Where it lies.
    pub address: u32,
    /// Whether the class is initialised.
    pub is_ready: bool,
}

/// The four ways to use a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names are the instructions'")]
pub enum FieldAccess {
    Get,
    Put,
    GetStatic,
    PutStatic,
}

impl FieldAccess {
    /// Every access, in the order of its discriminant.
    pub const ALL: [Self; 4] = [Self::Get, Self::Put, Self::GetStatic, Self::PutStatic];

    /// The spelling in text IR and dumps.
    pub fn name(self) -> &'static str {
        ["get", "put", "get_static", "put_static"][self as usize]
    }

    /// Whether the field must be static.
    pub fn is_static(self) -> bool {
        matches!(self, Self::GetStatic | Self::PutStatic)
    }

    /// Whether the field is written.
    pub fn is_put(self) -> bool {
        matches!(self, Self::Put | Self::PutStatic)
    }
}

/// Where a field lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldBinding<'a> {
    /// The class that declares it.
    pub holder: ClassName<'a>,
    /// Bytes from the start of the object or, for a static field, of the holder's class record.
    pub offset: u32,
    /// Whether each access must happen, and in order. Besides `volatile` fields, this holds for
    /// those that the runtime changes behind the code's back: `Reference.referent`, and `System.in`,
    /// `out` and `err`.
    pub is_volatile: bool,
    /// Whether it is declared final. Reflection or `Unsafe` can still change it.
    pub is_final: bool,
    /// The address of a static field's class record, in a running program.
    pub record: Option<u32>,
}

/// The instruction that makes a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum CallKind {
    /// No receiver.
    Static,
    /// The JVM's `invokespecial` and DEX's `invoke-direct`.
    Special,
    /// DEX's `invoke-super`.
    Super,
    /// Dispatched on the receiver's class.
    Virtual,
    /// Dispatched on a receiver that must implement the named interface.
    Interface,
}

impl CallKind {
    /// Every kind, in the order of its discriminant.
    pub const ALL: [Self; 5] =
        [Self::Static, Self::Special, Self::Super, Self::Virtual, Self::Interface];

    /// The spelling in text IR and dumps.
    pub fn name(self) -> &'static str {
        ["static", "special", "super", "virtual", "interface"][self as usize]
    }

    /// Whether the first argument is a receiver.
    pub fn has_receiver(self) -> bool {
        self != Self::Static
    }

    /// Whether the receiver's class chooses the callee.
    pub fn is_dispatched(self) -> bool {
        matches!(self, Self::Virtual | Self::Interface)
    }
}

/// How a call reaches its callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MethodBinding<'a> {
    /// Only one method can be meant: the one of that name and type that this class declares.
    Direct(ClassName<'a>),
    /// Through this entry of the receiver's vtable.
    Vtable(u32),
    /// Through the receiver's dispatch cache, which also proves that it implements the interface.
    Interface,
}
