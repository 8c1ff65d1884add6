//! The rules by which a compiler binds references, whether its classes are a class path's or a
//! running program's.

use std::iter::once;
use std::marker::PhantomData;
use std::ops::Deref;

use oatmill_model::{
    CallKind, ClassBinding, ClassName, FieldAccess, FieldBinding, FieldRef, FieldType,
    MethodBinding, MethodRef, Resolver,
};

use super::{ARRAY_INTERFACES, Accessor, LinkedClass, LinkedMethod, Selection};
use crate::{AccessFlags, Member, Method};

pub(super) const CLASS: ClassName<'_> = ClassName::plain("java/lang/Class");
/// The fields that the runtime changes behind compiled code's back.
const UNSTABLE_FIELDS: [(&str, &str); 4] = [
    ("java/lang/ref/Reference", "referent"),
    ("java/lang/System", "in"),
    ("java/lang/System", "out"),
    ("java/lang/System", "err"),
];

/// The classes that one method's names mean, and its rights to them.
pub trait Scope<'a> {
    /// The method.
    fn subject(&self) -> Method<'a>;

    /// The rights of its code.
    fn accessor(&self) -> Accessor<'a>;

    /// The class that its code means by a name that is no array's, accessible or not.
    fn find(&self, name: ClassName<'_>) -> Option<&'a LinkedClass>;

    /// The class that a name means in its IR, which may hold code of other classes.
    fn known(&self, name: ClassName<'_>) -> Option<&'a LinkedClass>;

    /// Whether its code may name the class.
    fn can_access(&self, class: &'a LinkedClass) -> bool;

    /// Whether the class whose rights it has is a nestmate of another in its package.
    fn shares_nest(&self, host: &'a LinkedClass, holder: &'a LinkedClass) -> bool;

    /// Whether a supertype of a class that it has found can be told by its name alone.
    fn can_name(&self, _holder: &'a LinkedClass) -> bool {
        true
    }

    /// Whether such a supertype is known to mean the same classes as it does by these types.
    fn agrees_on(
        &self,
        _holder: &'a LinkedClass,
        _types: &mut dyn Iterator<Item = FieldType<'_>>,
    ) -> bool {
        true
    }
}

/// The [`Resolver`] for a scope.
#[derive(Clone, Copy, Debug)]
pub struct Binder<'a, S> {
    scope: S,
    classes: PhantomData<&'a LinkedClass>,
}

impl<S> Deref for Binder<'_, S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.scope
    }
}

impl<'a, S: Scope<'a>> Binder<'a, S> {
    /// Binds the references of the scope's method.
    pub fn over(scope: S) -> Self {
        Self { scope, classes: PhantomData }
    }

    /// The class that declares what a dispatched call chooses for `class` or, unless `is_exact`,
    /// for it and for any class that could extend it.
    pub fn select(
        &self,
        class: ClassName<'_>,
        is_exact: bool,
        call: MethodRef<'_>,
        kind: CallKind,
    ) -> Option<ClassName<'a>> {
        let class = self.known(class)?;
        let named = self.known(call.class).filter(|named| class.is_subtype_of(named))?;
        let chosen = class.select_for(named.resolve_method(call.name, call.ty)?, kind)?;
        let is_final = class.is_final() || chosen.method.flags().contains(AccessFlags::FINAL);
        let is_certain = !class.class().is_interface() && (is_exact || is_final);
        (is_certain && self.can_name(chosen.holder)).then(|| chosen.holder.class().name())
    }

    fn find_accessible(&self, name: ClassName<'_>) -> Option<&'a LinkedClass> {
        self.find(name).filter(|class| self.can_access(class))
    }

    fn can_use(&self, member: Member<'_>, holder: &'a LinkedClass, named: &LinkedClass) -> bool {
        let shares_nest = |host| self.shares_nest(host, holder);
        self.accessor().can_use(member, holder, named, shares_nest)
    }

    fn direct(&self, selection: Selection<'a>) -> Option<MethodBinding<'a>> {
        let holder = selection.method()?.holder;
        self.can_name(holder).then(|| MethodBinding::Direct(holder.class().name()))
    }

    /// An array has `Object`'s methods, overrides none, and makes `clone` public.
    fn array_method(&self, method: MethodRef<'_>, kind: CallKind) -> Option<MethodBinding<'a>> {
        self.class(method.class).filter(|_| kind == CallKind::Virtual)?;
        let found = self.find(ClassName::OBJECT)?.resolve_method(method.name, method.ty)?;
        let is_public =
            found.method.flags().contains(AccessFlags::PUBLIC) || method.name == "clone";
        self.direct(found.into()).filter(|_| is_public && !found.method.is_static())
    }
}

impl LinkedClass {
    /// What a dispatched call runs on an instance of it, unless the call throws.
    pub fn select_for<'a>(
        &'a self,
        resolved: LinkedMethod<'a>,
        kind: CallKind,
    ) -> Option<LinkedMethod<'a>> {
        let open = AccessFlags::PUBLIC | AccessFlags::PRIVATE;
        let chosen = self.select(resolved).method()?;
        (kind != CallKind::Interface || chosen.method.flags().intersects(open)).then_some(chosen)
    }
}

/// What is left of a class after all array dimensions are taken off, unless that is primitive.
pub fn element_class(mut name: ClassName<'_>) -> Option<ClassName<'_>> {
    while let Some(component) = name.component() {
        name = component.class()?;
    }
    Some(name)
}

/// The binding of a class or an array class, given a way to find its element class.
pub fn binding_of<'a>(
    name: ClassName<'_>,
    find: impl FnOnce(ClassName<'_>) -> Option<&'a LinkedClass>,
) -> Option<ClassBinding> {
    let Some(element) = element_class(name) else {
        return Some(ClassBinding { is_exact: true, ..ClassBinding::default() });
    };
    let class = find(element)?;
    let is_class = element == name && !class.class().is_interface();
    let is_abstract = class.class().flags().contains(AccessFlags::ABSTRACT);
    let is_plain = is_class && !is_abstract && !class.has_finalizer() && name != CLASS;
    Some(ClassBinding {
        depth: is_class.then(|| class.depth()),
        is_exact: class.is_final(),
        instance_size: is_plain.then(|| class.instance_size()),
        record: None,
    })
}

impl<'a, S: Scope<'a>> Resolver for Binder<'a, S> {
    fn class(&self, name: ClassName<'_>) -> Option<ClassBinding> {
        binding_of(name, |element| self.find_accessible(element))
    }

    fn field(&self, reference: FieldRef<'_>, access: FieldAccess) -> Option<FieldBinding<'_>> {
        if reference.class.component().is_some() {
            return None;
        }
        let named = self.find_accessible(reference.class)?;
        let found = named.resolve_field(reference.name, reference.ty)?;
        let (field, holder) = (found.field, found.holder.class().name());
        let writes_final = access.is_put() && field.flags().contains(AccessFlags::FINAL);
        let links = field.is_static() == access.is_static()
            && self.can_use(*field, found.holder, named)
            && (!writes_final || self.subject().can_write_final(*field))
            && self.agrees_on(found.holder, &mut once(reference.ty))
            && self.can_name(found.holder);
        links.then(|| FieldBinding {
            holder,
            offset: found.holder.field_offset(field),
            is_final: field.flags().contains(AccessFlags::FINAL),
            is_volatile: field.flags().contains(AccessFlags::VOLATILE)
                || UNSTABLE_FIELDS.iter().any(|it| holder.0 == it.0 && reference.name == it.1),
            record: None,
        })
    }

    fn method(
        &self,
        method: MethodRef<'_>,
        kind: CallKind,
        names_interface: Option<bool>,
    ) -> Option<MethodBinding<'_>> {
        // A hidden class is a class file even if its host is DEX, and must then guess its tags.
        let is_guessed = self.accessor().host.is_some_and(|it| it.class().is_dex());
        let names_interface = names_interface.filter(|_| !is_guessed);
        let must_be_interface = kind.is_dispatched().then_some(kind == CallKind::Interface);
        let fits = |is: bool| ![names_interface, must_be_interface].contains(&Some(!is));
        if method.class.component().is_some() {
            return self.array_method(method, kind).filter(|_| fits(false));
        }
        let named = self.find_accessible(method.class)?;
        let resolved = named.resolve_method(method.name, method.ty)?;
        let links = fits(named.class().is_interface())
            && resolved.method.is_static() != kind.has_receiver()
            && self.can_use(*resolved.method, resolved.holder, named)
            && !resolved.method.is_signature_polymorphic()
            && self.agrees_on(resolved.holder, &mut method.ty.params().chain(method.ty.result()));
        if !links {
            return None;
        }
        if method.name.0.starts_with(b"<") {
            // R8 removes constructors that only call their superclass's, and ART finds that one.
            let is_found = resolved.holder == named
                || self.accessor().is_dex && named.inherits_constructors_of(resolved.holder);
            return self.direct(resolved.into()).filter(|_| kind == CallKind::Special && is_found);
        }
        let is_fixed =
            resolved.method.flags().intersects(AccessFlags::PRIVATE | AccessFlags::FINAL)
                && !resolved.holder.class().is_interface();
        match kind {
            CallKind::Static => self.direct(resolved.into()),
            CallKind::Special | CallKind::Super => {
                self.direct(self.accessor().select_special(named, resolved, kind)?)
            }
            CallKind::Virtual if is_fixed => self.direct(resolved.into()),
            CallKind::Virtual if named.is_final() => self.direct(named.select(resolved)),
            CallKind::Virtual => named.vtable_index(resolved).map(MethodBinding::Vtable),
            // Even for a private method, since nothing else checks the receiver.
            CallKind::Interface => Some(MethodBinding::Interface),
        }
    }

    fn is_initialized(&self, name: ClassName<'_>) -> bool {
        let (subject, own) = (self.subject(), self.subject().class());
        let is_constructor = subject.name() == "<init>";
        // Only a call or a `new` that names the class itself has waited for it. A subclass can be
        // ready while the initialiser of its superclass, which began first, runs on or fails.
        let has_waited =
            subject.is_static() || is_constructor && own.flags().contains(AccessFlags::FINAL);
        let cannot_be_under_way = |own: &LinkedClass| {
            own.ancestry().any(|it| it.class().name() == name && !it.has_initializer())
        };
        has_waited && name == own.name()
            || (subject.is_static() || is_constructor)
                && !own.is_interface()
                && self.find(own.name()).is_some_and(cannot_be_under_way)
    }

    fn is_subtype(&self, mut sub: ClassName<'_>, mut sup: ClassName<'_>) -> bool {
        while sub != sup && sup != ClassName::OBJECT {
            match (sub.component(), sup.component()) {
                (Some(a), Some(b)) => match a.class().zip(b.class()) {
                    Some(components) => (sub, sup) = components,
                    None => return false,
                },
                (Some(_), None) => return ARRAY_INTERFACES.contains(&sup),
                (None, Some(_)) => return false,
                (None, None) => {
                    let classes = self.known(sub).zip(self.known(sup));
                    return classes.is_some_and(|(sub, sup)| sub.is_subtype_of(sup));
                }
            }
        }
        true
    }
}
