//! The class path, as the passes see it on behalf of one method.

mod bodies;

pub(crate) use bodies::Bodies;
use oatmill_classpath::link::{Scope, element_class};
use oatmill_classpath::{ClassPath, MethodResolver};
use oatmill_ir::{Callee, Implementation, Method, Program, Receivers, Type};
use oatmill_model::{
    CallKind, ClassBinding, ClassName, FieldAccess, FieldBinding, FieldRef, MethodBinding,
    MethodRef, Mutf8, Resolver,
};

use crate::own_frames::needs_own_frame;
use crate::profile::{Cache, Table};

pub(crate) struct Window<'a, 'b> {
    resolver: MethodResolver<'a>,
    path: &'b ClassPath,
    /// There are none for a method into which nothing is inlined.
    bodies: Option<&'a Bodies<'b>>,
    profile: Option<&'b Table<'b>>,
    can_deoptimize: bool,
}

impl<'a, 'b> Window<'a, 'b> {
    pub(crate) fn new(resolver: MethodResolver<'a>, bodies: &'a Bodies<'b>) -> Self {
        let may_inline = !needs_own_frame(resolver.running());
        Self {
            resolver,
            path: bodies.path,
            bodies: may_inline.then_some(bodies),
            profile: bodies.profile,
            can_deoptimize: bodies.can_deoptimize,
        }
    }
}

impl Window<'_, '_> {
    /// Code that is bound to a static member loads only the class that declares it. Another version
    /// of the class that it names might not inherit that.
    fn can_bind_static(&self, named: ClassName<'_>, holder: ClassName<'_>) -> bool {
        named == holder || self.is_certain(named)
    }
}

impl Resolver for Window<'_, '_> {
    fn class(&self, name: ClassName<'_>) -> Option<ClassBinding> {
        self.resolver.class(name)
    }

    fn field(&self, field: FieldRef<'_>, access: FieldAccess) -> Option<FieldBinding<'_>> {
        let binding = self.resolver.field(field, access)?;
        (!access.is_static() || self.can_bind_static(field.class, binding.holder))
            .then_some(binding)
    }

    fn method(
        &self,
        method: MethodRef<'_>,
        kind: CallKind,
        names_interface: Option<bool>,
    ) -> Option<MethodBinding<'_>> {
        self.resolver.method(method, kind, names_interface).filter(|binding| match *binding {
            MethodBinding::Direct(holder) if kind == CallKind::Static => {
                self.can_bind_static(method.class, holder)
            }
            _ => true,
        })
    }

    fn is_initialized(&self, class: ClassName<'_>) -> bool {
        self.resolver.is_initialized(class)
    }

    fn is_subtype(&self, sub: ClassName<'_>, sup: ClassName<'_>) -> bool {
        let is_certain = || element_class(sub).is_none_or(|class| self.is_certain(class));
        self.resolver.is_subtype(sub, sup)
            && (sub == sup || sup == ClassName::OBJECT || is_certain())
    }
}

impl Program for Window<'_, '_> {
    fn callee(&self, method: MethodRef<'_>, max_bytes: u32) -> Option<Callee<'_>> {
        let bodies = self.bodies.filter(|_| !needs_own_frame(method))?;
        bodies.get(&self.resolver, method, max_bytes)
    }

    fn bytecode_size(&self, method: MethodRef<'_>) -> Option<u32> {
        Some(self.path.declaration(method)?.1.code().ok()??.bytes().len() as u32)
    }

    fn source(&self, method: MethodRef<'_>, offset: u32) -> (Option<Mutf8<'_>>, Option<u32>) {
        let running = Some(self.resolver.subject()).filter(|it| it.reference() == method);
        let declared = running.or_else(|| Some(self.path.declaration(method)?.1));
        let line = declared.and_then(|it| it.code().ok()??.line(offset));
        (declared.and_then(|it| it.class().source_file()), line)
    }

    fn has_no_initializer(&self, class: ClassName<'_>) -> bool {
        ClassName::INERT.contains(&class) || !self.resolver.has_initializer(class)
    }

    fn select(&self, receiver: Type<'_>, call: &Method<'_>) -> Option<ClassName<'_>> {
        let (Type::Exact(class) | Type::Declared(class)) = receiver;
        let is_exact = receiver == Type::Exact(class);
        // An allocation and a guard test their class, but nothing tests one that is only declared.
        let holder = self.resolver.select(class, is_exact, call.reference, call.kind);
        holder.filter(|_| is_exact || self.is_certain(class))
    }

    fn likely_callee(&self, call: &Method<'_>) -> Option<Implementation<'_>> {
        let (holder, receiver) = self.resolver.likely_callee(call.reference, call.kind)?;
        Some(Implementation { holder, receiver })
    }

    fn can_deoptimize(&self) -> bool {
        self.can_deoptimize
    }

    fn is_certain(&self, class: ClassName<'_>) -> bool {
        !self.can_deoptimize || self.resolver.is_certain(class)
    }

    fn is_admitted_with(&self, class: ClassName<'_>, other: ClassName<'_>) -> bool {
        self.resolver.is_subtype(other, class)
    }

    fn is_hot(&self, method: MethodRef<'_>) -> bool {
        self.profile.is_some_and(|profile| profile.is_hot(method))
    }

    fn is_cold(&self, method: MethodRef<'_>) -> bool {
        self.profile.is_some_and(|profile| profile.is_cold(method))
    }

    /// A file tells calls apart only by the class that they name.
    fn receivers(&self, method: MethodRef<'_>, _: u32, call: &Method<'_>) -> Option<Receivers<'_>> {
        Some(match self.profile?.receivers(method, call.reference.class)? {
            Cache::Seen(classes) => Receivers::Seen(classes),
            Cache::Megamorphic | Cache::Missing => Receivers::Megamorphic,
        })
    }
}
