//! The class path, as the passes see it on behalf of one method.

use oatmill_classpath::MethodResolver;
use oatmill_ir::Program;
use oatmill_model::{
    CallKind, ClassBinding, ClassName, FieldAccess, FieldBinding, FieldRef, MethodBinding,
    MethodRef, Resolver,
};

pub(crate) struct Window<'a> {
    resolver: MethodResolver<'a>,
}

impl<'a> Window<'a> {
    pub(crate) fn new(resolver: MethodResolver<'a>) -> Self {
        Self { resolver }
    }
}

impl Resolver for Window<'_> {
    fn class(&self, name: ClassName<'_>) -> Option<ClassBinding> {
        self.resolver.class(name)
    }

    fn field(&self, field: FieldRef<'_>, access: FieldAccess) -> Option<FieldBinding<'_>> {
        self.resolver.field(field, access)
    }

    fn method(
        &self,
        method: MethodRef<'_>,
        kind: CallKind,
        names_interface: Option<bool>,
    ) -> Option<MethodBinding<'_>> {
        self.resolver.method(method, kind, names_interface)
    }

    fn is_initialized(&self, class: ClassName<'_>) -> bool {
        self.resolver.is_initialized(class)
    }

    fn is_subtype(&self, sub: ClassName<'_>, sup: ClassName<'_>) -> bool {
        self.resolver.is_subtype(sub, sup)
    }
}

impl Program for Window<'_> {}
