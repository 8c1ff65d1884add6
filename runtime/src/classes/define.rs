//! Turns a parsed class into a loaded one (JVMS 5.3.5).

use std::cell::RefCell;
use std::sync::{Arc, Mutex, OnceLock};

use oatmill_classpath::link::{Domain, Fault, LinkError, LinkedClass};
use oatmill_classpath::{AccessFlags, Class as Parsed, Constants};

use super::class::{Origin, Sort, package_of};
use super::errors::{self, dotted, text};
use super::record::Blueprint;
use super::{Module, library};
use crate::code::Image;
use crate::jdk::loading::CLASS_DATA;
use crate::prelude::*;

const UNSUPPORTED_VERSION: Exception =
    Exception(ClassName::plain("java/lang/UnsupportedClassVersionError"));

/// Held while a name is checked to be free and a class takes it, which reaches no safepoint.
static NAMING: Mutex<()> = Mutex::new(());

thread_local! {
    /// The classes whose supertypes this thread is loading.
    static UNFINISHED: RefCell<Vec<(Loader, Arc<Parsed>)>> = const { RefCell::new(Vec::new()) };
}

/// How a class comes to be defined.
#[derive(Default)]
pub(crate) struct Definition {
    pub(crate) protection_domain: Option<Object>,
    /// No name leads to it.
    pub(crate) is_hidden: bool,
    /// What a hidden class is called, if not what its file says.
    pub(crate) name: Option<Vec<u8>>,
    /// The class whose nest a hidden class joins.
    pub(crate) nest_host: Option<Class>,
    pub(crate) class_data: Option<Object>,
    /// Its compiled code, if it is the very class that was compiled.
    pub(crate) image: Option<&'static Image>,
}

/// Parses a class file that a loader wants to define. `name` is only for messages.
pub(crate) fn parse(thread: &Thread, bytes: Vec<u8>, name: Option<&[u8]>) -> Result<Arc<Parsed>> {
    let Constants::Jvm(pool) = library().object.class().constants() else {
        unreachable!("a JDK holds class files")
    };
    let (name, newest) = (name.map_or("<Unknown>".into(), text), pool.version());
    let Some(&[magic, version]) = bytes.as_chunks().0.first_chunk() else {
        return Err(Exception::CLASS_FORMAT.throw(thread, "Truncated class file"));
    };
    let (magic, version) = (u32::from_be_bytes(magic), u32::from_be_bytes(version));
    let (minor, major) = (version >> 16, version as u16);
    if magic != 0xcafe_babe {
        let message = format!("Incompatible magic value {magic} in class file {name}");
        return Err(Exception::CLASS_FORMAT.throw(thread, message));
    }
    if major > newest {
        let message = format!(
            "{name} has been compiled by a more recent version of the Java Runtime (class file \
             version {major}.{minor}), this version of the Java Runtime only recognizes class \
             file versions up to {newest}.0"
        );
        return Err(UNSUPPORTED_VERSION.throw(thread, message));
    }
    let parsed = Parsed::parse(bytes).map_err(|error| {
        Exception::CLASS_FORMAT.throw(thread, format_args!("{error} in class file {name}"))
    })?;
    if parsed.flags().contains(AccessFlags::MODULE) {
        let message = format!("{name} is not a class because access_flag ACC_MODULE is set");
        return Err(Exception::NO_CLASS_DEF_FOUND.throw(thread, message));
    }
    Ok(parsed.into())
}

impl Loader {
    /// Threads may race to define one class with the boot loader, and all get the winner's.
    pub(crate) fn define(
        self,
        thread: &Thread,
        class: Arc<Parsed>,
        how: Definition,
    ) -> Result<Class> {
        let name = how.name.unwrap_or_else(|| class.name().bytes().into());
        let origin = Origin {
            image: how.image,
            protection_domain: how.protection_domain.map(|domain| Global::new(Some(domain))),
            is_hidden: how.is_hidden,
            nestmate: how.nest_host,
            lambda_host: None,
        };
        let blueprint = thread.scope(|| self.link(thread, class, name, origin))?;
        let naming = (!how.is_hidden).then(|| NAMING.lock().unwrap());
        let name = ClassName(Mutf8(&blueprint.name));
        if let Some(other) = self.find_loaded(name).filter(|_| !how.is_hidden) {
            drop(naming);
            return if self == Self::boot() {
                Ok(other)
            } else {
                Err(errors::throw_duplicate(thread, self, other))
            };
        }
        let class =
            blueprint.build().map(|class| if how.is_hidden { class } else { self.record(class) });
        drop(naming);
        let class = class.ok_or_else(|| errors::throw_no_room(thread))?;
        if how.class_data.is_some() {
            CLASS_DATA.set(class.mirror(thread)?, how.class_data);
        }
        Ok(class)
    }

    /// Loads a class's supertypes, checks that it may have them, and lays it out.
    fn link(
        self,
        thread: &Thread,
        class: Arc<Parsed>,
        name: Vec<u8>,
        origin: Origin,
    ) -> Result<Blueprint> {
        let module = self.module_of(package_of(ClassName(Mutf8(&name))));
        let load = |name, as_interface| {
            let supertype = self.load_supertype(thread, &class, name, &origin)?;
            check_supertype(thread, &class, module, supertype, as_interface).map(|()| supertype)
        };
        let interfaces: Box<_> =
            class.interfaces().map(|name| load(name, true)).collect::<Result<_>>()?;
        let superclass = class.superclass().map(|name| load(name, false)).transpose()?;
        let layout = |class: &Class| Arc::clone(&class.0.linked);
        let layouts: Vec<_> = interfaces.iter().map(layout).collect();
        // What modules export changes as the program runs, so `check_supertype` has seen to that.
        let domain = Domain { loader: self.0.package_space, is_exported: true };
        let linked = LinkedClass::new(class, domain, superclass.as_ref().map(layout), &layouts);
        let linked = linked.map_err(|error| match error {
            LinkError::Incompatible(_) => Exception::INCOMPATIBLE_CLASS_CHANGE.throw(thread, error),
            _ => Exception::LINKAGE.throw(thread, format_args!("{}: {error}", dotted(&name))),
        })?;
        let (name, linked) = (name.into(), linked.into());
        Ok(Blueprint { name, sort: Sort::Declared, module, linked, superclass, interfaces, origin })
    }

    fn load_supertype(
        self,
        thread: &Thread,
        class: &Arc<Parsed>,
        name: ClassName<'_>,
        origin: &Origin,
    ) -> Result<Class> {
        if let Some(supertype) = self.find_loaded(name) {
            return Ok(supertype);
        }
        thread.check_stack()?;
        let is_same =
            |(loader, other): &(Self, Arc<Parsed>)| *loader == self && other.name() == class.name();
        if !origin.is_hidden && UNFINISHED.with_borrow(|unfinished| unfinished.iter().any(is_same))
        {
            return Err(Exception::CLASS_CIRCULARITY.throw(thread, text(class.name().bytes())));
        }
        UNFINISHED.with_borrow_mut(|unfinished| unfinished.push((self, Arc::clone(class))));
        let supertype = self.load(thread, name);
        UNFINISHED.with_borrow_mut(Vec::pop);
        supertype
    }
}

fn check_supertype(
    thread: &Thread,
    class: &Parsed,
    module: Module,
    supertype: Class,
    as_interface: bool,
) -> Result<()> {
    let loader = module.loader().0.package_space;
    let is_sealed = supertype.linked().class().permitted_subclasses().is_some();
    let fault = supertype.linked().fault_as_supertype(class, loader, as_interface);
    let fault = fault.or((is_sealed && supertype.module() != module).then_some(Fault::Sealed));
    let is_accessor = loader == Loader::boot().0.package_space && module.loader() != Loader::boot();
    let barrier = module.barrier_to(supertype).filter(|_| !is_accessor);
    if fault.is_none() && barrier.is_none() {
        return Ok(());
    }
    let (own, other) = (dotted(class.name().bytes()), supertype.java_name());
    let (exception, message) = match fault {
        Some(fault) => {
            let exception = match fault {
                Fault::Class => Exception::CLASS_FORMAT,
                Fault::Inaccessible => Exception::ILLEGAL_ACCESS,
                _ => Exception::INCOMPATIBLE_CLASS_CHANGE,
            };
            let is_abstract = supertype.flags().contains(AccessFlags::ABSTRACT);
            let verb = if class.is_interface() { "extend" } else { "implement" };
            (
                exception,
                match fault {
                    Fault::NotInterface => format!(
                        "class {own} can not implement {other}, because it is not an interface ({})",
                        errors::place(thread, supertype)
                    ),
                    Fault::Interface => format!("class {own} has interface {other} as super class"),
                    Fault::Class => format!(
                        "Interfaces must have java.lang.Object as superclass in class file {}",
                        class.name()
                    ),
                    Fault::Final => format!("class {own} cannot inherit from final class {other}"),
                    Fault::Sealed if as_interface => {
                        format!("class {own} cannot {verb} sealed interface {other}")
                    }
                    Fault::Sealed => {
                        format!("class {own} cannot inherit from sealed class {other}")
                    }
                    Fault::Inaccessible => {
                        let role = if as_interface {
                            "superinterface"
                        } else if is_abstract {
                            "abstract superclass"
                        } else {
                            "superclass"
                        };
                        let places =
                            errors::places(thread, (&own, module), (&other, supertype.module()));
                        format!("class {own} cannot access its {role} {other} ({places})")
                    }
                },
            )
        }
        None => {
            let role = if as_interface { "superinterface" } else { "superclass" };
            let why =
                barrier.map(|barrier| errors::explain(thread, barrier, (&own, module), supertype));
            (
                Exception::ILLEGAL_ACCESS,
                format!("{role} access check failed: {}", why.unwrap_or_default()),
            )
        }
    };
    Err(exception.throw(thread, message))
}

impl Class {
    /// The class of this name among those that stand for its lambda sites, defined on first use.
    pub(super) fn lambda_class(self, thread: &Thread, name: ClassName<'_>) -> Result<Option<Self>> {
        let parsed = self.linked().class();
        let Some(index) = parsed.hidden_class_index(name) else { return Ok(None) };
        let files = parsed.hidden_classes();
        let lambdas =
            self.0.lazy.lambdas.get_or_init(|| files.iter().map(|_| OnceLock::new()).collect());
        if lambdas[index].get().is_none() {
            let origin = Origin {
                is_hidden: true,
                nestmate: Some(self),
                lambda_host: Some(self),
                ..self.0.origin
            };
            let link = || {
                self.loader().link(thread, Arc::clone(&files[index]), name.bytes().into(), origin)
            };
            let blueprint = thread.scope(link)?;
            let naming = NAMING.lock().unwrap();
            if lambdas[index].get().is_none()
                && let Some(class) = blueprint.build()
            {
                lambdas[index].get_or_init(|| class);
            }
            drop(naming);
        }
        lambdas[index].get().map(|&class| Some(class)).ok_or_else(|| errors::throw_no_room(thread))
    }
}
