//! The VM's side of `java.lang.invoke`.
//!
//! The JDK does most of the work in Java, by spinning classes from lambda forms. What is left is to
//! find what a `CallDynamic` stands for ([`site`]), to ask the JDK for [`constants`] and for the
//! method that serves a site, to resolve [`member`] names, and to supply the few [`adapters`] that
//! Java cannot express.

mod adapters;
mod constants;
mod keys;
pub(crate) mod member;
mod once;
pub(crate) mod resolve;
mod site;
mod variable;

use oatmill_classpath::{CallSite, HandleKind};
use oatmill_model::{MethodRef, MethodType};

use self::adapters::{Appending, Intrinsic, Known};
pub(crate) use self::keys::variable_key;
use self::once::Outcomes;
use self::site::InvokeSite;
use self::variable::VariableAccess;
use crate::classes::jdk::lang::OBJECT;
use crate::classes::{Adapter, instances, strings};
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::jdk::invoke::{LINK_METHOD, LINKERS, VAR_HANDLE};
use crate::library::prelude::*;

state! {
    mod adapters, constants;

    sites: Outcomes<(Method, u32), Method> = Outcomes::new(),
}

/// Forgets the sites and constants of the classes that are being unloaded.
pub(crate) fn purge() {
    LIBRARY.invoke.sites.purge();
    LIBRARY.invoke.constants.known.purge();
}

/// Links the `CallDynamic` at `offset` in `host`, and returns an adapter with that instruction's
/// type. Each site links once, to one adapter or one error, however many threads ask.
pub(crate) fn link_site(thread: &Thread, host: Method, offset: u32) -> Result<Method> {
    let class = host.class();
    LIBRARY.invoke.sites.settle(thread, (class.group(), (host, offset)), |thread| {
        match InvokeSite::at(host, offset) {
            InvokeSite::Dynamic(site) => link_call_site(thread, host, &site),
            InvokeSite::Polymorphic(method) => link_polymorphic(thread, class, method),
            InvokeSite::Constant(constant) => {
                let descriptor = constants::descriptor(constant);
                let value = constants::resolve(thread, host, constant)?;
                let ty = keep_type(class, &[b"()", descriptor]);
                adapt(thread, class, ty, Known::new(thread, class, value, ty)?)
            }
        }
    })
}

/// That adapter, if the site has been linked. Any thread may ask.
pub(crate) fn linked_site(host: Method, offset: u32) -> Option<Method> {
    LIBRARY.invoke.sites.get(&(host, offset))
}

/// The kinds of the arguments of that `CallDynamic`. This is no safepoint.
pub(crate) fn arg_kinds(host: Method, offset: u32) -> Vec<Kind> {
    let (has_receiver, ty) = match InvokeSite::at(host, offset) {
        InvokeSite::Dynamic(site) => (false, site.ty),
        InvokeSite::Polymorphic(method) => (!method.name.0.starts_with(b"linkTo"), method.ty),
        InvokeSite::Constant(_) => return Vec::new(),
    };
    has_receiver.then_some(Kind::Ref).into_iter().chain(ty.params().map(|it| it.kind())).collect()
}

/// The method that calls a handle, and takes it before its arguments.
pub(crate) fn invoker_of(handle: RawRef<'_>) -> Method {
    member::method(adapters::entry_of(handle))
}

fn link_call_site(thread: &Thread, user: Method, site: &CallSite<'static>) -> Result<Method> {
    let host = user.class();
    let describe = || constants::method_type(thread, host, site.ty);
    let request = constants::request(thread, user, &site.bootstrap, site.name, describe)?;
    let invoker = ask_for_invoker(thread, host, &LINKERS.call_site, &request)?;
    adapt(thread, host, site.ty, invoker)
}

fn link_polymorphic(thread: &Thread, host: Class, method: MethodRef<'static>) -> Result<Method> {
    let holder = host.resolve_class(thread, method.class)?;
    if let Some(intrinsic) = Intrinsic::named(holder, method.name) {
        // Calls of these go unchecked, so they are for the JDK's own package only.
        if !host.shares_package(holder) {
            let message = format_args!("class {} tried to access {method}", host.java_name());
            return Err(Exception::ILLEGAL_ACCESS.throw(thread, message));
        }
        return intrinsic.method(thread, method.ty);
    }
    let request = [
        host.mirror(thread)?.into(),
        (HandleKind::InvokeVirtual as i32).into(),
        holder.mirror(thread)?.into(),
        strings::constant(thread, method.name)?.into(),
        constants::method_type(thread, host, method.ty)?.into(),
    ];
    let invoker = ask_for_invoker(thread, host, &LINK_METHOD, &request)?;
    let ty = with_receiver(host, method.class, method.ty);
    match VAR_HANDLE.loaded() == Some(holder) {
        true => adapt(thread, host, ty, VariableAccess::new(thread, host, invoker)),
        false => adapt(thread, host, ty, invoker),
    }
}

/// Makes an upcall that answers with a method, and leaves that one's last argument in an array.
fn ask_for_invoker(
    thread: &Thread,
    host: Class,
    upcall: &crate::classes::jdk::KnownMethod,
    request: &[Value],
) -> Result<Appending> {
    let appendix = instances::new_object_array(thread, OBJECT.load(thread)?, &[None])?;
    let name = upcall.call(thread, &[request, &[appendix.into()]].concat())?.object();
    let invoker = name.expect("the JDK throws if it cannot link").with_raw(member::method);
    invoker.class().initialize(thread)?;
    Ok(Appending::new(host, invoker, appendix.element(thread, 0)))
}

fn adapt(
    thread: &Thread,
    host: Class,
    ty: MethodType<'static>,
    body: impl Adapter + Send + 'static,
) -> Result<Method> {
    Method::adapter(thread, host, ty, host.group().keep(body))
}

fn with_receiver(host: Class, class: ClassName<'_>, ty: MethodType<'_>) -> MethodType<'static> {
    keep_type(host, &[b"(L", class.bytes(), b";", &ty.text().0[1..]])
}

/// A type that lasts as long as `host`.
pub(crate) fn keep_type(host: Class, pieces: &[&[u8]]) -> MethodType<'static> {
    MethodType::parse(Mutf8(host.group().keep(pieces.concat())))
        .expect("the pieces are well formed")
}
