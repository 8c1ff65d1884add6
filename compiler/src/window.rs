//! The class path, as the passes see it on behalf of one method.

use oatmill_classpath::MethodResolver;
use oatmill_ir::{Arena, Callee, Implementation, Method, Program, Type};
use oatmill_model::{
    CallKind, ClassBinding, ClassName, FieldAccess, FieldBinding, FieldRef, MethodBinding,
    MethodRef, Resolver,
};

/// The methods that are never inlined, and into which nothing is.
const OWN_FRAMES: [(&str, &str); 2] = [
    // It is empty, but keeps its argument alive.
    ("java/lang/ref/Reference", "reachabilityFence"),
    // The runtime finds its context among the references that its frame holds.
    ("java/security/AccessController", "executePrivileged"),
];

/// The classes whose initialisers only fill their own fields.
const INERT_CLASSES: [&str; 11] = [
    "java/lang/Boolean",
    "java/lang/Character",
    "java/lang/Double",
    "java/lang/Float",
    "java/lang/Integer",
    "java/lang/Long",
    "java/lang/Math",
    "java/lang/String",
    "java/lang/StringLatin1",
    "java/lang/StringUTF16",
    "java/util/Arrays",
];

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

impl Program for Window<'_> {
    fn callee<'a>(
        &'a self,
        arena: &'a Arena,
        method: MethodRef<'_>,
        max_bytes: u32,
    ) -> Option<Callee<'a>> {
        let found = self.resolver.inlinable(method)?;
        let size = found.method.code().ok()??.bytes().len();
        if size > max_bytes as usize
            || [method, self.resolver.running()].into_iter().any(needs_own_frame)
        {
            return None;
        }
        Some(Callee {
            function: oatmill_frontends::build(arena, found.method.class(), found.method).ok()?,
            program: arena.alloc(Window::new(found.resolver)),
        })
    }

    fn has_no_initializer(&self, class: ClassName<'_>) -> bool {
        INERT_CLASSES.iter().any(|&name| class.0 == name) || !self.resolver.has_initializer(class)
    }

    fn select(&self, receiver: Type<'_>, call: &Method<'_>) -> Option<ClassName<'_>> {
        let (Type::Exact(class) | Type::Declared(class)) = receiver;
        self.resolver.select(class, receiver == Type::Exact(class), call.reference, call.kind)
    }

    fn likely_callee(&self, call: &Method<'_>) -> Option<Implementation<'_>> {
        let (holder, receiver) = self.resolver.likely_callee(call.reference, call.kind)?;
        Some(Implementation { holder, receiver })
    }
}

fn needs_own_frame(method: MethodRef<'_>) -> bool {
    OWN_FRAMES.iter().any(|&(class, name)| method.name == name && method.class.0 == class)
}
