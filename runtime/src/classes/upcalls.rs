//! What classes need from above, since they know nothing of how code runs.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use oatmill_classpath::Class as Parsed;
use oatmill_model::MethodRef;

use super::{Builtin, Definition, Revision};
use crate::classes::prelude::*;
use crate::ground::Given;

pub(crate) static UPCALLS: Given<dyn Upcalls> = Given::new();

pub(crate) trait Upcalls: Sync {
    /// Calls exactly this method, such as an initialiser or a loader's.
    fn call<'t>(&self, thread: &'t Thread, method: Method, args: &[Value]) -> Result<Value<'t>>;

    /// [Defines](Loader::define) a class that the boot loader has read, as any agents would have it.
    fn define(
        &self,
        thread: &Thread,
        loader: Loader,
        class: Arc<Parsed>,
        how: Definition,
    ) -> Result<Class>;

    /// The runtime's own body for a native method of the JDK.
    fn builtin(&self, method: MethodRef<'_>) -> Option<Builtin>;

    /// That of a module of the JDK or else of the class path, for the loader that defines its classes.
    fn stored_code(&self, module: Option<&str>, loader: Loader) -> Option<&'static dyn StoredCode>;

    /// Is told of each new class that its name will lead to. This is no safepoint.
    fn note_class(&self, class: Class);

    /// Has all later calls run the code of a revision.
    fn revise(&self, thread: &Thread, revision: Revision);

    /// Shows what has been written so far to compiled code, which reads with plain loads.
    fn publish(&self);

    /// Is told before an `OutOfMemoryError` is thrown for the heap or for classes.
    fn note_out_of_memory(&self, thread: &Thread, message: &str);
}

/// An `.oat` file with which classes are defined.
pub(crate) trait StoredCode: Any + Debug + Sync + Threadless {
    /// What it has for the class of this name.
    fn class(&self, name: ClassName<'_>) -> Option<oatmill_oat::Class<'static>>;

    /// Must be told of each class that is defined with it, before any of the class's code runs.
    fn attach(&self, class: Class);

    /// The code of a method of such a class.
    fn entry(&self, class: Class, method: MethodRef<'_>) -> Option<CodeAddress>;

    /// Whether it rests on nothing but each class's own bytes, whose format has been checked.
    fn is_portable(&self) -> bool;

    /// Must be told before a class is defined in the place of one that it was compiled against.
    fn withdraw(&self, thread: &Thread);

    /// Whether it has been. What the compiler has proven of the hierarchy may then be wrong.
    fn is_withdrawn(&self) -> bool;
}
