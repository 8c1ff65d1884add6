//! What passes may know of other methods.

use oatmill_model::{ClassName, MethodRef, Resolver, Unresolving};

use crate::{Arena, Function, Method};

/// A [`Resolver`] that also knows bodies and the class hierarchy. `None` is never an error.
pub trait Program: Resolver {
    /// A method that may be inlined, named by the class that declares it, unless it has more than
    /// `max_bytes` of bytecode.
    fn callee<'a>(
        &'a self,
        _arena: &'a Arena,
        _method: MethodRef<'_>,
        _max_bytes: u32,
    ) -> Option<Callee<'a>> {
        None
    }

    /// The class that declares what a dispatched call chooses for an instance of exactly `class`.
    fn select(&self, _class: ClassName<'_>, _call: &Method<'_>) -> Option<ClassName<'_>> {
        None
    }

    /// What a dispatched call chooses for every receiver that is known, if that is one method. A
    /// class that is loaded later may yet bring another.
    fn only_implementation(&self, _call: &Method<'_>) -> Option<Implementation<'_>> {
        None
    }
}

/// A method's body, and the view that its own class has of the program.
#[expect(missing_docs, reason = "the types explain the fields")]
pub struct Callee<'a> {
    pub function: Function<'a>,
    pub program: &'a dyn Program,
}

/// The one method that a call is known to reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Implementation<'a> {
    /// The class that declares it.
    pub holder: ClassName<'a>,
    /// The receiver's class, if only one is known.
    pub receiver: Option<ClassName<'a>>,
}

impl Program for Unresolving {}
