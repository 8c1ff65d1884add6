//! The errors of linking, in `java`'s words.

use oatmill_classpath::AccessFlags;
use oatmill_classpath::link::Selection;
use oatmill_model::{FieldType, MethodRef};

use super::module::Barrier;
use super::{Module, UPCALLS};
use crate::classes::jdk::loading::{INIT_CAUSE, LOADER_NAME_AND_ID, LOADER_PARENT};
use crate::classes::prelude::*;
use crate::classes::strings;
use crate::threads;

/// A class that may not be defined yet, by its name and its module.
type Placed<'a> = (&'a str, Module);

/// Modified UTF-8 as it is, where `Display` would escape some of it.
pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf16_lossy(&Mutf8(bytes).units().collect::<Vec<_>>())
}

pub(super) fn dotted(name: &[u8]) -> String {
    text(name).replace('/', ".")
}

/// A type as Java source spells it.
pub(super) fn type_name(ty: FieldType<'_>) -> String {
    match ty.class() {
        Some(class) => {
            class.component().map_or_else(|| dotted(class.bytes()), |it| type_name(it) + "[]")
        }
        None => ty.storage().name().into(),
    }
}

/// A method as in `void java.lang.Object.wait(long, int)`, with or without a class.
pub(crate) fn signature(class: Option<Class>, method: MethodRef<'_>) -> String {
    let result = method.ty.result().map_or("void".into(), type_name);
    let class = class.map(|class| class.java_name() + ".").unwrap_or_default();
    let params: Vec<_> = method.ty.params().map(type_name).collect();
    format!("{result} {class}{}({})", text(method.name.0), params.join(", "))
}

pub(super) fn loader_name(thread: &Thread, loader: Loader) -> String {
    let Some(loader) = loader.object(thread) else { return "'bootstrap'".into() };
    let name = LOADER_NAME_AND_ID.get(thread, loader).object();
    name.map_or_else(|| loader.class().java_name(), |name| strings::to_rust(thread, name))
}

fn whereabouts(thread: &Thread, module: Module) -> String {
    let loader = loader_name(thread, module.loader());
    match (module.name(), module.version().filter(|_| !module.is_from_jdk())) {
        (None, _) => format!("unnamed module of loader {loader}"),
        (Some(name), None) => format!("module {name} of loader {loader}"),
        (Some(name), Some(version)) => format!("module {name}@{version} of loader {loader}"),
    }
}

pub(super) fn place(thread: &Thread, class: Class) -> String {
    format!("{} is in {}", class.java_name(), whereabouts(thread, class.module()))
}

/// Like [`place`], with the parent of a user's loader.
pub(super) fn lineage(thread: &Thread, (name, module): Placed<'_>) -> String {
    let loader = module.loader().object(thread).filter(|_| !module.loader().is_built_in());
    let parent =
        loader.map(|loader| Loader::of(thread, LOADER_PARENT.get(thread, loader).object()));
    let parent = parent.map(|parent| format!(", parent loader {}", loader_name(thread, parent)));
    format!("{name} is in {}{}", whereabouts(thread, module), parent.unwrap_or_default())
}

pub(super) fn places(thread: &Thread, first: Placed<'_>, second: Placed<'_>) -> String {
    let (here, there) = (whereabouts(thread, first.1), whereabouts(thread, second.1));
    match first.1 == second.1 {
        true => format!("{} and {} are in {here}", first.0, second.0),
        false => format!("{} is in {here}; {} is in {there}", first.0, second.0),
    }
}

fn places_of(thread: &Thread, first: Class, second: Class) -> String {
    places(thread, (&first.java_name(), first.module()), (&second.java_name(), second.module()))
}

/// Says why a module keeps a public class from another.
pub(super) fn explain(thread: &Thread, barrier: Barrier, user: Placed<'_>, class: Class) -> String {
    let describe = |module: Module| match module.name() {
        Some(name) => format!("module {name}"),
        None => {
            let hash = module.object(thread).map_or(0, |it| threads::identity_hash(thread, it));
            format!("unnamed module @{hash:#x}")
        }
    };
    let (from, to) = (describe(user.1), describe(class.module()));
    let why = match barrier {
        Barrier::NotRead => format!("{from} does not read {to}"),
        Barrier::NotExported => {
            format!("{to} does not export {} to {from}", dotted(class.package()))
        }
    };
    let (user, class) = (user.0, class.java_name());
    format!("class {user} (in {from}) cannot access class {class} (in {to}) because {why}")
}

pub(super) fn sort_of(class: AccessFlags) -> &'static str {
    match class.contains(AccessFlags::INTERFACE) {
        true => "interface",
        false if class.contains(AccessFlags::ABSTRACT) => "abstract class",
        false => "class",
    }
}

fn modifiers(flags: AccessFlags) -> String {
    let words = [
        (AccessFlags::ABSTRACT, "abstract "),
        (AccessFlags::PROTECTED, "protected "),
        (AccessFlags::PRIVATE, "private "),
    ];
    words.into_iter().filter(|word| flags.contains(word.0)).map(|word| word.1).collect()
}

/// Gives the pending exception a cause.
pub(super) fn caused_by(thread: &Thread, thrown: Thrown, cause: Option<Object>) -> Thrown {
    let Some(cause) = cause else { return thrown };
    let error = thread.catch(thrown);
    if !Exception::LINKAGE.matches(error) {
        return thread.throw(error);
    }
    let outcome = INIT_CAUSE.call(thread, &[error.into(), cause.into()]);
    outcome.map_or_else(|thrown| thrown, |_| thread.throw(error))
}

pub(super) fn throw_no_room(thread: &Thread) -> Thrown {
    UPCALLS.note_out_of_memory(thread, "Metaspace");
    Exception::OUT_OF_MEMORY.throw(thread, "Metaspace")
}

pub(super) fn throw_duplicate(
    thread: &Thread,
    loader: Loader,
    sort: &str,
    class: Placed<'_>,
) -> Thrown {
    let (loader, name, lineage) = (loader_name(thread, loader), class.0, lineage(thread, class));
    let message =
        format!("loader {loader} attempted duplicate {sort} definition for {name}. ({lineage})");
    Exception::LINKAGE.throw(thread, message)
}

pub(super) fn throw_class_access(thread: &Thread, user: Class, class: Class) -> Thrown {
    let is_public = class.flags().contains(AccessFlags::PUBLIC);
    let message = match user.module().barrier_to(class).filter(|_| is_public) {
        Some(barrier) => explain(thread, barrier, (&user.java_name(), user.module()), class),
        None => {
            let (places, class, user) =
                (places_of(thread, class, user), class.java_name(), user.java_name());
            format!("failed to access class {class} from class {user} ({places})")
        }
    };
    Exception::ILLEGAL_ACCESS.throw(thread, message)
}

pub(super) fn throw_member_access(
    thread: &Thread,
    user: Class,
    holder: Class,
    flags: AccessFlags,
    member: &str,
) -> Thrown {
    let claims = Vec::from_iter([user, holder].into_iter().filter_map(Class::false_nest_claim));
    let (places, user, modifiers) =
        (places_of(thread, user, holder), user.java_name(), modifiers(flags));
    let mut message = format!("class {user} tried to access {modifiers}{member} ({places})");
    if flags.contains(AccessFlags::PRIVATE) && !claims.is_empty() {
        message += &format!(", ({})", claims.join(", "));
    }
    Exception::ILLEGAL_ACCESS.throw(thread, message)
}

/// Throws for a call of a method whose body is [`Body::Abstract`](super::Body::Abstract).
pub(crate) fn throw_abstract(thread: &Thread, method: Method, receiver: Class) -> Thrown {
    throw_unselected(thread, receiver, method)
}

/// Throws for a dispatched call for which the receiver's class has no one method.
pub(super) fn throw_unselected(thread: &Thread, receiver: Class, resolved: Method) -> Thrown {
    if let Selection::Ambiguous = receiver.linked().select(resolved.linked()) {
        return throw_conflict(thread, receiver, resolved);
    }
    let MethodRef { name, ty, .. } = resolved.reference();
    if receiver.find_method(name, ty).is_some_and(|found| receiver.has_overpass_for(found)) {
        let message = format_args!("Method {}.{name}{ty} is abstract", receiver.name());
        return Exception::ABSTRACT_METHOD.throw(thread, message);
    }
    let message = format!(
        "Receiver class {} does not define or inherit an implementation of the resolved method \
         '{}{}' of {} {}.",
        receiver.java_name(),
        modifiers(resolved.flags() & !AccessFlags::PROTECTED),
        signature(None, resolved.reference()),
        sort_of(resolved.class().flags()),
        resolved.class().java_name()
    );
    Exception::ABSTRACT_METHOD.throw(thread, message)
}

/// The same for a `super` call.
pub(super) fn throw_unselected_special(
    thread: &Thread,
    named: Class,
    resolved: Method,
    selection: Selection<'_>,
) -> Thrown {
    if let Selection::Ambiguous = selection {
        return throw_conflict(thread, named, resolved);
    }
    let name = signature(Some(named), resolved.reference());
    Exception::ABSTRACT_METHOD.throw(thread, format_args!("'{name}'"))
}

fn throw_conflict(thread: &Thread, class: Class, resolved: Method) -> Thrown {
    let MethodRef { name, ty, .. } = resolved.reference();
    let defaults = class.linked().interfaces().filter_map(|it| it.class().find_method(name, ty));
    let defaults = defaults.filter(|method| method.has_code() && !method.is_static());
    let names: Vec<_> =
        defaults.map(|method| format!("{}.{name}", method.class().name())).collect();
    let message = format!("Conflicting default methods: {}", names.join(" "));
    Exception::INCOMPATIBLE_CLASS_CHANGE.throw(thread, message)
}

/// Throws `ClassCastException` with `java`'s message.
pub(crate) fn throw_cast(thread: &Thread, from: Class, to: Class) -> Thrown {
    let (places, from, to) = (places_of(thread, from, to), from.java_name(), to.java_name());
    Exception::CLASS_CAST
        .throw(thread, format_args!("class {from} cannot be cast to class {to} ({places})"))
}

/// Throws for a call on a receiver that lacks the interface.
pub(crate) fn throw_unimplemented(thread: &Thread, class: Class, interface: Class) -> Thrown {
    let (class, interface) = (class.java_name(), interface.java_name());
    let message = format!("Class {class} does not implement the requested interface {interface}");
    Exception::INCOMPATIBLE_CLASS_CHANGE.throw(thread, message)
}

/// What to do about a missing class, if it is one of the JDK's or of Android's that this run lacks.
pub(crate) fn advice(name: ClassName<'_>) -> Option<String> {
    omission(name).or_else(|| super::built_in::advice(name))
}

/// The same, if its module has been left out of the package that is running.
pub(crate) fn omission(name: ClassName<'_>) -> Option<String> {
    let module = crate::ground::config::config().bundle?.omitted_module(super::package_of(name))?;
    Some(format!("its module is left out: package the program with --add-modules {module}"))
}
