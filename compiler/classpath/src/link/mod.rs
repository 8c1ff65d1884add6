//! Classes joined to their ancestors: layout, resolution and selection (JVMS 5.3.5 and 5.4).
//!
//! Nothing here finds a class by name, so the compiler and the runtime, which do that differently,
//! get the same offsets and vtable indices from the same code.

mod access;
mod binder;
mod fields;
mod resolve;
mod vtable;

use std::sync::{Arc, OnceLock};
use std::{fmt, iter, ptr};

pub use access::{Accessor, Fault};
pub use binder::{Binder, Scope, binding_of, element_class};
pub use fields::FieldArea;
use fields::FieldLayout;
use oatmill_model::layout::OBJECT_ALIGNMENT;
use oatmill_model::{ClassName, Mutf8};
pub use resolve::{LinkedField, LinkedMethod, Selection};
use rustc_hash::FxHashSet;
use vtable::Slots;

use crate::class::Signature;
use crate::{AccessFlags, Class, Code, Error};

/// The longest chain of supertypes that a class may have above it.
pub const MAX_HEIGHT: u32 = 512;
/// The most interfaces that a class may implement, directly or not.
pub const MAX_INTERFACES: usize = 1024;

const WORD_SIZE: u32 = 4;

/// The interfaces that every array implements.
pub const ARRAY_INTERFACES: [ClassName<'_>; 2] =
    [ClassName::plain("java/lang/Cloneable"), ClassName::plain("java/io/Serializable")];

/// Why a class cannot be used. A class fails as the first of its supertypes that fails.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// No class has this name.
    #[error("class {0} is missing")]
    Missing(Arc<str>),
    /// A class cannot be loaded.
    #[error(transparent)]
    Damaged(Error),
    /// A class is its own ancestor.
    #[error("the hierarchy is circular")]
    Circular,
    /// A class passes [`MAX_HEIGHT`] or [`MAX_INTERFACES`].
    #[error(
        "the hierarchy is over the limit of {MAX_HEIGHT} levels or {MAX_INTERFACES} interfaces"
    )]
    TooLarge,
    /// A class may not use a supertype of its own.
    #[error("{0}")]
    Inaccessible(Arc<str>),
    /// A class extends or overrides what it may not.
    #[error("{0}")]
    Incompatible(Arc<str>),
}

impl LinkError {
    pub(crate) fn missing(name: ClassName<'_>) -> Self {
        Self::Missing(name.dotted().to_string().into())
    }
}

/// Where a class was defined, as far as access depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Domain {
    /// Tells its loader from others.
    pub loader: u32,
    /// Whether other loaders' classes may use its package.
    pub is_exported: bool,
}

/// A run-time package: a package's name under one loader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the type explains its fields")]
pub struct Package<'a> {
    pub loader: u32,
    pub name: &'a [u8],
}

impl Package<'_> {
    /// Whether code in this package may name the class (JVMS 5.4.4).
    pub fn can_access(self, class: &LinkedClass) -> bool {
        let is_reachable = class.domain.is_exported || self.loader == class.domain.loader;
        class.is_public() && is_reachable || self == class.package()
    }
}

/// What the compiler's verification has against a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Standing {
    /// Its proof needs a class that is missing.
    Undecided,
    /// Its code must never run.
    Invalid,
}

/// A class whose supertypes are all present and legal, with its layout.
pub struct LinkedClass {
    class: Arc<Class>,
    domain: Domain,
    superclass: Option<Arc<Self>>,
    interfaces: Box<[Arc<Self>]>,
    own_interface_count: usize,
    depth: u32,
    /// The length of the longest chain of supertypes above it.
    height: u32,
    slots: Slots,
    fields: FieldLayout,
    has_finalizer: bool,
    standing: OnceLock<Standing>,
}

impl LinkedClass {
    /// Joins a class to the classes that its superclass and its direct interfaces name.
    pub fn new(
        class: Arc<Class>,
        domain: Domain,
        superclass: Option<Arc<Self>>,
        interfaces: &[Arc<Self>],
    ) -> Result<Self, LinkError> {
        let parent = superclass.as_deref();
        let supertypes = || superclass.iter().chain(interfaces);
        let (all, own_interface_count) = all_interfaces(parent, interfaces);
        let mut linked = Self {
            domain,
            interfaces: all,
            own_interface_count,
            depth: parent.map_or(0, |parent| parent.depth + 1),
            height: supertypes().map(|supertype| supertype.height + 1).max().unwrap_or(0),
            slots: Slots::default(),
            fields: FieldLayout::default(),
            has_finalizer: own_finalizer(&class)
                .unwrap_or(parent.is_some_and(|parent| parent.has_finalizer)),
            standing: OnceLock::new(),
            superclass: superclass.clone(),
            class,
        };
        if linked.height > MAX_HEIGHT || linked.interfaces.len() > MAX_INTERFACES {
            return Err(LinkError::TooLarge);
        }
        parent.iter().try_for_each(|parent| linked.check_supertype(parent, false))?;
        interfaces.iter().try_for_each(|interface| linked.check_supertype(interface, true))?;
        linked.slots = Slots::assign(&linked)?;
        linked.fields = FieldLayout::new(&linked);
        Ok(linked)
    }

    fn check_supertype(&self, supertype: &Self, as_interface: bool) -> Result<(), LinkError> {
        let own = &self.class;
        let Some(fault) = supertype.fault_as_supertype(own, self.domain.loader, as_interface)
        else {
            return Ok(());
        };
        let verb = if as_interface && !own.is_interface() { "implement" } else { "extend" };
        let (own, other) = (own.name().dotted(), supertype.class.name().dotted());
        let message = format!("{own} cannot {verb} {other}, which {fault}").into();
        Err(match fault {
            Fault::Inaccessible => LinkError::Inaccessible(message),
            _ => LinkError::Incompatible(message),
        })
    }

    /// The parsed class.
    pub fn class(&self) -> &Arc<Class> {
        &self.class
    }

    /// The direct superclass, which for an interface is `Object`.
    pub fn superclass(&self) -> Option<&Self> {
        self.superclass.as_deref()
    }

    /// This class, then each of its superclasses.
    pub fn ancestry(&self) -> impl Iterator<Item = &Self> + Clone {
        iter::successors(Some(self), |class| class.superclass())
    }

    /// Every superinterface, once.
    pub fn interfaces(&self) -> impl Iterator<Item = &Self> + Clone {
        self.interfaces.iter().map(Arc::as_ref)
    }

    /// The direct superinterfaces and theirs, depth first.
    fn own_interfaces(&self) -> impl Iterator<Item = &Self> + Clone {
        self.interfaces().take(self.own_interface_count)
    }

    /// The number of superclasses.
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// The size of an instance in bytes, a multiple of the object alignment.
    pub fn instance_size(&self) -> u32 {
        let end = self.injected_word().map(|offset| offset + WORD_SIZE);
        end.unwrap_or(self.instance_fields().end).next_multiple_of(OBJECT_ALIGNMENT)
    }

    /// The offset of a word after its fields that only the runtime knows of, if it needs one.
    /// A `Class` keeps the address of its record there.
    pub fn injected_word(&self) -> Option<u32> {
        let is_needed = self.has_finalizer || self.class.name() == binder::CLASS;
        is_needed.then(|| self.instance_fields().end.next_multiple_of(WORD_SIZE))
    }

    /// If it has a finalizer, the word that says whether an instance has been through `Object`'s
    /// constructor (JLS 12.6.1).
    pub fn constructed_offset(&self) -> Option<u32> {
        self.injected_word().filter(|_| self.has_finalizer)
    }

    /// Whether initialising it may run code: its own, or that of a supertype.
    pub fn has_initializer(&self) -> bool {
        let initializer = Signature::new(Mutf8(b"<clinit>"), Mutf8(b"()V"));
        let mut classes = self.ancestry().chain(self.interfaces());
        classes.any(|it| it.class.declared_method(initializer).is_some())
    }

    /// Whether an instance has a `finalize` that does something.
    pub fn has_finalizer(&self) -> bool {
        self.has_finalizer
    }

    /// Notes what verification has against it. That must come before any code is compiled.
    pub fn doubt(&self, standing: Standing) {
        self.standing.get_or_init(|| standing);
    }

    /// What has been noted against it.
    pub fn standing(&self) -> Option<Standing> {
        self.standing.get().copied()
    }

    /// Whether anything has been noted against it or a supertype, so that its first use may throw.
    pub fn may_fail_verification(&self) -> bool {
        self.ancestry().chain(self.interfaces()).any(|class| class.standing().is_some())
    }

    /// Whether it is `other` or has that as a superclass or superinterface.
    pub fn is_subtype_of(&self, other: &Self) -> bool {
        match other.class.is_interface() {
            true => self == other || self.interfaces().any(|interface| interface == other),
            false => self.ancestry().find(|class| class.depth <= other.depth) == Some(other),
        }
    }

    /// Its run-time package.
    pub fn package(&self) -> Package<'_> {
        Package { loader: self.domain.loader, name: self.class.package() }
    }

    /// Whether both are in one run-time package.
    pub fn shares_package(&self, other: &Self) -> bool {
        self.package() == other.package()
    }

    /// Whether no class can extend it.
    pub fn is_final(&self) -> bool {
        self.class.flags().contains(AccessFlags::FINAL)
    }

    fn is_public(&self) -> bool {
        self.class.flags().contains(AccessFlags::PUBLIC)
    }
}

/// Classes are equal only to themselves: two loaders may each define one from the same bytes.
impl PartialEq for LinkedClass {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl fmt::Debug for LinkedClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.class.fmt(f)
    }
}

/// The interfaces that `direct` leads to, depth first, and how many they are; then those that only
/// the superclass has.
fn all_interfaces(
    parent: Option<&LinkedClass>,
    direct: &[Arc<LinkedClass>],
) -> (Box<[Arc<LinkedClass>]>, usize) {
    let mut seen = FxHashSet::default();
    let mut is_new = |interface: &&Arc<LinkedClass>| seen.insert(Arc::as_ptr(interface));
    let own = direct.iter().flat_map(|it| iter::once(it).chain(&it.interfaces));
    let mut all: Vec<_> = own.filter(&mut is_new).take(MAX_INTERFACES + 1).cloned().collect();
    let own_count = all.len();
    all.extend(parent.into_iter().flat_map(|it| &it.interfaces).filter(is_new).cloned());
    (all.into(), own_count)
}

/// Whether the class's own `finalize`, if it has one, does more than return.
fn own_finalizer(class: &Class) -> Option<bool> {
    const JVM_RETURN: &[u8] = &[0xb1];
    const DEX_RETURN: &[u8] = &[0x0e, 0];
    let method = class.declared_method(Signature::new(Mutf8(b"finalize"), Mutf8(b"()V")))?;
    vtable::is_virtual(method).then(|| match method.code() {
        Ok(Some(code @ Code::Jvm(_))) => code.bytes() != JVM_RETURN,
        Ok(Some(code @ Code::Dex(_))) => code.bytes() != DEX_RETURN,
        _ => true,
    })
}
