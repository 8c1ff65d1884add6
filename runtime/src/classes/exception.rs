//! The exceptions that the runtime throws, and their messages.

use std::fmt::Display;

use crate::classes::prelude::*;
use crate::classes::strings;

/// A class of exception that the runtime throws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Exception(pub(crate) ClassName<'static>);

macro_rules! exceptions {
    ($($name:ident = $class:literal,)*) => {
        impl Exception { $(pub(crate) const $name: Self = Self(ClassName::plain(concat!("java/lang/", $class)));)* }
    };
}

exceptions! {
    ABSTRACT_METHOD = "AbstractMethodError",
    ARITHMETIC = "ArithmeticException",
    ARRAY_INDEX = "ArrayIndexOutOfBoundsException",
    ARRAY_STORE = "ArrayStoreException",
    CLASS_CAST = "ClassCastException",
    CLASS_CIRCULARITY = "ClassCircularityError",
    CLASS_FORMAT = "ClassFormatError",
    CLASS_NOT_FOUND = "ClassNotFoundException",
    CLONE_NOT_SUPPORTED = "CloneNotSupportedException",
    ILLEGAL_ACCESS = "IllegalAccessError",
    ILLEGAL_ARGUMENT = "IllegalArgumentException",
    ILLEGAL_MONITOR_STATE = "IllegalMonitorStateException",
    ILLEGAL_STATE = "IllegalStateException",
    INCOMPATIBLE_CLASS_CHANGE = "IncompatibleClassChangeError",
    INSTANTIATION = "InstantiationError",
    INTERNAL = "InternalError",
    INTERRUPTED = "InterruptedException",
    LINKAGE = "LinkageError",
    NEGATIVE_ARRAY_SIZE = "NegativeArraySizeException",
    NO_CLASS_DEF_FOUND = "NoClassDefFoundError",
    NO_SUCH_FIELD = "NoSuchFieldError",
    NO_SUCH_METHOD = "NoSuchMethodError",
    NULL_POINTER = "NullPointerException",
    OUT_OF_MEMORY = "OutOfMemoryError",
    STACK_OVERFLOW = "StackOverflowError",
    UNSATISFIED_LINK = "UnsatisfiedLinkError",
    UNSUPPORTED_OPERATION = "UnsupportedOperationException",
    VERIFY = "VerifyError",
}

impl Exception {
    /// A throwable's class and any message, read without running Java code.
    pub(crate) fn headline(thread: &Thread, exception: Object) -> String {
        let message = crate::classes::jdk::lang::THROWABLE_MESSAGE.get(thread, exception).object();
        let message = message.map(|message| format!(": {}", strings::to_rust(thread, message)));
        exception.class().java_name() + &message.unwrap_or_default()
    }

    /// Throws one with a message.
    #[cold]
    pub(crate) fn throw(self, thread: &Thread, message: impl Display) -> Thrown {
        match strings::new(thread, &message.to_string()) {
            Ok(message) => self.throw_with(thread, "(Ljava/lang/String;)V", &[message.into()]),
            Err(thrown) => thrown,
        }
    }

    /// Throws one without a message.
    #[cold]
    pub(crate) fn throw_bare(self, thread: &Thread) -> Thrown {
        self.throw_with(thread, "()V", &[])
    }

    /// Throws one made by the constructor with this descriptor.
    #[cold]
    pub(crate) fn throw_with(self, thread: &Thread, descriptor: &str, args: &[Value]) -> Thrown {
        let made = Loader::boot().load(thread, self.0).and_then(|class| {
            crate::classes::instances::construct(thread, class, descriptor, args)
        });
        made.map_or_else(|thrown| thrown, |exception| thread.throw(exception))
    }

    /// Whether `exception` is of this class or a subclass.
    pub(crate) fn matches(self, exception: Object) -> bool {
        Loader::boot()
            .find_loaded(self.0)
            .is_some_and(|class| exception.class().is_subtype_of(class))
    }
}

/// A `NullPointerException` in place of `None`.
pub(crate) fn non_null<'t>(thread: &'t Thread, object: Option<Object<'t>>) -> Result<Object<'t>> {
    object.ok_or_else(|| Exception::NULL_POINTER.throw_bare(thread))
}

/// Whether a handler takes an exception of `class`, after `failure` to load the class that it names.
/// A missing class catches nothing. If only memory or stack was lacking, as it is when their errors
/// are to be caught, the name must do.
pub(crate) fn is_caught_by_name(
    thread: &Thread,
    failure: Thrown,
    class: Class,
    name: ClassName<'_>,
) -> bool {
    !Exception::LINKAGE.matches(thread.catch(failure))
        && class.linked().ancestry().any(|ancestor| ancestor.class().name() == name)
}

/// Throws for an array index that is out of bounds.
pub(crate) fn throw_bounds(thread: &Thread, index: i32, length: i32) -> Thrown {
    Exception::ARRAY_INDEX
        .throw(thread, format_args!("Index {index} out of bounds for length {length}"))
}

pub(crate) fn throw_zero_divisor(thread: &Thread) -> Thrown {
    Exception::ARITHMETIC.throw(thread, "/ by zero")
}

/// Throws for an array that cannot hold an object of this class.
pub(crate) fn throw_store(thread: &Thread, class: Class) -> Thrown {
    Exception::ARRAY_STORE.throw(thread, class.java_name())
}
