//! `java.lang.invoke`.

use oatmill_classpath::HandleKind;

use super::{Native, natives};
use crate::classes::instances;
use crate::classes::jdk::lang::OBJECT;
use crate::library::invoke::{member, resolve};
use crate::library::jdk::invoke::flags;
use crate::library::jdk::reflect::FIELD;
use crate::library::prelude::*;
use crate::library::reflect;

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/invoke/MethodHandleNatives" {
        "registerNatives" => |_: &Thread| Ok(()),
        "init" => init,
        "expand" => member::expand,
        "resolve" => resolve::resolve,
        "objectFieldOffset" => offset,
        "staticFieldOffset" => offset,
        "staticFieldBase" => |thread: &'t Thread, name| {
            member::field(thread, name)?.class.mirror(thread)
        },
        "getMemberVMInfo" => describe,
        "setCallSiteTargetNormal" => set_target,
        "setCallSiteTargetVolatile" => set_target,
        // No code depends on a call site's target, so there is nothing to clear.
        "clearCallSiteContext" => |_: &Thread| Ok(()),
        // It lists constants for an assertion to compare, and may list none.
        "getNamedCon" => |_: &Thread| Ok(0),
    }
    "java/lang/invoke/MethodHandle" {
        "invoke" => |thread: &Thread| refuse_reflection(thread, "invoke"),
        "invokeExact" => |thread: &Thread| refuse_reflection(thread, "invokeExact"),
    }
};

/// Binds a name to what a `Field`, a `Method` or a `Constructor` stands for.
fn init(thread: &Thread, name: Object, reflected: Object) -> Result<()> {
    if FIELD.has_instance(reflected) {
        return member::bind_field(thread, name, reflect::field_of(thread, reflected), false);
    }
    match reflect::method_of(thread, reflected) {
        method if method.declared().is_signature_polymorphic() => Ok(()),
        method => member::bind_method(thread, name, method),
    }
}

fn offset(thread: &Thread, name: Object) -> Result<i64> {
    member::field(thread, name).map(|field| super::unsafe_classes::offset(thread, field))
}

/// For the JDK's assertions: an index, which is negative for a call without dispatch, and a target.
fn describe<'t>(thread: &'t Thread, name: Object) -> Result<Object<'t>> {
    let (index, target) = if member::flags(name) & flags::FIELD != 0 {
        (offset(thread, name)?, member::field(thread, name)?.class.mirror(thread)?)
    } else {
        let dispatched = [HandleKind::InvokeVirtual as i32, HandleKind::InvokeInterface as i32];
        let record = name.with_raw(member::method).record().bits().into();
        (if dispatched.contains(&member::reference_kind(name)) { record } else { -1 }, name)
    };
    let index = reflect::boxed(thread, Storage::Long, index.into())?;
    instances::new_object_array(thread, OBJECT.load(thread)?, &[index, Some(target)])
}

fn set_target(thread: &Thread, site: Object, target: Option<Object>) -> Result<()> {
    crate::classes::retarget(thread, site, target);
    Ok(())
}

fn refuse_reflection(thread: &Thread, name: &str) -> Result<()> {
    Err(Exception::UNSUPPORTED_OPERATION
        .throw(thread, format_args!("MethodHandle.{name} cannot be invoked reflectively")))
}
