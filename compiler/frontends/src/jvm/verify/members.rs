//! Field accesses, calls and construction, and the protected check on each (JVMS 4.10.1.8).

use oatmill_classpath::link::LinkedClass;
use oatmill_classpath::{AccessFlags, Member};
use oatmill_model::{CallKind, FieldAccess, Mutf8};

use super::constants::{Callee, Field, Signature};
use super::{Machine, Way};
use crate::rejection::{Result, require};
use crate::verify::{Lookup, Ref, Type};

const THIS: Type = Type::Object(Ref::OWN);

impl<'c> Machine<'_, 'c> {
    pub(super) fn field(&mut self, access: FieldAccess, index: u16) -> Result<()> {
        let &Field { reference, class, ty } = self.constants.field(self.types, index)?;
        let own = self.method.class();
        // A constructor may fill its own fields before it calls another.
        let is_early = |operand| {
            (access, operand, class) == (FieldAccess::Put, Type::FreshThis, Ref::OWN)
                && own.find_field(reference.name, reference.ty).is_some()
        };
        if access.is_put() {
            let value = self.frame.pop()?;
            // HotSpot's inference lets it fill them with itself too.
            let is_this = self.way == Way::Inference && is_early(value);
            self.expect(if is_this { THIS } else { value }, ty)?;
        }
        if !access.is_static() {
            require!(reference.class.rank() == 0, "{reference} is a field of an array");
            let object = self.frame.pop()?;
            if !is_early(object) {
                self.expect(object, Type::Object(class))?;
                let checked = self.check_protected((class, reference.name), object, |class| {
                    let found = class.resolve_field(reference.name, reference.ty)?;
                    Some((found.holder, *found.field))
                });
                checked.map_err(|cause| match access.is_put() {
                    true => cause.known_as("Bad access to protected data in putfield"),
                    false => cause.known_as("Bad access to protected data in getfield"),
                })?;
            }
        }
        if access.is_put() { Ok(()) } else { self.frame.push(ty) }
    }

    pub(super) fn invoke(&mut self, kind: CallKind, index: u16) -> Result<()> {
        let callee = self.constants.callee(self.types, kind, index)?;
        let is_construction = kind == CallKind::Special && callee.reference.name == "<init>";
        if kind == CallKind::Special && !is_construction {
            self.check_special(callee)?;
        }
        self.pop_arguments(&callee.signature)?;
        match kind {
            CallKind::Static => {}
            _ if is_construction => self.construct(callee)?,
            CallKind::Special | CallKind::Super => _ = self.pop(THIS)?,
            CallKind::Interface => _ = self.pop(Type::Object(callee.class))?,
            CallKind::Virtual => {
                let receiver = self.pop(Type::Object(callee.class))?;
                // An array makes `clone` public.
                if callee.reference.name != "clone" || !self.types.is_array(receiver, |_| true)? {
                    self.check_protected_call(callee, receiver)?;
                }
            }
        }
        callee.signature.result.map_or(Ok(()), |result| self.frame.push(result))
    }

    pub(super) fn invoke_dynamic(&mut self, index: u16) -> Result<()> {
        let signature = self.constants.site(self.types, index)?;
        self.pop_arguments(signature)?;
        signature.result.map_or(Ok(()), |result| self.frame.push(result))
    }

    fn pop_arguments(&mut self, signature: &Signature<'_>) -> Result<()> {
        signature.params.iter().rev().try_for_each(|&param| self.pop(param).map(drop))
    }

    /// `invokespecial` reaches only this class, its superclasses and its direct interfaces.
    fn check_special(&mut self, callee: &Callee<'_>) -> Result<()> {
        let (own, named) = (self.method.class(), callee.reference.class);
        require!(
            callee.class == Ref::OWN
                || own.superclass().into_iter().chain(own.interfaces()).any(|name| name == named)
                || self.types.is_assignable(Ref::OWN, callee.class)? && !callee.names_interface,
            "invokespecial names {}, which is no superclass and no direct interface",
            named.dotted()
        );
        Ok(())
    }

    /// Pops a constructor's receiver, which from then on is an object like any other.
    fn construct(&mut self, callee: &Callee<'_>) -> Result<()> {
        let receiver = self.frame.pop()?;
        let (class, may_be_inherited) = match receiver {
            Type::FreshThis => (Ref::OWN, true),
            Type::Fresh(position) => {
                let index = [1, 2].map(|byte| self.code.bytes[position as usize + byte]);
                (self.constants.class(self.types, u16::from_be_bytes(index))?, false)
            }
            _ => return Err(self.mismatch("an unconstructed object", receiver)),
        };
        let is_inherited = self.method.class().superclass() == Some(callee.reference.class);
        require!(
            callee.class == class || may_be_inherited && is_inherited,
            "{} cannot construct {}",
            callee.reference,
            self.types.describe(Type::Object(class))
        );
        self.check_protected_call(callee, Type::Object(class))?;
        self.frame.is_unconstructed &= receiver != Type::FreshThis;
        self.types.spend(self.frame.replace(receiver, Type::Object(class)))
    }

    fn check_protected_call(&mut self, callee: &Callee<'_>, receiver: Type) -> Result<()> {
        self.check_protected((callee.class, callee.reference.name), receiver, |class| {
            let found = class.resolve_method(callee.reference.name, callee.reference.ty)?;
            Some((found.holder, *found.method))
        })
    }

    /// A protected member of a superclass in another package is only for this class's instances.
    #[inline]
    fn check_protected(
        &mut self,
        (named, member): (Ref, Mutf8<'_>),
        object: Type,
        resolve: impl FnOnce(&'c LinkedClass) -> Option<(&'c LinkedClass, Member<'c>)>,
    ) -> Result<()> {
        if object == THIS {
            return Ok(());
        }
        self.types.note_use(named, member);
        if !self.types.names_superclass(named) {
            return Ok(());
        }
        let (Some(own), Some(Lookup::Found(named))) =
            (self.types.subject.linked, self.types.find(named)?)
        else {
            return Ok(());
        };
        let is_guarded = |(holder, member): &(&LinkedClass, Member<'_>)| {
            member.flags().contains(AccessFlags::PROTECTED)
                && own.is_subtype_of(named)
                && !own.shares_package(holder)
        };
        match resolve(named).filter(is_guarded) {
            Some((holder, member)) => self.check_own_instance(object, holder, member.name()),
            None => Ok(()),
        }
    }

    fn check_own_instance(
        &mut self,
        object: Type,
        holder: &LinkedClass,
        member: Mutf8<'_>,
    ) -> Result<()> {
        // Else it would pass in an interface, as any object does.
        require!(
            object != Type::OBJECT && self.types.fits(object, THIS)?,
            as "Bad access to protected data",
            "the protected {}.{member} is used on {}, which is not of this class",
            holder.class().name().dotted(),
            self.types.describe(object)
        );
        Ok(())
    }
}
