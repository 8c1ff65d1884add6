//! Loading, linking and initialisation (JVMS 5). Nothing here is ever unloaded.

use std::sync::Arc;

use oatmill_classpath::link::LinkedClass;
use oatmill_model::{CallKind, FieldAccess, FieldRef, MethodRef, MethodType};

use crate::natives::Builtin;
use crate::prelude::*;

/// A loaded class, interface, array class or primitive type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Class(usize);

/// A class loader, as the runtime knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Loader(usize);

/// A method of a loaded class, or an adapter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Method(usize);

/// A field of a loaded class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    pub(crate) class: Class,
    /// Its place among those that the class declares.
    pub(crate) index: u32,
}

/// What runs when a method is called.
#[derive(Clone, Copy)]
pub(crate) enum Body {
    Compiled(Address),
    Bytecode,
    Builtin(Builtin),
    Jni,
    Adapter(&'static dyn Adapter),
    /// An abstract method, or a conflict of default methods: calling it throws.
    Abstract,
}

/// The body of a method that no class declares, such as a linked call site. It has no frame.
pub(crate) trait Adapter: Sync {
    fn call(&self, thread: &Thread, args: &[u64]) -> Result<u64>;
}

/// How a class comes to be defined.
#[derive(Default)]
pub(crate) struct Definition {
    pub(crate) protection_domain: Option<Object>,
    /// No name leads to it.
    pub(crate) is_hidden: bool,
    /// The class whose nest a hidden class joins.
    pub(crate) nest_host: Option<Class>,
    pub(crate) class_data: Option<Object>,
    /// Its compiled code, if it is the very class that was compiled.
    pub(crate) image: Option<&'static crate::code::Image>,
}

impl Loader {
    pub(crate) fn boot() -> Self {
        unimplemented!()
    }
    /// That of a `java.lang.ClassLoader`, or the boot loader for null.
    pub(crate) fn of(thread: &Thread, loader: Option<Object>) -> Self {
        unimplemented!()
    }
    pub(crate) fn object(self, thread: &Thread) -> Option<Object> {
        unimplemented!()
    }
    /// A class that it has defined or has been asked for. This is no safepoint.
    pub(crate) fn find_loaded(self, name: ClassName<'_>) -> Option<Class> {
        unimplemented!()
    }
    /// Loads a class, which may be an array or a lambda class, or throws `NoClassDefFoundError`.
    pub(crate) fn load(self, thread: &Thread, name: ClassName<'_>) -> Result<Class> {
        unimplemented!()
    }
    /// The class of a field descriptor or `V`.
    pub(crate) fn load_type(self, thread: &Thread, descriptor: Mutf8<'_>) -> Result<Class> {
        unimplemented!()
    }
    pub(crate) fn define(
        self,
        thread: &Thread,
        class: Arc<oatmill_classpath::Class>,
        how: Definition,
    ) -> Result<Class> {
        unimplemented!()
    }
}

impl Class {
    pub(crate) fn of_record(record: Address) -> Self {
        unimplemented!()
    }
    pub(crate) fn of_mirror(mirror: Object) -> Self {
        unimplemented!()
    }
    /// A primitive type, or `void` for `None`.
    pub(crate) fn primitive(storage: Option<Storage>) -> Self {
        unimplemented!()
    }
    /// Its `ClassRecord`, which holds its static fields.
    pub(crate) fn record(self) -> Address {
        unimplemented!()
    }
    /// Its `java.lang.Class`, which is made on first use.
    pub(crate) fn mirror(self, thread: &Thread) -> Result<Object> {
        unimplemented!()
    }
    pub(crate) fn name(self) -> ClassName<'static> {
        unimplemented!()
    }
    /// What `Class.getName` answers.
    pub(crate) fn java_name(self) -> String {
        unimplemented!()
    }
    pub(crate) fn loader(self) -> Loader {
        unimplemented!()
    }
    /// What its file says. Arrays and primitive types have none.
    pub(crate) fn parsed(self) -> Option<&'static oatmill_classpath::Class> {
        unimplemented!()
    }
    /// Its layout. That of an array or a primitive type is `Object`'s.
    pub(crate) fn linked(self) -> &'static LinkedClass {
        unimplemented!()
    }
    pub(crate) fn superclass(self) -> Option<Self> {
        unimplemented!()
    }
    /// Its direct superinterfaces.
    pub(crate) fn interfaces(self) -> &'static [Self] {
        unimplemented!()
    }
    pub(crate) fn is_interface(self) -> bool {
        unimplemented!()
    }
    pub(crate) fn is_primitive(self) -> bool {
        unimplemented!()
    }
    pub(crate) fn is_hidden(self) -> bool {
        unimplemented!()
    }
    /// How a value of this type is stored. `void` has none.
    pub(crate) fn storage(self) -> Option<Storage> {
        unimplemented!()
    }
    /// How an array class stores its elements.
    pub(crate) fn element(self) -> Option<Storage> {
        unimplemented!()
    }
    pub(crate) fn component(self) -> Option<Self> {
        unimplemented!()
    }
    /// The class of arrays of it.
    pub(crate) fn array(self, thread: &Thread) -> Result<Self> {
        unimplemented!()
    }
    /// The size and the references of an instance, which the collector works out and keeps here.
    pub(crate) fn shape(self) -> &'static crate::heap::Shape {
        unimplemented!()
    }
    /// This is no safepoint.
    pub(crate) fn is_subtype_of(self, other: Self) -> bool {
        unimplemented!()
    }
    /// Returns at once if it is initialised, or if this thread is initialising it.
    pub(crate) fn initialize(self, thread: &Thread) -> Result<()> {
        unimplemented!()
    }
    /// Whether its initialisation has ended well.
    pub(crate) fn is_initialized(self) -> bool {
        unimplemented!()
    }
    pub(crate) fn nest_host(self, thread: &Thread) -> Self {
        unimplemented!()
    }
    /// The methods that it declares, in its file's order.
    pub(crate) fn methods(self) -> impl ExactSizeIterator<Item = Method> {
        [].into_iter()
    }
    pub(crate) fn fields(self) -> impl ExactSizeIterator<Item = Field> {
        [].into_iter()
    }
    pub(crate) fn declared_method(self, name: &str, descriptor: &str) -> Option<Method> {
        unimplemented!()
    }
    pub(crate) fn declared_field(self, name: &str) -> Option<Field> {
        unimplemented!()
    }
    /// Searches it and its supertypes as resolution does, without regard to access.
    pub(crate) fn find_method(self, name: Mutf8<'_>, ty: MethodType<'_>) -> Option<Method> {
        unimplemented!()
    }
    pub(crate) fn find_field(
        self,
        name: Mutf8<'_>,
        ty: oatmill_model::FieldType<'_>,
    ) -> Option<Field> {
        unimplemented!()
    }
    /// What a dispatched call of `resolved` runs on an instance of it.
    pub(crate) fn select(self, thread: &Thread, resolved: Method) -> Result<Method> {
        unimplemented!()
    }
    /// The method at this index of its vtable.
    pub(crate) fn vtable_entry(self, index: u32) -> Method {
        unimplemented!()
    }

    /// Resolves a reference in this class's code, with all checks (JVMS 5.4.3). None initialises.
    pub(crate) fn resolve_class(self, thread: &Thread, name: ClassName<'_>) -> Result<Self> {
        unimplemented!()
    }
    pub(crate) fn resolve_field(
        self,
        thread: &Thread,
        field: FieldRef<'_>,
        access: FieldAccess,
    ) -> Result<Field> {
        unimplemented!()
    }
    pub(crate) fn resolve_call(
        self,
        thread: &Thread,
        method: MethodRef<'_>,
        kind: CallKind,
        names_interface: Option<bool>,
    ) -> Result<Callee> {
        unimplemented!()
    }
}

/// How a resolved call finds its method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Direct(Method),
    Vtable(u32),
    /// The receiver must implement the interface; [`Class::select`] does the rest.
    Interface {
        interface: Class,
        method: Method,
    },
}

impl Method {
    pub(crate) fn of_record(record: Address) -> Self {
        unimplemented!()
    }
    /// A static method of this type on behalf of `host`.
    pub(crate) fn adapter(
        thread: &Thread,
        host: Class,
        ty: MethodType<'static>,
        body: &'static dyn Adapter,
    ) -> Result<Self> {
        unimplemented!()
    }
    /// Its `MethodRecord`, whose entry starts as `code::bridge()`.
    pub(crate) fn record(self) -> Address {
        unimplemented!()
    }
    pub(crate) fn class(self) -> Class {
        unimplemented!()
    }
    /// What its class's file says. An adapter must not be asked.
    pub(crate) fn declared(self) -> oatmill_classpath::Method<'static> {
        unimplemented!()
    }
    pub(crate) fn reference(self) -> MethodRef<'static> {
        unimplemented!()
    }
    pub(crate) fn is_static(self) -> bool {
        unimplemented!()
    }
    /// The kind of any receiver, and of each parameter.
    pub(crate) fn arg_kinds(self) -> &'static [Kind] {
        unimplemented!()
    }
    pub(crate) fn result_kind(self) -> Option<Kind> {
        unimplemented!()
    }
    /// It is worked out on first use, with no safepoint. Compiled code then becomes the record's entry.
    pub(crate) fn body(self) -> Body {
        unimplemented!()
    }
    /// Where the interpreter keeps its form of the bytecode.
    pub(crate) fn program(self) -> &'static std::sync::OnceLock<crate::interpreter::Program> {
        unimplemented!()
    }
    /// The C function of a JNI method, or zero until it is linked.
    pub(crate) fn native_address(self) -> &'static std::sync::atomic::AtomicUsize {
        unimplemented!()
    }
}

impl Field {
    pub(crate) fn declared(self) -> oatmill_classpath::Field<'static> {
        unimplemented!()
    }
    /// From the start of an instance or, if it is static, of its class's record.
    pub(crate) fn offset(self) -> u32 {
        unimplemented!()
    }
    pub(crate) fn storage(self) -> Storage {
        unimplemented!()
    }
}

/// Throws for a call of a method whose body is [`Body::Abstract`].
pub(crate) fn throw_abstract(thread: &Thread, method: Method, args: &[u64]) -> Thrown {
    unimplemented!()
}
/// Throws `ClassCastException` with `java`'s message.
pub(crate) fn throw_cast(thread: &Thread, from: Class, to: Class) -> Thrown {
    unimplemented!()
}
/// Throws for a call on a receiver that lacks the interface.
pub(crate) fn throw_unimplemented(thread: &Thread, class: Class, interface: Class) -> Thrown {
    unimplemented!()
}
/// Initialises the class for a `new`, or throws if it cannot have instances.
pub(crate) fn prepare_instantiation(thread: &Thread, class: Class) -> Result<()> {
    unimplemented!()
}
/// Opens the JDK's image and makes the primitive types. It needs no thread.
pub(crate) fn start(jdk_home: &std::path::Path) -> Result<(), oatmill_classpath::Error> {
    unimplemented!()
}
