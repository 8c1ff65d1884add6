//! What a `MemberName` stands for.
//!
//! Where HotSpot keeps a `ResolvedMethodName` with hidden fields, we keep an `int[]`: the record of
//! a method, or the record of a field's class and the field's index.

use oatmill_classpath::{AccessFlags, HandleKind};

use crate::classes::{instances, strings};
use crate::library::jdk::invoke::*;
use crate::library::jdk::stack_trace::CALLER_SENSITIVE;
use crate::library::prelude::*;
use crate::library::reflect;
use crate::memory::heap;

#[inline]
fn target(member: RawRef<'_>, index: u32) -> u32 {
    MEMBER_TARGET.place(member).reference().expect("it is bound").element(index).word() as u32
}

/// The record of the method, or of the field's class.
#[inline]
pub(super) fn target_record(member: RawRef<'_>) -> RecordAddress {
    // SAFETY: only `bind` gives a member its target, which starts with a record.
    unsafe { RecordAddress::from_bits(target(member, 0)) }
}

pub(super) fn is_bound(member: Object) -> bool {
    member.with_raw(|member| MEMBER_TARGET.place(member).reference().is_some())
}

/// The method of a name that is bound to one.
#[inline]
pub(crate) fn method(member: RawRef<'_>) -> Method {
    Method::of_record(target_record(member))
}

/// The same for any name.
pub(super) fn bound_method(member: RawRef<'_>) -> Option<Method> {
    let is_field = MEMBER_FLAGS.place(member).word() as i32 & flags::FIELD != 0;
    (!is_field && MEMBER_TARGET.place(member).reference().is_some()).then(|| method(member))
}

/// The field of a name that is bound to one.
pub(crate) fn field(thread: &Thread, member: Object) -> Result<Field> {
    if !is_bound(member) || flags(member) & flags::FIELD == 0 {
        return Err(Exception::INTERNAL.throw(thread, "mname not resolved"));
    }
    let (class, index) = member.with_raw(|member| (target_record(member), target(member, 1)));
    Ok(Field { class: Class::of_record(class), index })
}

pub(crate) fn flags(member: Object) -> i32 {
    member.with_raw(|member| MEMBER_FLAGS.place(member).word() as i32)
}

pub(crate) fn reference_kind(member: Object) -> i32 {
    flags(member) >> flags::KIND_SHIFT & 0xf
}

pub(super) fn bind(
    thread: &Thread,
    member: Object,
    class: Class,
    (kind, flags): (HandleKind, i32),
    target: &[u32],
) -> Result<()> {
    MEMBER_TARGET.set(member, instances::new_primitive_array(thread, Storage::Int, target)?);
    MEMBER_CLASS.set(member, class.mirror(thread)?);
    MEMBER_FLAGS.set(member, flags | (kind as i32) << flags::KIND_SHIFT);
    // The JDK shares names through plain fields, such as a lambda form's entry.
    heap::freeze();
    Ok(())
}

/// Makes `member` stand for a method, as it is called through its own class.
pub(crate) fn bind_method(thread: &Thread, member: Object, method: Method) -> Result<()> {
    bind_call(thread, member, method, Some(method.class()))
}

/// Makes `member` stand for a call, which is dispatched on an instance of `through` if need be.
pub(super) fn bind_call(
    thread: &Thread,
    member: Object,
    method: Method,
    through: Option<Class>,
) -> Result<()> {
    let (declared, holder) = (method.declared(), method.class());
    let is_constructor = declared.name() == "<init>";
    let is_fixed = is_constructor
        || declared.flags().intersects(AccessFlags::PRIVATE | AccessFlags::FINAL)
        || holder.linked().is_final();
    let (kind, class) = match through.filter(|_| !is_fixed) {
        _ if method.is_static() => (HandleKind::InvokeStatic, holder),
        None => (HandleKind::InvokeSpecial, holder),
        Some(_) if !holder.is_interface() => (HandleKind::InvokeVirtual, holder),
        Some(through) if through.is_interface() => (HandleKind::InvokeInterface, holder),
        // A class has inherited the method from an interface.
        Some(through) => (HandleKind::InvokeVirtual, through),
    };
    let mut flags = reflect::method_modifiers(method);
    flags |= if is_constructor { flags::CONSTRUCTOR } else { flags::METHOD };
    if method.is_marked(CALLER_SENSITIVE) {
        flags |= flags::CALLER_SENSITIVE;
    }
    bind(thread, member, class, (kind, flags), &[method.record().bits()])
}

/// Makes `member` stand for the reading or the writing of a field.
pub(crate) fn bind_field(
    thread: &Thread,
    member: Object,
    field: Field,
    is_put: bool,
) -> Result<()> {
    use HandleKind::{GetField, GetStatic, PutField, PutStatic};
    let (declared, class) = (field.declared(), field.class);
    let kind = [[GetField, GetStatic], [PutField, PutStatic]][usize::from(is_put)]
        [usize::from(declared.is_static())];
    let mut flags = reflect::field_modifiers(field) | flags::FIELD;
    if reflect::is_trusted_final(field) {
        flags |= flags::TRUSTED_FINAL;
    }
    bind(thread, member, class, (kind, flags), &[class.record().bits(), field.index])
}

/// Fills in whichever of its class, name and type a bound name lacks.
pub(crate) fn expand(thread: &Thread, member: Object) -> Result<()> {
    if !is_bound(member) {
        return Err(Exception::INTERNAL.throw(thread, "nothing to expand"));
    }
    let (class, name, ty) = if flags(member) & flags::FIELD == 0 {
        let method = member.with_raw(method);
        (method.class(), method.reference().name, method.reference().ty.text())
    } else {
        let field = field(thread, member)?;
        (field.class, field.declared().name(), field.declared().ty().text())
    };
    if MEMBER_CLASS.get(thread, member).object().is_none() {
        MEMBER_CLASS.set(member, class.mirror(thread)?);
    }
    for (field, text) in [(&MEMBER_SIMPLE_NAME, name), (&MEMBER_TYPE, ty)] {
        if field.get(thread, member).object().is_none() {
            field.set(member, strings::constant(thread, text)?);
        }
    }
    Ok(())
}
