//! The objects that speculative code knows, and what it may read of them ahead of time.

use std::cell::RefCell;

use oatmill_classpath::AccessFlags;
use oatmill_ir::{Constant, KnownObject, Literal};

use super::names::Names;
use crate::classes::jdk::lang::{CALL_SITE, CLASS};
use crate::execution::prelude::*;
use crate::memory::{Loan, heap};

const STABLE: &str = "Ljdk/internal/vm/annotation/Stable;";
/// The JDK's packages and classes whose final fields no program may assign, as HotSpot takes it too.
const TRUSTED: [&[u8]; 13] = [
    b"java/lang/invoke",
    b"jdk/internal/foreign",
    b"jdk/internal/reflect",
    b"sun/invoke/util",
    b"java/lang/Boolean",
    b"java/lang/Byte",
    b"java/lang/Character",
    b"java/lang/Double",
    b"java/lang/Float",
    b"java/lang/Integer",
    b"java/lang/Long",
    b"java/lang/Short",
    b"java/lang/String",
];

pub(super) struct Objects<'a> {
    names: &'a Names<'a>,
    entries: RefCell<Vec<Entry<'a>>>,
}

struct Entry<'a> {
    operand: &'a KnownObject<'a>,
    loan: Loan,
    origin: Origin,
}

/// How an object has been reached.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    /// That of the class that leads to it. A root there keeps nothing alive that is not so anyway.
    pub(super) group: Group,
    /// For an array, how many levels of elements are assigned at most once.
    pub(super) stable_depth: usize,
}

/// The heap, while it is held still.
#[derive(Clone, Copy)]
pub(super) struct Reader<'r, 'a> {
    objects: &'r Objects<'a>,
    pub(super) proof: NoSafepoint<'r>,
}

impl From<Class> for Origin {
    fn from(class: Class) -> Self {
        Self { group: class.group(), stable_depth: 0 }
    }
}

impl<'a> Objects<'a> {
    pub(super) fn new(names: &'a Names<'a>) -> Self {
        Self { names, entries: RefCell::default() }
    }

    pub(super) fn take_loans(&self) -> Vec<Loan> {
        self.entries.take().into_iter().map(|entry| entry.loan).collect()
    }

    /// That of a known object, by its address.
    pub(super) fn root(&self, address: u32) -> Global {
        self.entry(address).0
    }

    fn entry(&self, address: u32) -> (Global, Origin) {
        let entries = self.entries.borrow();
        let entry = entries.iter().find(|it| it.operand.root == address).expect("it is known");
        (entry.loan.root(), entry.origin)
    }

    /// There is no answer once a class that the code names is dying. Nothing will run that code.
    pub(super) fn read<R>(&self, work: impl FnOnce(Reader<'_, 'a>) -> Option<R>) -> Option<R> {
        heap::holding_still(|proof| {
            (!self.names.has_dying_class()).then(|| work(Reader { objects: self, proof }))?
        })
    }
}

impl<'r, 'a> Reader<'r, 'a> {
    pub(super) fn object(self, literal: Literal<'_>) -> Option<(RawRef<'r>, Origin)> {
        let Literal::Object(known) = literal else { return None };
        let (root, origin) = self.objects.entry(known.root);
        Some((root.raw(self.proof)?, origin))
    }

    /// There is none for an object whose class has no name in this code.
    pub(super) fn literal(self, object: Option<RawRef<'_>>, origin: Origin) -> Option<Literal<'a>> {
        let Some(object) = object else { return Some(Literal::Constant(Constant::Null)) };
        let (names, mut entries) = (self.objects.names, self.objects.entries.borrow_mut());
        if let Some(entry) =
            entries.iter().find(|it| it.loan.root().compressed() == object.compressed())
        {
            return Some(Literal::Object(entry.operand));
        }
        let class = names.operand(object.class())?;
        let is_mirror = Some(object.class()) == CLASS.loaded();
        let mirrored = is_mirror.then(|| names.operand(Class::of_raw_mirror(object)?)).flatten();
        let loan = Loan::new(origin.group, object)?;
        let operand =
            names.arena.alloc(KnownObject { root: loan.root().word().0, class, mirrored });
        entries.push(Entry { operand, loan, origin });
        Some(Literal::Object(operand))
    }

    fn load(self, place: Place<'_>, origin: Origin) -> Option<Literal<'a>> {
        match place.storage() {
            Storage::Ref => self.literal(place.reference(), origin),
            storage => number(storage.kind(), place.word()),
        }
    }

    pub(super) fn mirror(self, class: Class) -> Option<Literal<'a>> {
        self.literal(Some(class.raw_mirror(self.proof)?), class.into())
    }

    /// It must be [settled](Field::is_settled).
    pub(super) fn static_value(self, field: Field) -> Option<Literal<'a>> {
        let origin =
            Origin { group: field.class.group(), stable_depth: stable_depth(field).unwrap_or(0) };
        self.load(field.static_place(self.proof), origin)
    }

    pub(super) fn field(self, holder: Literal<'_>, field: Field) -> Option<Literal<'a>> {
        let (object, origin) = self.object(holder)?;
        let place = object.class().is_subtype_of(field.class).then(|| field.place(object))?;
        let stable_depth = match stable_depth(field) {
            Some(depth) => (place.word() != 0).then_some(depth)?,
            None => is_trusted(field, object.class()).then_some(0)?,
        };
        self.load(place, Origin { stable_depth, ..origin })
    }

    pub(super) fn element(self, array: Literal<'_>, index: i32) -> Option<Literal<'a>> {
        let ((array, origin), index) = (self.object(array)?, index.cast_unsigned());
        let origin = Origin { stable_depth: origin.stable_depth.checked_sub(1)?, ..origin };
        let place = (index < array.length()).then(|| array.element(index))?;
        (place.word() != 0).then(|| self.load(place, origin))?
    }
}

pub(super) fn number<'a>(kind: Kind, bits: u64) -> Option<Literal<'a>> {
    Some(Literal::Constant(match kind {
        Kind::Int => Constant::Int(bits as i32),
        Kind::Long => Constant::Long(bits.cast_signed()),
        Kind::Float => Constant::Float(bits as u32),
        Kind::Double => Constant::Double(bits),
        Kind::Ref => return None,
    }))
}

/// For a field of the JDK's that is assigned at most once, the dimensions of its type.
fn stable_depth(field: Field) -> Option<usize> {
    let declared = field.declared();
    (field.class.loader() == Loader::boot() && declared.attributes().has_annotation(STABLE))
        .then(|| declared.ty().text().0.iter().take_while(|&&byte| byte == b'[').count())
}

/// Whether an instance field never changes once its object has been constructed.
fn is_trusted(field: Field, own: Class) -> bool {
    let class = field.class;
    let is_jdks = class.loader() == Loader::boot()
        && [class.package(), class.name().bytes()].iter().any(|name| TRUSTED.contains(name));
    let is_target =
        Some(class) == CALL_SITE.loaded() && own.name().0 != "java/lang/invoke/ConstantCallSite";
    field.declared().flags().contains(AccessFlags::FINAL)
        && (is_jdks || class.is_hidden() || class.linked().class().is_record())
        && !is_target
        && !class.reassigns_finals()
}
