//! What a class may extend, and which members its code may use (JVMS 5.3.5 and 5.4.4).

use oatmill_model::CallKind;

use super::{LinkedClass, LinkedMethod, Package, Selection};
use crate::{AccessFlags, Class, Constants, Member, Method};

/// From this class version on, only initialisers may write final fields.
const STRICT_FINALS_VERSION: u16 = 53;
/// The classes whose native methods with variable arguments take any signature (JVMS 2.9.3).
const POLYMORPHIC: [&str; 2] = ["java/lang/invoke/MethodHandle", "java/lang/invoke/VarHandle"];

/// Why a class may not have a supertype.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain them")]
pub enum Fault {
    #[error("is not an interface")]
    NotInterface,
    #[error("is an interface")]
    Interface,
    #[error("is a class")]
    Class,
    #[error("is final")]
    Final,
    #[error("is sealed")]
    Sealed,
    #[error("is not accessible")]
    Inaccessible,
}

impl LinkedClass {
    /// Whether a constructor of `other` may construct it. R8 removes those that only call their
    /// superclass's, but no class of the JDK may be left unconstructed so.
    pub fn inherits_constructors_of(&self, other: &Self) -> bool {
        self.ancestry().find(|&class| class == other || !class.class.is_dex()) == Some(other)
    }

    /// Why `class`, under this loader, may not have it as its superclass or as a superinterface.
    pub fn fault_as_supertype(
        &self,
        class: &Class,
        loader: u32,
        as_interface: bool,
    ) -> Option<Fault> {
        let package = Package { loader, name: class.package() };
        let is_permitted = self.class.permitted_subclasses().is_none()
            || self.class.permits(class.name())
                && loader == self.domain.loader
                && (class.flags().contains(AccessFlags::PUBLIC) || package == self.package());
        let faults = [
            (as_interface && !self.class.is_interface(), Fault::NotInterface),
            (!as_interface && self.class.is_interface(), Fault::Interface),
            (!as_interface && class.is_interface() && self.depth > 0, Fault::Class),
            (self.is_final(), Fault::Final),
            (!is_permitted, Fault::Sealed),
            (!package.can_access(self), Fault::Inaccessible),
        ];
        faults.into_iter().find_map(|(applies, fault)| applies.then_some(fault))
    }
}

/// The rights of one class's code.
#[derive(Clone, Copy, Debug)]
pub struct Accessor<'a> {
    /// The package that the code is in.
    pub package: Package<'a>,
    /// The class itself or, for a hidden class, its host, if that links.
    pub host: Option<&'a LinkedClass>,
    /// Whether the code is DEX, whose rules are ART's.
    pub is_dex: bool,
}

impl<'a> Accessor<'a> {
    /// Whether the code may use `holder`'s member, which it found from `named`.
    pub fn can_use(
        self,
        member: Member<'_>,
        holder: &LinkedClass,
        named: &LinkedClass,
        shares_nest: impl FnOnce(&'a LinkedClass) -> bool,
    ) -> bool {
        let flags = member.flags();
        if flags.contains(AccessFlags::PUBLIC) {
            return true;
        }
        if self.package != holder.package() {
            return flags.contains(AccessFlags::PROTECTED)
                && self.host.is_some_and(|host| {
                    let is_related = || host.is_subtype_of(named) || named.is_subtype_of(host);
                    !host.class().is_interface()
                        && host.is_subtype_of(holder)
                        && (member.is_static() || self.is_dex || is_related())
                });
        }
        !flags.contains(AccessFlags::PRIVATE)
            || self.host.is_some_and(|host| host == holder || shares_nest(host))
    }

    /// What `invokespecial`, `invoke-direct` or `invoke-super` runs, if not a constructor.
    pub fn select_special(
        self,
        named: &'a LinkedClass,
        resolved: LinkedMethod<'a>,
        kind: CallKind,
    ) -> Option<Selection<'a>> {
        let host = self.host?;
        let is_private = resolved.method.flags().contains(AccessFlags::PRIVATE);
        if kind == CallKind::Special && (self.is_dex || is_private && resolved.holder == named) {
            return is_private.then(|| resolved.into());
        }
        if !host.is_subtype_of(named) || kind == CallKind::Super && is_private {
            return None;
        }
        Some(match kind {
            _ if named.class().is_interface() => named.select_special(resolved),
            // As if dispatched on an instance of the superclass, whichever class is named.
            CallKind::Super => host.superclass()?.select(resolved),
            _ if named == host => host.select_special(resolved),
            _ => host.superclass()?.select_special(resolved),
        })
    }
}

impl Method<'_> {
    /// Whether it may write this final field.
    pub fn can_write_final(self, field: Member<'_>) -> bool {
        let initializer = if field.is_static() { "<clinit>" } else { "<init>" };
        let is_strict = matches!(
            field.class().constants(),
            Constants::Jvm(pool) if pool.version() >= STRICT_FINALS_VERSION
        );
        std::ptr::eq(field.class(), self.class()) && (!is_strict || self.name() == initializer)
    }

    /// Whether a call of it may have any descriptor.
    pub fn is_signature_polymorphic(self) -> bool {
        self.flags().contains(AccessFlags::NATIVE | AccessFlags::VARARGS)
            && POLYMORPHIC.iter().any(|class| self.class().name().0 == *class)
    }
}
