//! Classes and members of the boot loader that are looked up by name once. One that is absent
//! means a JDK that we do not support, and is a panic.

use std::sync::OnceLock;

use crate::classes::prelude::*;
use crate::classes::{UPCALLS, instances};

#[derive(Debug)]
pub(crate) struct KnownClass {
    name: ClassName<'static>,
    class: OnceLock<Class>,
}

impl KnownClass {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self { name: ClassName::plain(name), class: OnceLock::new() }
    }

    pub(crate) fn name(&self) -> ClassName<'static> {
        self.name
    }

    pub(crate) const fn field(&'static self, name: &'static str) -> KnownField {
        KnownField { class: self, name, found: OnceLock::new() }
    }

    pub(crate) const fn method(
        &'static self,
        name: &'static str,
        descriptor: &'static str,
    ) -> KnownMethod {
        KnownMethod { class: self, name, descriptor, found: OnceLock::new() }
    }

    /// Loads it, without initialising it.
    #[inline]
    pub(crate) fn load(&self, thread: &Thread) -> Result<Class> {
        match self.class.get() {
            Some(&class) => Ok(class),
            None => Loader::boot()
                .load(thread, self.name)
                .map(|class| *self.class.get_or_init(|| class)),
        }
    }

    pub(crate) fn initialize(&self, thread: &Thread) -> Result<Class> {
        let class = self.load(thread)?;
        class.initialize(thread).map(|()| class)
    }

    /// The class, if it has been loaded. This is no safepoint.
    #[inline]
    pub(crate) fn loaded(&self) -> Option<Class> {
        let find =
            || Loader::boot().find_loaded(self.name).map(|class| *self.class.get_or_init(|| class));
        self.class.get().copied().or_else(find)
    }

    pub(crate) fn has_instance(&self, object: Object) -> bool {
        self.loaded().is_some_and(|class| object.class().is_subtype_of(class))
    }

    pub(crate) fn construct<'t>(
        &self,
        thread: &'t Thread,
        descriptor: &str,
        args: &[Value],
    ) -> Result<Object<'t>> {
        instances::construct(thread, self.load(thread)?, descriptor, args)
    }
}

/// A field of a class that is loaded by the time that the field is used. No use is a safepoint.
#[derive(Debug)]
pub(crate) struct KnownField {
    class: &'static KnownClass,
    name: &'static str,
    found: OnceLock<(Field, u32, Storage)>,
}

impl KnownField {
    #[inline]
    fn found(&self) -> (Field, u32, Storage) {
        *self.found.get_or_init(|| {
            let field = self.class.loaded().and_then(|class| class.declared_field(self.name));
            let field =
                field.unwrap_or_else(|| panic!("the JDK has no {}.{}", self.class.name, self.name));
            (field, field.offset(), field.storage())
        })
    }

    pub(crate) fn offset(&self) -> u32 {
        self.found().1
    }

    /// Where it lies in an instance of its class.
    #[inline]
    pub(crate) fn place<'a>(&self, object: RawRef<'a>) -> Place<'a> {
        let (field, offset, storage) = self.found();
        debug_assert!(object.class().is_subtype_of(field.class) && !field.declared().is_static());
        // SAFETY: an instance has its class's fields.
        unsafe { object.field(offset, storage) }
    }

    pub(crate) fn get<'t>(&self, thread: &'t Thread, object: Object) -> Value<'t> {
        thread.without_safepoint(|thread, proof| self.place(object.raw(proof)).get(thread))
    }

    pub(crate) fn set<'v>(&self, object: Object, value: impl Into<Value<'v>>) {
        let value = value.into();
        object.with_raw(|object| self.place(object).set(value));
    }

    /// For a field through which threads signal to each other.
    pub(crate) fn get_volatile<'t>(&self, thread: &'t Thread, object: Object) -> Value<'t> {
        thread.without_safepoint(|thread, proof| self.place(object.raw(proof)).get_volatile(thread))
    }

    pub(crate) fn set_volatile<'v>(&self, object: Object, value: impl Into<Value<'v>>) {
        let value = value.into();
        object.with_raw(|object| self.place(object).set_volatile(value));
    }

    pub(crate) fn get_static<'t>(&self, thread: &'t Thread) -> Value<'t> {
        thread.without_safepoint(|thread, proof| self.found().0.static_place(proof).get(thread))
    }

    pub(crate) fn set_static<'v>(&self, value: impl Into<Value<'v>>) {
        self.found().0.set_static(value.into());
    }
}

#[derive(Debug)]
pub(crate) struct KnownMethod {
    class: &'static KnownClass,
    name: &'static str,
    descriptor: &'static str,
    found: OnceLock<Method>,
}

impl KnownMethod {
    /// Finds it, and initialises its class.
    pub(crate) fn get(&self, thread: &Thread) -> Result<Method> {
        let class = self.class.initialize(thread)?;
        Ok(*self.found.get_or_init(|| {
            let method = class.declared_method(self.name, self.descriptor);
            method.unwrap_or_else(|| {
                panic!("the JDK has no {}.{}{}", self.class.name, self.name, self.descriptor)
            })
        }))
    }

    /// Calls exactly this method.
    pub(crate) fn call<'t>(&self, thread: &'t Thread, args: &[Value]) -> Result<Value<'t>> {
        UPCALLS.call(thread, self.get(thread)?, args)
    }

    pub(crate) fn call_virtual<'t>(&self, thread: &'t Thread, args: &[Value]) -> Result<Value<'t>> {
        let (method, receiver) =
            (self.get(thread)?, args[0].object().expect("the receiver is not null"));
        UPCALLS.call(thread, receiver.class().select(thread, method)?, args)
    }
}

/// The word that the runtime adds to the instances of a class, and that no program can name.
#[derive(Debug)]
pub(crate) struct InjectedField {
    class: &'static KnownClass,
    offset: OnceLock<u32>,
}

impl KnownClass {
    pub(crate) const fn injected_field(&'static self) -> InjectedField {
        InjectedField { class: self, offset: OnceLock::new() }
    }
}

impl InjectedField {
    /// Its class must be loaded.
    #[inline]
    pub(crate) fn offset(&self) -> u32 {
        let find = || self.class.loaded()?.linked().injected_word();
        *self.offset.get_or_init(|| find().expect("the class has the word"))
    }
}
