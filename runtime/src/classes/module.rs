//! Modules: which one a package is in, which it reads and what it exports (JVMS 5.3.6).
//!
//! The JDK resolves and checks the module graph, and tells us the outcome.

use std::sync::{LazyLock, OnceLock, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use serde::{Deserialize, Serialize};

use super::class::package_of;
use super::errors::{dotted, loader_name};
use super::tables::ObjectTable;
use super::{StoredCode, UPCALLS, mirror};
use crate::classes::CLASSES;
use crate::classes::jdk::loading::{LOADER_UNNAMED_MODULE, MODULE_LOADER, MODULE_NAME};
use crate::classes::prelude::*;
use crate::classes::strings;
use crate::ground::config::BASE;
use crate::ground::state;

state! {
    pub(super) named: ObjectTable<Module> = ObjectTable::new(),
    base: LazyLock<Module> = LazyLock::new(|| Module::new(Some(BASE.into()), Loader::boot())),
}

/// The packages of one loader's named modules.
pub(super) type Packages = RwLock<FxHashMap<&'static [u8], Module>>;

handle! {
    /// A named module, or a loader's unnamed one.
    Module(ModuleData)
}

pub(super) struct ModuleData {
    name: Option<String>,
    loader: Loader,
    pub(super) object: OnceLock<Global>,
    pub(super) declaration: OnceLock<Declaration>,
    image: OnceLock<Option<&'static dyn StoredCode>>,
    pub(super) reads: RwLock<FxHashSet<Audience>>,
    pub(super) exports: RwLock<FxHashMap<&'static [u8], Vec<Audience>>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Declaration {
    is_open: bool,
    version: Option<String>,
    location: Option<String>,
}

/// Those that a module reads, or exports a package to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Audience {
    All,
    AllUnnamed,
    Only(Module),
}

/// What keeps a module from another's public class.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Barrier {
    NotRead,
    NotExported,
}

impl Module {
    fn new(name: Option<String>, loader: Loader) -> Self {
        Self(loader.group().keep(ModuleData {
            name,
            loader,
            object: OnceLock::new(),
            declaration: OnceLock::new(),
            image: OnceLock::new(),
            reads: RwLock::default(),
            exports: RwLock::default(),
        }))
    }

    /// `java.base`, which has classes long before it has an object.
    pub(super) fn base() -> Self {
        *CLASSES.module.base
    }

    /// That of a `java.lang.Module`.
    pub(crate) fn of(thread: &Thread, object: Object) -> Self {
        let loader = Loader::of(thread, MODULE_LOADER.get(thread, object).object());
        let Some(name) = MODULE_NAME.get(thread, object).object() else {
            return loader.unnamed_module();
        };
        CLASSES.module.named.get_or_insert(thread, object, || {
            let object = loader.group().global(Some(object));
            (object, Self::named(strings::to_rust(thread, name), loader, object))
        })
    }

    pub(super) fn named(name: String, loader: Loader, object: Global) -> Self {
        let is_base = name == BASE && loader == Loader::boot();
        let module = if is_base { Self::base() } else { Self::new(Some(name), loader) };
        module.0.object.get_or_init(|| object);
        loader.0.modules.write().unwrap().push(module);
        module
    }

    /// Its `java.lang.Module`, which the boot loader's modules lack early in the boot.
    pub(crate) fn object(self, thread: &Thread) -> Option<Object<'_>> {
        match self.0.object.get() {
            Some(object) => object.get(thread),
            None => LOADER_UNNAMED_MODULE.get(thread, self.loader().object(thread)?).object(),
        }
    }

    /// Gives the boot loader's unnamed module its object.
    pub(crate) fn set_boot_unnamed(thread: &Thread, object: Object) {
        let module = Loader::boot().unnamed_module();
        module.0.object.get_or_init(|| Global::new(Some(object)));
        mirror::patch_module(thread, module);
    }

    pub(crate) fn name(self) -> Option<&'static str> {
        self.0.name.as_deref()
    }

    pub(crate) fn loader(self) -> Loader {
        self.0.loader
    }

    pub(crate) fn version(self) -> Option<&'static str> {
        self.0.declaration.get()?.version.as_deref()
    }

    pub(crate) fn location(self) -> Option<&'static str> {
        self.0.declaration.get()?.location.as_deref()
    }

    /// Whether a built-in loader reads it from the JDK's image.
    pub(crate) fn is_from_jdk(self) -> bool {
        let is_in_image = self.location().is_some_and(|location| location.starts_with("jrt:/"));
        self == Self::base() || is_in_image && self.loader().is_built_in()
    }

    /// The compiled code of a module of the JDK.
    pub(crate) fn image(self) -> Option<&'static dyn StoredCode> {
        let name = self.name().filter(|_| self.is_from_jdk())?;
        *self.0.image.get_or_init(|| UPCALLS.stored_code(Some(name), self.loader()))
    }

    /// Declares a named module with its packages, unless its loader cannot have it.
    pub(crate) fn declare(
        self,
        thread: &Thread,
        is_open: bool,
        version: Option<String>,
        location: Option<String>,
        packages: Vec<Box<[u8]>>,
    ) -> Result<()> {
        self.check_privileges(thread, &packages)?;
        let mut known = self.loader().0.packages.write().unwrap();
        if let Some(clash) = self.clash(&known, &packages) {
            drop(known);
            return Err(Exception::ILLEGAL_STATE.throw(thread, clash));
        }
        known.extend(packages.into_iter().map(|package| (self.keep_name(package), self)));
        self.0.declaration.get_or_init(|| Declaration { is_open, version, location });
        if self == Self::base() {
            mirror::patch_module(thread, self);
        }
        Ok(())
    }

    /// Only the JDK's loaders may have `java.base` and the packages under `java`.
    fn check_privileges(self, thread: &Thread, packages: &[Box<[u8]>]) -> Result<()> {
        let loader = self.loader();
        let is_reserved = |it: &&[u8]| it.split(|&byte| byte == b'/').next() == Some(b"java");
        let message = match packages.iter().map(|it| &**it).find(is_reserved) {
            _ if self.name() == Some(BASE) && self != Self::base() => {
                "Class loader must be the boot class loader".into()
            }
            Some(package) if loader != Loader::boot() && !loader.is_platform() => format!(
                "Class loader (instance of): {} tried to define prohibited package name: {}",
                loader_name(thread, loader),
                dotted(package)
            ),
            _ => return Ok(()),
        };
        Err(Exception::ILLEGAL_ARGUMENT.throw(thread, message))
    }

    /// What its loader has already that would have the same name as it, or as one of its packages.
    fn clash(self, known: &FxHashMap<&[u8], Self>, packages: &[Box<[u8]>]) -> Option<String> {
        let (loader, name) = (self.loader(), self.name().unwrap_or_default());
        let is_namesake = |it: &Self| it.name() == self.name() && it.0.declaration.get().is_some();
        if loader.0.modules.read().unwrap().iter().any(is_namesake) {
            return Some(format!("Module {name} is already defined"));
        }
        let taken = packages.iter().find_map(|it| known.get_key_value(&**it));
        let taken = taken.map(|(&it, other)| {
            (it, format!("another module, {},", other.name().unwrap_or_default()))
        });
        let (package, owner) = taken.or_else(|| {
            let packages = FxHashSet::from_iter(packages.iter().map(|it| &**it));
            let classes = loader.0.classes.read().unwrap();
            let within = classes.iter().filter(|class| packages.contains(package_of(*class.0)));
            let mut classes = within.map(|(_, &record)| Class::of_record(record));
            let class = classes.find(|class| class.module() == loader.unnamed_module())?;
            Some((class.package(), "the unnamed module".into()))
        })?;
        let package = Mutf8(package);
        Some(format!(
            "Package {package} for module {name} is already in {owner} defined to the class loader"
        ))
    }

    pub(crate) fn add_reads(self, audience: Audience) {
        self.0.reads.write().unwrap().insert(audience);
    }

    pub(crate) fn add_exports(self, package: Box<[u8]>, audience: Audience) {
        let mut exports = self.0.exports.write().unwrap();
        let known = exports.get_key_value(&*package).map(|(&known, _)| known);
        let audiences =
            exports.entry(known.unwrap_or_else(|| self.keep_name(package))).or_default();
        if !audiences.contains(&audience) {
            audiences.push(audience);
        }
    }

    fn keep_name(self, package: Box<[u8]>) -> &'static [u8] {
        self.loader().group().keep(package)
    }

    /// Forgets the dying modules that it reads or exports to.
    pub(super) fn purge(self) {
        let is_kept = |it: &Audience| !matches!(it, Audience::Only(module) if module.loader().group().is_dying());
        self.0.reads.write().unwrap().retain(is_kept);
        self.0.exports.write().unwrap().values_mut().for_each(|all| all.retain(is_kept));
    }

    fn is_in(self, audience: Audience) -> bool {
        match audience {
            Audience::All => true,
            Audience::AllUnnamed => self.name().is_none(),
            Audience::Only(module) => module == self,
        }
    }

    fn reads(self, other: Self) -> bool {
        let reads = self.0.reads.read().unwrap();
        let is_listed = |audience| other.is_in(audience) && reads.contains(&audience);
        self.name().is_none()
            || other == Self::base()
            || [Audience::Only(other), Audience::AllUnnamed].into_iter().any(is_listed)
    }

    fn exports(self, package: &[u8], to: Self) -> bool {
        let exports = self.0.exports.read().unwrap();
        self.0.declaration.get().is_none_or(|declaration| declaration.is_open)
            || exports
                .get(package)
                .is_some_and(|all| all.iter().any(|&audience| to.is_in(audience)))
    }

    /// What keeps its code from using a class, if that is public.
    pub(super) fn barrier_to(self, class: Class) -> Option<Barrier> {
        match class.module() {
            module if module == self || class.is_primitive() => None,
            module if !self.reads(module) => Some(Barrier::NotRead),
            module => (!module.exports(class.package(), self)).then_some(Barrier::NotExported),
        }
    }
}

impl Loader {
    pub(super) fn unnamed_module(self) -> Module {
        *self.0.unnamed_module.get_or_init(|| Module::new(None, self))
    }

    /// The module that it defines a package's classes in.
    pub(crate) fn module_of(self, package: &[u8]) -> Module {
        if self == Self::boot() && Module::base().0.declaration.get().is_none() {
            return Module::base();
        }
        self.0
            .packages
            .read()
            .unwrap()
            .get(package)
            .copied()
            .unwrap_or_else(|| self.unnamed_module())
    }
}
