//! Finds the member that a `MemberName` describes. The JDK then checks the caller's access to it.

use oatmill_classpath::{AccessFlags, HandleKind};
use oatmill_model::{FieldType, MethodType};

use super::adapters::Intrinsic;
use super::member;
use crate::jdk::invoke::*;
use crate::jdk::reflect::CLASS;
use crate::prelude::*;
use crate::strings;

/// Binds `member`, or answers `None` if a `speculative` search finds nothing.
pub(crate) fn resolve(
    thread: &Thread,
    member: Object,
    caller: Option<Class>,
    _lookup_modes: i32,
    speculative: bool,
) -> Result<Option<Object>> {
    if member::is_bound(member) {
        return Ok(Some(member));
    }
    let parts = [&MEMBER_CLASS, &MEMBER_SIMPLE_NAME, &MEMBER_TYPE];
    let [Some(class), Some(name), Some(ty)] = parts.map(|part| part.get(thread, member).object())
    else {
        return Err(Exception::ILLEGAL_ARGUMENT.throw(thread, "nothing to resolve"));
    };
    let (name, ty) = (strings::to_mutf8(thread, name), descriptor(thread, ty));
    let class = Class::of_mirror(class);
    let search = Search { thread, member, class, name: Mutf8(&name), caller };
    let found = match member::flags(member) & flags::FIELD {
        0 => search.method(Mutf8(&ty)),
        _ => search.field(Mutf8(&ty)),
    };
    match found? {
        Ok(()) => Ok(Some(member)),
        Err(_) if speculative => Ok(None),
        Err((error, message)) => Err(error.throw(thread, message)),
    }
}

/// Whether it is a native method that takes whatever type its caller gives it (JVMS 2.9.3).
pub(crate) fn is_signature_polymorphic(method: Method) -> bool {
    method.declared().flags().contains(AccessFlags::NATIVE | AccessFlags::VARARGS)
        && [&METHOD_HANDLE, &VAR_HANDLE].iter().any(|class| class.loaded() == Some(method.class()))
}

/// That of a `MethodType` or a `Class`, or the text of a string.
fn descriptor(thread: &Thread, ty: Object) -> Vec<u8> {
    if CLASS.has_instance(ty) {
        return class_descriptor(Class::of_mirror(ty));
    }
    if !METHOD_TYPE.has_instance(ty) {
        return strings::to_mutf8(thread, ty);
    }
    let part = |ty: Option<Object>| class_descriptor(Class::of_mirror(ty.expect("a class")));
    let params = TYPE_PARAMS.get(thread, ty).object().expect("a method type has parameters");
    let params: Vec<u8> = params.elements(thread).into_iter().flat_map(part).collect();
    [b"(", &params[..], b")", &part(TYPE_RESULT.get(thread, ty).object())].concat()
}

fn class_descriptor(class: Class) -> Vec<u8> {
    match class.storage() {
        None => b"V".into(),
        Some(Storage::Ref) if class.element().is_some() => class.name().bytes().into(),
        Some(Storage::Ref) => [b"L", class.name().bytes(), b";"].concat(),
        Some(primitive) => vec![b"ZBCSIJFD"[primitive as usize]],
    }
}

/// The error for a member that is not there, which is made only if it is wanted.
type Found = Result<(), (Exception, String)>;

struct Search<'a> {
    thread: &'a Thread,
    member: Object,
    class: Class,
    name: Mutf8<'a>,
    caller: Option<Class>,
}

impl Search<'_> {
    fn asks_for(&self, kind: HandleKind) -> bool {
        member::reference_kind(self.member) == kind as i32
    }

    fn field(&self, ty: Mutf8<'_>) -> Result<Found> {
        let ty = FieldType::parse(ty).filter(|_| !self.class.is_primitive());
        let Some(field) = ty.and_then(|ty| self.class.find_field(self.name, ty)) else {
            return Ok(Err((Exception::NO_SUCH_FIELD, self.name.to_string())));
        };
        let is_put = self.asks_for(HandleKind::PutField) || self.asks_for(HandleKind::PutStatic);
        member::bind_field(self.thread, self.member, field, is_put).map(Ok)
    }

    fn method(&self, ty: Mutf8<'_>) -> Result<Found> {
        let Self { thread, member, class, name, .. } = *self;
        let ty = MethodType::parse(ty).filter(|_| !class.is_primitive());
        if let Some((intrinsic, ty)) = Intrinsic::named(class, name).zip(ty) {
            return self.intrinsic(intrinsic, ty).map(Ok);
        }
        let is_meant = |&method: &Method| {
            !is_signature_polymorphic(method)
                && name != "<clinit>"
                && (name != "<init>" || method.class() == class)
        };
        let Some(method) = ty.and_then(|ty| class.find_method(name, ty)).filter(is_meant) else {
            return Ok(Err((Exception::NO_SUCH_METHOD, format!("{}.{name}", class.java_name()))));
        };
        let changed = |expected: &str| {
            let message = format!("Expected {expected} {}", method.reference());
            Ok(Err((Exception::INCOMPATIBLE_CLASS_CHANGE, message)))
        };
        let is_dispatched =
            self.asks_for(HandleKind::InvokeVirtual) || self.asks_for(HandleKind::InvokeInterface);
        if method.is_static() != self.asks_for(HandleKind::InvokeStatic) {
            return changed(if method.is_static() {
                "instance not static method"
            } else {
                "static method"
            });
        }
        if is_dispatched && class.is_interface() != self.asks_for(HandleKind::InvokeInterface) {
            return changed(if class.is_interface() { "a class for" } else { "an interface for" });
        }
        if !is_dispatched && method.declared().flags().contains(AccessFlags::ABSTRACT) {
            return Ok(Err((Exception::ABSTRACT_METHOD, method.reference().to_string())));
        }
        member::bind_call(thread, member, method, is_dispatched.then_some(class)).map(Ok)
    }

    fn intrinsic(&self, intrinsic: Intrinsic, ty: MethodType<'_>) -> Result<()> {
        let mut modifiers = AccessFlags::NATIVE | AccessFlags::SYNTHETIC | AccessFlags::FINAL;
        modifiers.set(AccessFlags::STATIC, intrinsic.is_static());
        let kind = if intrinsic.is_static() {
            HandleKind::InvokeStatic
        } else {
            HandleKind::InvokeSpecial
        };
        let flags = modifiers.bits() as i32 | flags::METHOD;
        let target = intrinsic.method(self.thread, ty)?.record().0;
        member::bind(self.thread, self.member, self.class, (kind, flags), &[target])
    }
}
