//! What compiled code rests on. The same facts say when code may be reused by the next compile,
//! admitted from a file, and kept running; `docs/facts.md` has the whole.

use serde::{Deserialize, Serialize};

use crate::{CallKind, ClassName, FieldRef, MethodRef};

/// Something about the program that is as the compiler found it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fact<'a> {
    /// This class and its supertypes have been defined from the same bytes.
    SameClass(#[serde(borrow)] ClassName<'a>),
    /// A part of that: whether the class exists, and all about it and its supertypes but their code.
    SameShape(ClassName<'a>),
    /// Another part: the code of a method, named by the class that declares it.
    SameBody(MethodRef<'a>),
    /// The method that a dispatched call is likely to choose, which any new subclass may change.
    LikelyCallee(MethodRef<'a>, CallKind),
    /// Whatever the receiver, a virtual call chooses the method that `holder` declares.
    SoleCallee {
        /// The method as the call names it.
        call: MethodRef<'a>,
        /// The class that declares the callee.
        holder: ClassName<'a>,
    },
    /// A final static field, named by the class that declares it, keeps its value.
    Unchanged(FieldRef<'a>),
    /// Control does not come here.
    Unreached,
    /// It fails now and then, to put deoptimisation under stress.
    Chance,
    /// The call site that has the first of these roots keeps the target that has the second.
    SameTarget(u32, u32),
    /// The JIT has not found the code hot enough to deserve better.
    Provisional,
    /// No agent has redefined a method that the code has inlined.
    Unredefined,
}

/// How running code finds out whether a [`Fact`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactTest<'a> {
    /// The runtime has admitted this class. Once that holds, it holds for good.
    Admitted(ClassName<'a>),
    /// The runtime has not withdrawn the code, which it may do at any safepoint.
    Valid,
    /// There is nothing to ask.
    Fails,
    /// The runtime answers anew each time.
    Chance,
}

impl<'a> Fact<'a> {
    /// The test that proves it.
    pub fn test(self) -> FactTest<'a> {
        match self {
            Self::SameClass(class)
            | Self::SameShape(class)
            | Self::SameBody(MethodRef { class, .. }) => FactTest::Admitted(class),
            Self::SoleCallee { .. }
            | Self::Unchanged(_)
            | Self::SameTarget(..)
            | Self::Provisional
            | Self::Unredefined => FactTest::Valid,
            // A guess is guarded, and never assumed.
            Self::LikelyCallee(..) | Self::Unreached => FactTest::Fails,
            Self::Chance => FactTest::Chance,
        }
    }
}
