//! What compiled code asks the runtime for.

use crate::{CallKind, ClassName, FieldAccess, FieldRef, MethodRef, Mutf8};

/// The meaning of one [slot](crate::layout::SlotRecord), which the runtime fills on first use.
///
/// A `referrer` is the class whose access rights apply. It is `None` where the compiler has
/// checked them already, so that all classes share the slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Slot<'a> {
    /// `value` is the class record. `state` is all ones once the class is initialised.
    Class { name: ClassName<'a>, referrer: Option<ClassName<'a>> },
    /// `value` is the interned string, and a root for the collector.
    String(Mutf8<'a>),
    /// A field that the compiler could not bind. `value` is its offset or, if it is static, its
    /// address. `state` is all ones once it is linked and a static one's holder initialised.
    Field { field: FieldRef<'a>, access: FieldAccess, referrer: ClassName<'a> },
    /// A method, for which the slot itself stands in as a method record until it is linked.
    /// `state` is then the callee's record or, for a dispatched call, the key of dispatch caches.
    /// For a static method that happens only once its class is initialised.
    Method {
        method: MethodRef<'a>,
        kind: CallKind,
        referrer: Option<ClassName<'a>>,
        /// How the referrer's class file tags a call that is not dispatched.
        names_interface: Option<bool>,
    },
    /// Whatever the instruction at `offset` in `host` links to through `java.lang.invoke`: a call
    /// site, a signature-polymorphic call, or a constant, which is a call without arguments.
    /// It is filled like a static `Method`.
    Dynamic { host: MethodRef<'a>, offset: u32 },
    /// `value` is zero once the JIT's code that has this slot has been withdrawn.
    Validity,
    /// `value` grows by [`COUNT_STEP`](crate::layout::COUNT_STEP) at each of the method's entries and
    /// turns of a loop. The method is hot whenever it comes round to zero.
    Counter(MethodRef<'a>),
}

impl<'a> Slot<'a> {
    /// That of a method which the compiler has bound.
    pub fn bound_method(method: MethodRef<'a>, kind: CallKind) -> Self {
        Self::Method { method, kind, referrer: None, names_interface: None }
    }

    /// Where the call on a `VarHandle` at `offset` in `host` keeps a handle, in `value`, and that
    /// handle's key, in `state`. It takes the name of a place inside the call's instruction, which
    /// no other slot can have. What such a slot starts with equals no reference.
    pub fn variable_cache(host: MethodRef<'a>, offset: u32) -> Self {
        Self::Dynamic { host, offset: offset + 1 }
    }

    /// The inverse of [`Self::variable_cache`].
    pub fn cached_call(self) -> Option<(MethodRef<'a>, u32)> {
        let Self::Dynamic { host, offset } = self else { return None };
        Some((host, offset.checked_sub(1)?))
    }
}
