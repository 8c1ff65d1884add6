//! Finds the member that a `MemberName` describes.

use oatmill_classpath::{AccessFlags, HandleKind};
use oatmill_model::{CallKind, FieldType, MethodRef, MethodType};

use super::adapters::Intrinsic;
use super::member;
use crate::classes::jdk::lang::CLASS;
use crate::classes::{signature, strings};
use crate::library::jdk::invoke::*;
use crate::library::prelude::*;

/// Binds `member`, or answers `None` if a `speculative` search finds nothing.
pub(crate) fn resolve<'t>(
    thread: &'t Thread,
    member: Object<'t>,
    caller: Option<Class>,
    _lookup_modes: i32,
    speculative: bool,
) -> Result<Option<Object<'t>>> {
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
    let search = Search { thread, member, class, name: Mutf8(&name), caller, speculative };
    let found = match member::flags(member) & flags::FIELD {
        0 => search.method(Mutf8(&ty)),
        _ => search.field(Mutf8(&ty)),
    };
    match found {
        Ok(is_found) => Ok(is_found.then_some(member)),
        Err(thrown) => match thread.catch(thrown) {
            error if speculative && Exception::LINKAGE.matches(error) => Ok(None),
            error => Err(thread.throw(error)),
        },
    }
}

/// That of a `MethodType` or a `Class`, or the text of a string.
fn descriptor(thread: &Thread, ty: Object) -> Vec<u8> {
    if CLASS.has_instance(ty) {
        return Class::of_mirror(ty).descriptor();
    }
    if !METHOD_TYPE.has_instance(ty) {
        return strings::to_mutf8(thread, ty);
    }
    let part = |ty: Option<Object>| Class::of_mirror(ty.expect("a class")).descriptor();
    let params = TYPE_PARAMS.get(thread, ty).object().expect("a method type has parameters");
    let params: Vec<u8> = params.elements(thread).into_iter().flat_map(part).collect();
    [b"(", &params[..], b")", &part(TYPE_RESULT.get(thread, ty).object())].concat()
}

const CALL_KINDS: [(HandleKind, CallKind); 3] = [
    (HandleKind::InvokeStatic, CallKind::Static),
    (HandleKind::InvokeVirtual, CallKind::Virtual),
    (HandleKind::InvokeInterface, CallKind::Interface),
];

/// Each search answers whether it has bound the member.
struct Search<'a> {
    thread: &'a Thread,
    member: Object<'a>,
    class: Class,
    name: Mutf8<'a>,
    caller: Option<Class>,
    speculative: bool,
}

impl Search<'_> {
    fn asks_for(&self, kind: HandleKind) -> bool {
        member::reference_kind(self.member) == kind as i32
    }

    /// Making an error costs more than the search, and is spared where none is wanted.
    fn missing(&self, throw: impl FnOnce() -> Thrown) -> Result<bool> {
        if self.speculative { Ok(false) } else { Err(throw()) }
    }

    fn field(&self, ty: Mutf8<'_>) -> Result<bool> {
        let Self { thread, class, name, .. } = *self;
        let Some(ty) = FieldType::parse(ty) else {
            return self.missing(|| Exception::NO_SUCH_FIELD.throw(thread, name));
        };
        let Some(field) = class.find_field(name, ty) else {
            return self.missing(|| class.throw_missing_field(thread, name, ty));
        };
        let is_put = self.asks_for(HandleKind::PutField) || self.asks_for(HandleKind::PutStatic);
        member::bind_field(thread, self.member, field, is_put).map(|()| true)
    }

    fn method(&self, ty: Mutf8<'_>) -> Result<bool> {
        let Self { thread, member, class, name, caller, speculative } = *self;
        let is_possible = |&ty: &MethodType<'_>| match class.find_method(name, ty) {
            Some(method) => !method.declared().is_signature_polymorphic() && name != "<clinit>",
            None => !speculative,
        };
        let ty = MethodType::parse(ty);
        if let Some((intrinsic, ty)) = Intrinsic::named(class, name).zip(ty) {
            return self.intrinsic(intrinsic, ty).map(|()| true);
        }
        let Some(ty) = ty.filter(is_possible) else {
            return self.missing(|| Exception::NO_SUCH_METHOD.throw(thread, name));
        };
        let kind = CALL_KINDS
            .iter()
            .find(|row| self.asks_for(row.0))
            .map_or(CallKind::Special, |row| row.1);
        let reference = MethodRef { class: class.name(), name, ty };
        // DEX code may call an inherited constructor, but a lookup finds none on anyone's behalf.
        let is_inherited = |method: Method| name == "<init>" && method.class() != class;
        let caller = caller.filter(|_| !class.find_method(name, ty).is_some_and(is_inherited));
        let method = class.resolve_method(thread, caller, reference, kind, None)?;
        let is_abstract = method.flags().contains(AccessFlags::ABSTRACT);
        if kind == CallKind::Special && is_abstract && !class.has_overpass_for(method) {
            let name = signature(Some(class), reference);
            return Err(Exception::ABSTRACT_METHOD.throw(thread, format_args!("'{name}'")));
        }
        member::bind_call(thread, member, method, kind.is_dispatched().then_some(class))
            .map(|()| true)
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
        let target = intrinsic.method(self.thread, ty)?.record().bits();
        member::bind(self.thread, self.member, self.class, (kind, flags), &[target])
    }
}
