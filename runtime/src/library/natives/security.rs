//! Who is calling, and with what rights.

use super::{Native, natives};
use crate::classes::instances;
use crate::classes::jdk::KnownClass;
use crate::classes::jdk::lang::CLASS;
use crate::library::jdk::stack_trace as jdk;
use crate::library::jdk::stack_trace::{ACCESS_CONTROLLER, CONTEXT, DOMAIN, EXECUTE_PRIVILEGED};
use crate::library::prelude::*;
use crate::library::reflect;

pub(super) const NATIVES: &[Native] = natives! {
    "jdk/internal/reflect/Reflection" {
        "getCallerClass" => caller_class,
    }
    "java/lang/Class" {
        "getProtectionDomain0" => protection_domain,
        "getSigners" => signers,
        "setSigners" => set_signers,
    }
    "java/security/AccessController" {
        "getProtectionDomain" => protection_domain,
        // The call itself is what keeps its argument in the caller's frame.
        "ensureMaterializedForStackWalk" => |_: &Thread| Ok(()),
        "getStackAccessControlContext" => stack_context,
        "getInheritedAccessControlContext" => inherited_context,
    }
    "java/lang/SecurityManager" {
        "getClassContext" => class_context,
    }
};

fn caller_class(thread: &Thread) -> Result<Option<Object<'_>>> {
    // The first frame is this native's, and the second is that of the method which asks.
    let mut depths = 0..;
    let callers = CallStack::Current(thread)
        .frames(1, |method| depths.next() >= Some(2) && !method.is_forwarder());
    callers.first().map(|frame| frame.method.class().mirror(thread)).transpose()
}

fn protection_domain(thread: &Thread, class: Class) -> Result<Option<Object<'_>>> {
    Ok(class.protection_domain(thread))
}

fn signers(thread: &Thread, this: Class) -> Result<Option<Object<'_>>> {
    let copy = |signers: Object| {
        let component = signers.class().component().expect("the signers are an array");
        instances::new_object_array(thread, component, &signers.elements(thread))
    };
    this.signers(thread).map(copy).transpose()
}

fn set_signers(_: &Thread, this: Class, signers: Option<Object>) -> Result<()> {
    if this.parsed().is_some() {
        this.set_signers(signers);
    }
    Ok(())
}

/// The domains on the stack as far as the innermost privileged action, whose caller's is the last.
fn stack_context(thread: &Thread) -> Result<Option<Object<'_>>> {
    let controller = ACCESS_CONTROLLER.loaded();
    let mut classes = Vec::new();
    let privileged_depth = thread.walk(|frame| {
        let class = frame.method.class();
        if Some(class) == controller && frame.method.declared().name() == EXECUTE_PRIVILEGED {
            return std::ops::ControlFlow::Break(classes.len());
        }
        classes.push(class);
        std::ops::ControlFlow::Continue(())
    });
    // That frame keeps its caller and its context alive for us, and holds no other of either type.
    let held = privileged_depth.map_or_else(Vec::new, |depth| thread.frame_references(depth));
    let held_of = |class: &KnownClass| held.iter().copied().find(|&it| class.has_instance(it));
    classes.extend(held_of(&CLASS).map(Class::of_mirror));
    let privileged_context = held_of(&CONTEXT);

    classes.dedup();
    let mut domains: Vec<_> =
        classes.into_iter().filter_map(|class| class.protection_domain(thread)).collect();
    domains.dedup_by(|one, other| one.is(*other));
    if domains.is_empty() && privileged_depth.is_some() && privileged_context.is_none() {
        return Ok(None);
    }
    let context = instances::new_object(thread, CONTEXT.initialize(thread)?)?;
    if !domains.is_empty() {
        let domains = instances::new_object_array(
            thread,
            DOMAIN.load(thread)?,
            &Vec::from_iter(domains.into_iter().map(Some)),
        )?;
        jdk::CONTEXT_DOMAINS.set(context, domains);
    }
    jdk::CONTEXT_IS_PRIVILEGED.set(context, privileged_depth.is_some());
    jdk::CONTEXT_PRIVILEGED.set(context, privileged_context);
    jdk::CONTEXT_IS_AUTHORIZED.set(context, true);
    Ok(Some(context))
}

fn inherited_context(thread: &Thread) -> Result<Value<'_>> {
    let current = thread.java_thread(thread);
    Ok(current.map_or(Value::NULL, |current| jdk::THREAD_CONTEXT.get(thread, current)))
}

fn class_context<'t>(thread: &'t Thread, this: Object) -> Result<Object<'t>> {
    if jdk::MANAGER_INITIALIZED.get(thread, this).int() == 0 {
        let security = Exception(ClassName::plain("java/lang/SecurityException"));
        return Err(security.throw(thread, "security manager not initialized."));
    }
    let frames = CallStack::Current(thread)
        .frames(usize::MAX, |it| it.declared().has_code() && !it.is_forwarder());
    reflect::mirrors(thread, frames.iter().map(|frame| frame.method.class()))
}
