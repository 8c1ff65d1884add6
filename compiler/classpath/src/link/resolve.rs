//! Which member a reference means (JVMS 5.4.3), and which method a call runs (JVMS 5.4.6).

use std::{iter, ptr};

use oatmill_model::{FieldType, MethodType, Mutf8};
use rustc_hash::FxHashSet;

use super::LinkedClass;
use super::vtable::{is_open, is_virtual};
use crate::class::Signature;
use crate::{AccessFlags, Constants, Field, Method};

/// A field with the class that declares it.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the type explains its fields")]
pub struct LinkedField<'a> {
    pub holder: &'a LinkedClass,
    pub field: Field<'a>,
}

/// A method with the class that declares it.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the type explains its fields")]
pub struct LinkedMethod<'a> {
    pub holder: &'a LinkedClass,
    pub method: Method<'a>,
}

/// What a call comes to.
#[derive(Clone, Copy, Debug)]
pub enum Selection<'a> {
    /// It runs this method, which is not abstract.
    Method(LinkedMethod<'a>),
    /// It throws `AbstractMethodError`.
    Absent,
    /// It throws `IncompatibleClassChangeError`, since several default methods apply.
    Ambiguous,
}

impl<'a> Selection<'a> {
    /// The method that runs, if one does.
    pub fn method(self) -> Option<LinkedMethod<'a>> {
        match self {
            Self::Method(method) => Some(method),
            Self::Absent | Self::Ambiguous => None,
        }
    }
}

impl<'a> From<LinkedMethod<'a>> for Selection<'a> {
    fn from(found: LinkedMethod<'a>) -> Self {
        let is_abstract = found.method.flags().contains(AccessFlags::ABSTRACT);
        if is_abstract { Self::Absent } else { Self::Method(found) }
    }
}

impl LinkedClass {
    /// Finds a field from this class, without regard to access (JVMS 5.4.3.2).
    pub fn resolve_field(&self, name: Mutf8<'_>, ty: FieldType<'_>) -> Option<LinkedField<'_>> {
        let signature = Signature::new(name, ty.text());
        self.ancestry().find_map(|class| {
            let mut holders = iter::once(class).chain(class.own_interfaces());
            holders.find_map(|holder| holder.own_field(signature))
        })
    }

    /// Finds a method from this class or interface, without regard to access (JVMS 5.4.3.3 and
    /// 5.4.3.4). Of several in superinterfaces it takes any, which changes no selection.
    pub fn resolve_method(&self, name: Mutf8<'_>, ty: MethodType<'_>) -> Option<LinkedMethod<'_>> {
        let signature = Signature::new(name, ty.text());
        self.inheritable(signature).next().or_else(|| self.interface_methods(signature).next())
    }

    /// What a dispatched call to `resolved` runs on an instance of this class.
    pub fn select<'a>(&'a self, resolved: LinkedMethod<'a>) -> Selection<'a> {
        if !is_virtual(resolved.method) {
            return resolved.into();
        }
        let signature = resolved.method.signature();
        let mut candidates = self.declarations(signature).filter(|it| is_virtual(it.method));
        let mut neighbours = candidates.clone().filter(|it| {
            it.holder.depth >= resolved.holder.depth && it.holder.shares_package(resolved.holder)
        });
        // An open override within the package opens a package-private method to every subclass.
        let found =
            match is_open(resolved.method) || neighbours.clone().any(|it| is_open(it.method)) {
                true => candidates.next(),
                false => neighbours.next(),
            };
        if let Some(found) = found
            && found.holder.depth > resolved.holder.depth
            && found.holder.stops_at_inaccessible(signature)
            && let Some(parent) = found.holder.superclass()
        {
            return parent.select(resolved);
        }
        found.map_or_else(|| self.select_default(signature), Selection::from)
    }

    /// Whether its method of this signature overrides nothing, since the nearest that it would is
    /// out of its reach. Only from version 51 on does overriding go past such a method.
    pub(super) fn stops_at_inaccessible(&self, signature: Signature<'_>) -> bool {
        let nearest = || self.declarations(signature).skip(1).find(|it| is_virtual(it.method));
        matches!(self.class.constants(), Constants::Jvm(pool) if pool.version() < 51)
            && nearest().is_some_and(|it| !is_open(it.method) && !self.shares_package(it.holder))
    }

    /// What `invokespecial` runs when its search starts at this class or interface.
    pub fn select_special(&self, resolved: LinkedMethod<'_>) -> Selection<'_> {
        let signature = resolved.method.signature();
        let found = self.inheritable(signature).find(|it| !it.method.is_static());
        found.map_or_else(|| self.select_default(signature), Selection::from)
    }

    /// The one maximally specific superinterface method that is not abstract.
    fn select_default(&self, signature: Signature<'_>) -> Selection<'_> {
        let candidates = self.interface_methods(signature);
        let overridden: FxHashSet<_> =
            candidates.clone().flat_map(|it| it.holder.interfaces()).map(ptr::from_ref).collect();
        let mut defaults = candidates
            .filter(|it| !overridden.contains(&ptr::from_ref(it.holder)))
            .filter_map(|it| Selection::from(it).method());
        match (defaults.next(), defaults.next()) {
            (Some(only), None) => Selection::Method(only),
            (Some(_), Some(_)) => Selection::Ambiguous,
            (None, _) => Selection::Absent,
        }
    }

    /// The methods with this signature in this class and its superclasses, nearest first.
    pub(super) fn declarations<'a>(
        &'a self,
        signature: Signature<'_>,
    ) -> impl Iterator<Item = LinkedMethod<'a>> + Clone {
        self.ancestry().filter_map(move |class| class.own_method(signature))
    }

    /// Like `declarations`, but an interface has only `Object`'s public instance methods.
    fn inheritable<'a>(
        &'a self,
        signature: Signature<'_>,
    ) -> impl Iterator<Item = LinkedMethod<'a>> {
        self.declarations(signature).filter(move |it| {
            let is_shared =
                it.method.flags().contains(AccessFlags::PUBLIC) && is_virtual(it.method);
            !self.class.is_interface() || it.holder == self || is_shared
        })
    }

    fn interface_methods<'a>(
        &'a self,
        signature: Signature<'_>,
    ) -> impl Iterator<Item = LinkedMethod<'a>> + Clone {
        let methods = self.interfaces().filter_map(move |it| it.own_method(signature));
        methods.filter(|it| is_virtual(it.method))
    }

    fn own_method(&self, signature: Signature<'_>) -> Option<LinkedMethod<'_>> {
        self.class.declared_method(signature).map(|method| LinkedMethod { holder: self, method })
    }

    fn own_field(&self, signature: Signature<'_>) -> Option<LinkedField<'_>> {
        self.class.declared_field(signature).map(|field| LinkedField { holder: self, field })
    }
}
