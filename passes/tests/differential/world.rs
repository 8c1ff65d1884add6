//! The classes that random functions use: `B` extends `A`, and `T` is the function's own.
//! The field `own` is `B`'s. `Unbound` also extends `A`, but only the interpreter knows it.

use oatmill_model::{
    CallKind, ClassBinding, ClassName, FieldAccess, FieldBinding, FieldRef, MethodBinding,
    MethodRef, Resolver,
};

pub(crate) const A: ClassName<'_> = ClassName::plain("A");
pub(crate) const B: ClassName<'_> = ClassName::plain("B");
pub(crate) const T: ClassName<'_> = ClassName::plain("T");
pub(crate) const INTEGER: ClassName<'_> = ClassName::plain("java/lang/Integer");
pub(crate) const UNBOUND: ClassName<'_> = ClassName::plain("Unbound");

const FIELDS: [&str; 8] = ["value", "x", "y", "small", "volatile", "next", "bytes", "own"];

pub(crate) fn is_subclass(sub: ClassName<'_>, sup: ClassName<'_>) -> bool {
    sub == sup || sup == A && [B, UNBOUND].contains(&sub)
}

fn known(name: ClassName<'_>) -> Option<ClassName<'static>> {
    [A, B, T, INTEGER].into_iter().find(|&class| class == name)
}

pub(crate) struct Classes;

impl Resolver for Classes {
    fn class(&self, name: ClassName<'_>) -> Option<ClassBinding> {
        if let Some(component) = name.component() {
            let is_known = component.class().is_none_or(|class| known(class).is_some());
            return is_known.then(ClassBinding::default);
        }
        let depth = Some(if known(name)? == B { 2 } else { 1 });
        Some(ClassBinding { depth, instance_size: Some(40), ..ClassBinding::default() })
    }

    fn field(&self, field: FieldRef<'_>, _: FieldAccess) -> Option<FieldBinding<'_>> {
        let index = FIELDS.iter().position(|name| field.name == *name)? as u32;
        let is_volatile = field.name == "volatile";
        Some(FieldBinding {
            record: None,
            holder: known(field.class)?,
            offset: 8 + 4 * index,
            is_volatile,
            is_final: false,
        })
    }

    fn method(
        &self,
        method: MethodRef<'_>,
        _: CallKind,
        _: Option<bool>,
    ) -> Option<MethodBinding<'_>> {
        known(method.class).map(MethodBinding::Direct)
    }

    fn is_initialized(&self, class: ClassName<'_>) -> bool {
        class == T
    }

    fn is_subtype(&self, sub: ClassName<'_>, sup: ClassName<'_>) -> bool {
        known(sub).is_some() && is_subclass(sub, sup)
    }
}

impl oatmill_ir::Program for Classes {}
