//! Finds classes by name (JVMS 5.3.1 to 5.3.3).

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, OnceLock, RwLock};

use oatmill_classpath::{AccessFlags, Lambda};
use oatmill_model::FieldType;
use rustc_hash::FxHashMap;

use super::class::package_of;
use super::constraints::{Constraints, base_name, throw_broken_promise};
use super::loaded::is_in_base;
use super::module::Packages;
use super::parse::throw_refusal;
use super::tables::ObjectTable;
use super::{Definition, Module, UPCALLS, boot_path, built_in, errors, jdk_image};
use crate::classes::CLASSES;
use crate::classes::jdk::lang::{DELEGATING_LOADER, PLATFORM_LOADER};
use crate::classes::jdk::loading::{APP_LOADER, APPLICATION_LOADER, LOAD_CLASS, LOADER_LOCKS};
use crate::classes::prelude::*;
use crate::classes::strings;
use crate::ground::state;
use crate::{memory, threads};

state! {
    /// All but the boot loader.
    pub(super) loaders: ObjectTable<Loader> = ObjectTable::new(),
    pub(super) next_space: AtomicU32 = AtomicU32::new(1),
    of_dex_path: OnceLock<Loader> = OnceLock::new(),
    boot: LazyLock<LoaderData> = LazyLock::new(LoaderData::default),
}

handle! {
    /// A class loader, as the runtime knows it.
    Loader(LoaderData)
}

#[derive(Default)]
pub(super) struct LoaderData {
    object: Option<Global>,
    group: Group,
    /// Classes share a run-time package only if their loaders agree in this.
    pub(super) package_space: u32,
    /// The records of the classes that it has defined or initiated the loading of.
    pub(super) classes: RwLock<FxHashMap<ClassName<'static>, RecordAddress>>,
    pub(super) packages: Packages,
    /// Its named modules, declared or not.
    pub(super) modules: RwLock<Vec<Module>>,
    pub(super) unnamed_module: OnceLock<Module>,
}

impl Loader {
    pub(crate) fn boot() -> Self {
        Self(&CLASSES.loader.boot)
    }

    /// That of a `java.lang.ClassLoader`, or the boot loader for null.
    pub(crate) fn of(thread: &Thread, loader: Option<Object>) -> Self {
        let Some(loader) = loader else { return Self::boot() };
        CLASSES.loader.loaders.get_or_insert(thread, loader, || {
            let is_built_in = [&APP_LOADER, &PLATFORM_LOADER]
                .iter()
                .any(|it| it.loaded() == Some(loader.class()));
            let group = if is_built_in { Group::PERMANENT } else { Group::new(loader) };
            let object = group.global(Some(loader));
            // The accessors that reflection generates extend package-private classes of the JDK.
            let package_space = match DELEGATING_LOADER.has_instance(loader) {
                true => Self::boot().0.package_space,
                false => CLASSES.loader.next_space.fetch_add(1, Ordering::Relaxed),
            };
            (object, Self::new(object, package_space))
        })
    }

    pub(super) fn new(object: Global, package_space: u32) -> Self {
        let group = Group::of(object.word());
        Self(group.keep(LoaderData {
            object: Some(object),
            group,
            package_space,
            ..LoaderData::default()
        }))
    }

    /// That of its classes, but for hidden ones that may be unloaded before it.
    pub(crate) fn group(self) -> Group {
        self.0.group
    }

    pub(crate) fn object(self, thread: &Thread) -> Option<Object<'_>> {
        self.0.object?.get(thread)
    }

    /// Whether it is one of those that reflection makes for the accessors that it generates.
    pub(super) fn defines_accessors(self) -> bool {
        self != Self::boot() && self.0.package_space == Self::boot().0.package_space
    }

    /// The loader of `java.class.path`, if that holds DEX.
    pub(crate) fn of_dex_path() -> Option<Self> {
        CLASSES.loader.of_dex_path.get().copied()
    }

    /// That one or else the application loader, once the module system is up.
    pub(super) fn of_class_path(thread: &Thread) -> Self {
        Self::of_dex_path()
            .unwrap_or_else(|| Self::of(thread, APPLICATION_LOADER.get_static(thread).object()))
    }

    /// Makes it that loader.
    pub(crate) fn take_class_path(self) {
        Group::PERMANENT.need(self.group());
        CLASSES.loader.of_dex_path.get_or_init(|| self);
    }

    /// Whether it is the one loader of `java.class.path`.
    pub(crate) fn defines_class_path(self) -> bool {
        Self::of_dex_path().map_or_else(|| self.is_application(), |loader| loader == self)
    }

    fn is_application(self) -> bool {
        self.0.object.is_some_and(|object| object_class(object) == APP_LOADER.loaded())
    }

    pub(super) fn is_platform(self) -> bool {
        self.0.object.is_some_and(|object| object_class(object) == PLATFORM_LOADER.loaded())
    }

    /// Whether it is the boot, the platform, the application or the class path's loader.
    pub(crate) fn is_built_in(self) -> bool {
        self.0.object.is_none()
            || self.is_platform()
            || self.is_application()
            || self.defines_class_path()
    }

    /// A class that it has defined or has been asked for. This is no safepoint.
    pub(crate) fn find_loaded(self, name: ClassName<'_>) -> Option<Class> {
        let Some(component) = name.component() else {
            return self.record_of(name).map(Class::of_record);
        };
        let primitive = || Some(Class::primitive(Some(component.storage())));
        component.class().map_or_else(primitive, |name| self.find_loaded(name))?.existing_array()
    }

    /// The classes that it has defined or has been asked for, but for those of arrays.
    pub(crate) fn initiated(self) -> Vec<Class> {
        let records = Vec::from_iter(self.0.classes.read().unwrap().values().copied());
        records.into_iter().map(Class::of_record).collect()
    }

    pub(crate) fn record_of(self, name: ClassName<'_>) -> Option<RecordAddress> {
        let classes: &FxHashMap<ClassName<'_>, _> = &self.0.classes.read().unwrap();
        classes.get(&name).copied()
    }

    /// A class that has been defined, by it or by the boot loader. It may be a lambda class. This is
    /// no safepoint.
    pub(crate) fn find_running(self, name: ClassName<'_>) -> Option<Class> {
        let find = |name| self.find_loaded(name).or_else(|| Self::boot().find_loaded(name));
        find(name).or_else(|| find(Lambda::host_name(name)?)?.existing_lambda_class(name))
    }

    /// Like [`Self::load`], for a name that the compiler has bound. A built-in loader leaves the
    /// packages of `java.base` to the boot loader, so it need not be asked for those.
    pub(crate) fn load_bound(self, thread: &Thread, name: ClassName<'_>) -> Result<Class> {
        if base_name(name).is_none_or(is_in_base) { Self::boot() } else { self }.load(thread, name)
    }

    /// Notes that its name means this class.
    pub(super) fn record(self, constraints: &mut Constraints, class: Class) {
        self.group().need(class.group());
        self.0.classes.write().unwrap().insert(class.name(), class.record());
        constraints.promise(self, class.name(), class);
    }

    /// Loads a class, which may be an array or a lambda class, or throws `NoClassDefFoundError`.
    pub(crate) fn load(self, thread: &Thread, name: ClassName<'_>) -> Result<Class> {
        if let Some(class) = self.find_loaded(name) {
            return Ok(class);
        }
        if let Some(host) = Lambda::host_name(name).and_then(|host| self.find_loaded(host))
            && let Some(lambda) = host.lambda_class(thread, name)?
        {
            return Ok(lambda);
        }
        thread.scope(|thread| {
            let cause = match self.find(thread, name).map_err(|thrown| thread.catch(thrown)) {
                Ok(Some(class)) => return Ok(class),
                Ok(None) => None,
                Err(cause) if Exception::CLASS_NOT_FOUND.matches(cause) => Some(cause),
                Err(other) => return Err(thread.throw(other)),
            };
            let advice = errors::advice(name).map(|it| format!(" ({it})")).unwrap_or_default();
            let message = format_args!("{}{advice}", errors::text(name.bytes()));
            let thrown = Exception::NO_CLASS_DEF_FOUND.throw(thread, message);
            Err(errors::caused_by(thread, thrown, cause))
        })
    }

    /// The class of a field descriptor or `V`.
    pub(crate) fn load_type(self, thread: &Thread, descriptor: Mutf8<'_>) -> Result<Class> {
        let ty = FieldType::parse(descriptor);
        match ty.and_then(FieldType::class) {
            Some(name) => self.load(thread, name),
            None => Ok(Class::primitive(ty.map(FieldType::storage))),
        }
    }

    /// Loads a class or an array class as `Class.forName` does: what `loadClass` throws passes
    /// through, and there is `None` if the loader has no such class and throws nothing.
    pub(crate) fn find(self, thread: &Thread, name: ClassName<'_>) -> Result<Option<Class>> {
        if let Some(class) = self.find_loaded(name) {
            return Ok(Some(class));
        }
        if let Some(component) = name.component() {
            let component = match component.class() {
                Some(name) => self.find(thread, name)?,
                None => Some(Class::primitive(Some(component.storage()))),
            };
            return component.map(|component| component.array(thread)).transpose();
        }
        thread.scope(|thread| match self.object(thread) {
            Some(loader) => self.ask(thread, loader, name),
            None => self.read_from_jdk(thread, name),
        })
    }

    fn ask(self, thread: &Thread, loader: Object, name: ClassName<'_>) -> Result<Option<Class>> {
        let dotted: Vec<_> =
            name.bytes().iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect();
        let dotted = strings::from_mutf8(thread, Mutf8(&dotted))?;
        let call = || LOAD_CLASS.call_virtual(thread, &[loader.into(), dotted.into()]);
        let is_parallel = LOADER_LOCKS.get(thread, loader).object().is_some();
        let mirror = if is_parallel {
            call()?
        } else {
            threads::monitor_enter(thread, loader);
            // Another thread may have had the answer meanwhile, and a loader is asked only once.
            let known = self.find_loaded(name).map(|class| class.mirror(thread).map(Value::from));
            let mirror = known.unwrap_or_else(call);
            threads::monitor_exit(thread, loader).and(mirror)?
        };
        let class = mirror.object().map(Class::of_mirror);
        let is_meant = |class: &Class| class.name() == name && !class.is_hidden();
        class.filter(is_meant).map(|class| self.initiate(thread, class)).transpose()
    }

    /// Notes that it has answered with this class.
    fn initiate(self, thread: &Thread, class: Class) -> Result<Class> {
        let mut constraints = Constraints::lock();
        let meaning = constraints.meaning(self, class.name()).unwrap_or(class);
        if meaning == class {
            self.record(&mut constraints, class);
            return Ok(class);
        }
        drop(constraints);
        Err(self.throw_taken(thread, class.flags(), class.module(), meaning))
    }

    /// Throws for a class with these flags and this module, whose name it must keep for `meaning`.
    pub(super) fn throw_taken(
        self,
        thread: &Thread,
        flags: AccessFlags,
        module: Module,
        meaning: Class,
    ) -> Thrown {
        let sort = errors::sort_of(flags);
        match self.find_loaded(meaning.name()) {
            Some(_) => errors::throw_duplicate(thread, self, sort, (&meaning.java_name(), module)),
            None => throw_broken_promise(thread, self, sort, meaning),
        }
    }

    fn read_from_jdk(self, thread: &Thread, name: ClassName<'_>) -> Result<Option<Class>> {
        let module = self.module_of(package_of(name));
        if let Some(parsed) = boot_path::find(module.name(), name) {
            let parsed = parsed.map_err(|error| Exception::CLASS_FORMAT.throw(thread, error))?;
            parsed.check_format().map_err(|refusal| throw_refusal(thread, refusal))?;
            return UPCALLS.define(thread, self, parsed, Definition::default()).map(Some);
        }
        let Some(module_name) = module.name() else {
            let Some(parsed) = built_in::find(name) else { return Ok(None) };
            let parsed = parsed.map_err(|error| Exception::CLASS_FORMAT.throw(thread, error))?;
            return self.define(thread, parsed, Definition::default()).map(Some);
        };
        let parsed = jdk_image().class(module_name, name);
        let Some(parsed) = parsed.map_err(|error| Exception::CLASS_FORMAT.throw(thread, error))?
        else {
            return Ok(None);
        };
        let how = Definition { image: module.image(), ..Definition::default() };
        // A program that has filled the records still needs these, to say so and to exit.
        memory::with_reserve(|| UPCALLS.define(thread, self, parsed.into(), how)).map(Some)
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "loader {}", self.0.package_space)
    }
}

/// The class of a loader's object.
fn object_class(object: Global) -> Option<Class> {
    // SAFETY: the reference is used at once.
    unsafe { RawRef::from_bits(object.compressed().0) }.map(HasClass::class)
}
