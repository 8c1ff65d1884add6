//! Turns a parsed class into a loaded one (JVMS 5.3.5).

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use oatmill_classpath::link::{Fault, LinkError, MAX_HEIGHT};
use oatmill_classpath::{AccessFlags, Class as Parsed};

use super::class::{Origin, package_of};
use super::constraints::Constraints;
use super::errors::{dotted, text};
use super::parse::throw_refusal;
use super::record::Blueprint;
use super::{Module, StoredCode, UPCALLS, accounting, dormant, errors, mirror};
use crate::classes::jdk::loading::CLASS_DATA;
use crate::classes::prelude::*;
use crate::ground::config::config;
use crate::memory;

/// The classes whose supertypes a thread is loading.
type Unfinished = RefCell<Vec<(Loader, Arc<Parsed>)>>;

/// How a class comes to be defined.
#[derive(Default)]
pub(crate) struct Definition<'t> {
    pub(crate) protection_domain: Option<Object<'t>>,
    /// The loader's word for where the bytes are from.
    pub(crate) source: Option<Object<'t>>,
    /// No name leads to it.
    pub(crate) is_hidden: bool,
    /// Whether a hidden class may be unloaded while its loader lives.
    pub(crate) is_weak: bool,
    /// What a hidden class is called, if not what its file says.
    pub(crate) name: Option<Vec<u8>>,
    /// The class whose nest a hidden class joins.
    pub(crate) nest_host: Option<Class>,
    pub(crate) class_data: Option<Object<'t>>,
    /// Its compiled code, if it is the very class that was compiled.
    pub(crate) image: Option<&'static dyn StoredCode>,
}

impl Loader {
    /// Threads may race to define one class with the boot loader, and all get the winner's.
    pub(crate) fn define(
        self,
        thread: &Thread,
        class: Arc<Parsed>,
        how: Definition,
    ) -> Result<Class> {
        let is_unforeseen = !how.is_hidden && self.is_contradicted_by(&class);
        let image = how.image.filter(|_| !is_unforeseen);
        if !self.trusts_format(&class, image) {
            class.check_format().map_err(|refusal| throw_refusal(thread, refusal))?;
        }
        // Its mirror comes first, as nothing else could keep its group alive meanwhile.
        let anchor = how.is_weak.then(|| mirror::blank(thread)).transpose()?;
        let group = anchor.map_or(self.group(), Group::new);
        group.need(self.group());
        how.nest_host.inspect(|host| group.need(host.group()));
        accounting::charge(thread, self, group, &class)?;
        let name = how.name.unwrap_or_else(|| class.name().bytes().into());
        let origin = Origin {
            group,
            image,
            is_unforeseen,
            protection_domain: how.protection_domain.map(|domain| group.global(Some(domain))),
            is_hidden: how.is_hidden,
            nestmate: how.nest_host,
            lambda_host: None,
        };
        let mut blueprint = thread.scope(|thread| self.link(thread, class, name, origin))?;
        // Its layout follows from theirs.
        if blueprint.superclass.iter().chain(&blueprint.interfaces).any(|it| it.is_unforeseen()) {
            (blueprint.origin.image, blueprint.origin.is_unforeseen) = (None, true);
        }
        if is_unforeseen && let Some(code) = UPCALLS.stored_code(None, Self::of_class_path(thread))
        {
            code.withdraw(thread);
        }
        let class = match how.is_hidden {
            true => blueprint.build().ok_or_else(|| errors::throw_no_room(thread))?,
            false => self.build_named(thread, blueprint)?,
        };
        accounting::log(thread, class, how.source);
        anchor.map_or(Ok(()), |blank| class.adopt_mirror(thread, blank, None))?;
        if how.class_data.is_some() {
            CLASS_DATA.set(class.mirror(thread)?, how.class_data);
        }
        Ok(class)
    }

    /// Whether a class that it defines with this code is from the JDK or has been checked by the
    /// compiler, or else nothing is to be checked.
    fn trusts_format(self, class: &Parsed, image: Option<&'static dyn StoredCode>) -> bool {
        let (flags, compiled) = (&config().flags, || image?.class(class.name()));
        self == Self::boot()
            || !flags.verify_remote.get() && !flags.verify_local.get()
            || image.is_some_and(StoredCode::is_portable)
            || compiled().is_some_and(oatmill_oat::Class::is_proven)
    }

    /// Whether the class path was compiled with another class of this one's name. One that is
    /// loaded already stays what it is, since its second definition is about to fail.
    fn is_contradicted_by(self, class: &Parsed) -> bool {
        let is_appended =
            || self == Self::boot() && self.module_of(class.package()).name().is_none();
        let is_shadowing =
            || config().code(None).is_some_and(|code| code.class(class.name()).is_some());
        (self.defines_class_path() && config().contradicts(class)
            || is_appended() && is_shadowing())
            && self.find_loaded(class.name()).is_none()
    }

    fn build_named(self, thread: &Thread, blueprint: Blueprint) -> Result<Class> {
        let (flags, module) = (blueprint.linked.class().flags(), blueprint.module);
        let mut constraints = Constraints::lock();
        let outcome = match constraints.meaning(self, ClassName(Mutf8(&blueprint.name))) {
            Some(other) if self == Self::boot() && other.loader() == self => Ok(Some(other)),
            Some(other) => Err(other),
            None => Ok(blueprint.build().inspect(|&class| self.record(&mut constraints, class))),
        };
        drop(constraints);
        let class = outcome.map_err(|other| self.throw_taken(thread, flags, module, other))?;
        class.ok_or_else(|| errors::throw_no_room(thread))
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
        let supertypes = (superclass, interfaces);
        let blueprint = Blueprint::of_declared((&*name).into(), class, module, supertypes, origin);
        let blueprint = blueprint.map_err(|error| match error {
            LinkError::Incompatible(_) => Exception::INCOMPATIBLE_CLASS_CHANGE.throw(thread, error),
            _ => Exception::LINKAGE.throw(thread, format_args!("{}: {error}", dotted(&name))),
        })?;
        if !memory::has_record_room(blueprint.record_size()) {
            accounting::make_room(thread, || ());
        }
        Ok(blueprint)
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
        let unfinished = thread.local::<Unfinished>();
        let is_same =
            |(loader, other): &(Self, Arc<Parsed>)| *loader == self && other.name() == class.name();
        if !origin.is_hidden && unfinished.borrow().iter().any(is_same) {
            return Err(Exception::CLASS_CIRCULARITY.throw(thread, text(class.name().bytes())));
        }
        // Linking would say the same, but only if the stack lasted to the top of the hierarchy.
        if unfinished.borrow().len() > MAX_HEIGHT as usize {
            let message = format_args!("{}: {}", class.name().dotted(), LinkError::TooLarge);
            return Err(Exception::LINKAGE.throw(thread, message));
        }
        unfinished.borrow_mut().push((self, Arc::clone(class)));
        let supertype = self.load(thread, name);
        unfinished.borrow_mut().pop();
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
    let loader = module.loader();
    let is_sealed = supertype.linked().class().permitted_subclasses().is_some();
    let fault = supertype.linked().fault_as_supertype(class, loader.0.package_space, as_interface);
    if let Some(fault) =
        fault.or((is_sealed && supertype.module() != module).then_some(Fault::Sealed))
    {
        return Err(throw_fault(thread, fault, class, module, supertype));
    }
    let Some(barrier) = module.barrier_to(supertype).filter(|_| !loader.defines_accessors()) else {
        return Ok(());
    };
    let why = errors::explain(thread, barrier, (&dotted(class.name().bytes()), module), supertype);
    let message = format!("{} access check failed: {why}", role(supertype));
    Err(Exception::ILLEGAL_ACCESS.throw(thread, message))
}

fn role(supertype: Class) -> &'static str {
    if supertype.is_interface() { "superinterface" } else { "superclass" }
}

fn throw_fault(
    thread: &Thread,
    fault: Fault,
    class: &Parsed,
    module: Module,
    supertype: Class,
) -> Thrown {
    let (own, other) = (dotted(class.name().bytes()), supertype.java_name());
    let predicate = match fault {
        Fault::NotInterface => {
            let place = errors::place(thread, supertype);
            format!("can not implement {other}, because it is not an interface ({place})")
        }
        Fault::Interface => format!("has interface {other} as super class"),
        Fault::Final => format!("cannot inherit from final class {other}"),
        Fault::Sealed if class.is_interface() => format!("cannot extend sealed interface {other}"),
        Fault::Sealed if supertype.is_interface() => {
            format!("cannot implement sealed interface {other}")
        }
        Fault::Sealed => format!("cannot inherit from sealed class {other}"),
        Fault::Class => {
            let message = "Interfaces must have java.lang.Object as superclass in class file";
            return Exception::CLASS_FORMAT
                .throw(thread, format_args!("{message} {}", class.name()));
        }
        Fault::Inaccessible => {
            let is_abstract =
                !supertype.is_interface() && supertype.flags().contains(AccessFlags::ABSTRACT);
            let role = if is_abstract { "abstract superclass" } else { role(supertype) };
            let places = errors::places(thread, (&own, module), (&other, supertype.module()));
            let message = format!("class {own} cannot access its {role} {other} ({places})");
            return Exception::ILLEGAL_ACCESS.throw(thread, message);
        }
    };
    Exception::INCOMPATIBLE_CLASS_CHANGE.throw(thread, format_args!("class {own} {predicate}"))
}

impl Class {
    pub(super) fn origin_of_lambdas(self) -> Origin {
        Origin { is_hidden: true, nestmate: Some(self), lambda_host: Some(self), ..self.0.origin }
    }

    pub(super) fn existing_lambda_class(self, name: ClassName<'_>) -> Option<Self> {
        let defined = || {
            let lambdas = self.0.lazy.lambdas.get()?;
            lambdas[self.linked().class().hidden_class_index(name)?].get().copied()
        };
        defined().or_else(|| dormant::lambda_class(self, name))
    }

    /// The class of this name among those that stand for its lambda sites, defined on first use.
    pub(super) fn lambda_class(self, thread: &Thread, name: ClassName<'_>) -> Result<Option<Self>> {
        let parsed = self.linked().class();
        let Some(index) = parsed.hidden_class_index(name) else { return Ok(None) };
        let files = parsed.hidden_classes();
        let lambdas =
            self.0.lazy.lambdas.get_or_init(|| files.iter().map(|_| OnceLock::new()).collect());
        if lambdas[index].get().is_none()
            && let Some(stored) = dormant::lambda_class(self, name)
        {
            lambdas[index].get_or_init(|| stored);
        }
        if lambdas[index].get().is_none() {
            let origin = self.origin_of_lambdas();
            let link = |thread: &Thread| {
                self.loader().link(thread, Arc::clone(&files[index]), name.bytes().into(), origin)
            };
            let blueprint = thread.scope(link)?;
            let naming = Constraints::lock();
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
