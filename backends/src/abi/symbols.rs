//! The slots through which code reaches classes and members.

use oatmill_ir::{Class, Field, Function, Method, Position, Readiness};
use oatmill_model::{CallKind, ClassName, MethodBinding, MethodRef, Slot, Storage, layout};
use oatmill_oat::RelocationTarget;

/// The place in a function at which something is named.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'f, 'a> {
    pub(crate) function: &'f Function<'a>,
    pub(crate) position: Position,
}

/// How a call finds its callee.
#[derive(Clone, Copy)]
pub(crate) enum Callee<'a> {
    Named(RelocationTarget<'a>),
    /// By the class of the receiver.
    Dispatched,
}

/// Where a dispatched call finds its callee's record.
#[derive(Clone, Copy)]
pub(crate) enum Dispatch<'a> {
    /// At this offset in the record of the receiver's class.
    Vtable(usize),
    /// At this offset in that class's dispatch cache, if the entry has this slot's key.
    Cached(usize, RelocationTarget<'a>),
}

impl<'a> Scope<'_, 'a> {
    /// Whose access rights the runtime must check, which it need not for what the compiler bound.
    fn referrer(self, is_bound: bool) -> Option<ClassName<'a>> {
        (!is_bound).then(|| self.running_class())
    }

    /// The class whose bytecode this is, which inlining may have brought here.
    fn running_class(self) -> ClassName<'a> {
        self.function.locate(self.position).0.class
    }

    pub(crate) fn class_slot(self, class: &Class<'a>) -> Slot<'a> {
        Slot::Class { name: class.name, referrer: self.referrer(class.binding.is_some()) }
    }

    /// The slot of a bound field's holder, or an unbound field's own.
    pub(crate) fn field_slot(self, field: &Field<'a>) -> Slot<'a> {
        match field.binding {
            Some(binding) => Slot::Class { name: binding.holder, referrer: None },
            None => Slot::Field {
                field: field.reference,
                access: field.access,
                referrer: self.running_class(),
            },
        }
    }

    pub(crate) fn method_slot(self, method: &Method<'a>) -> Slot<'a> {
        let Method { reference, kind, binding, names_interface } = *method;
        match binding {
            Some(MethodBinding::Direct(class)) => {
                let kind = if kind.has_receiver() { CallKind::Special } else { kind };
                Slot::bound_method(MethodRef { class, ..reference }, kind)
            }
            Some(_) => Slot::bound_method(reference, kind),
            None => Slot::Method {
                method: reference,
                kind,
                referrer: Some(self.running_class()),
                names_interface: names_interface.filter(|_| !kind.is_dispatched()),
            },
        }
    }

    pub(crate) fn counter_slot(self) -> Slot<'a> {
        Slot::Counter(self.function.method)
    }

    /// Where a call on a `VarHandle` keeps a handle and its key.
    pub(crate) fn variable_slot(self) -> Slot<'a> {
        let (host, offset) = self.function.locate(self.position);
        Slot::variable_cache(host, offset)
    }

    pub(crate) fn callee(self, method: &Method<'a>, readiness: Readiness) -> Callee<'a> {
        match method.binding {
            Some(MethodBinding::Direct(_))
                if readiness == Readiness::Ready || method.kind.has_receiver() =>
            {
                Callee::Named(RelocationTarget::Method(self.method_slot(method)))
            }
            _ if is_dispatched(method) => Callee::Dispatched,
            _ => Callee::Named(RelocationTarget::Thunk(self.method_slot(method))),
        }
    }

    pub(crate) fn dispatch(self, method: &Method<'a>) -> Dispatch<'a> {
        if let Some(MethodBinding::Vtable(index)) = method.binding {
            return Dispatch::Vtable(layout::vtable_entry(index) as usize);
        }
        let offset = cache_offset(layout::method_cache_index(method.reference));
        Dispatch::Cached(offset, RelocationTarget::Slot(self.method_slot(method)))
    }

    /// What the bytecode here links to through `java.lang.invoke`.
    pub(crate) fn dynamic_callee(self) -> RelocationTarget<'a> {
        let (host, offset) = self.function.locate(self.position);
        RelocationTarget::Thunk(Slot::Dynamic { host, offset })
    }
}

/// That of an entry in a dispatch cache.
pub(super) fn cache_offset(index: u32) -> usize {
    (index * Storage::Long.size()) as usize
}

/// Whether the call starts by loading the receiver's class.
pub(super) fn is_dispatched(method: &Method<'_>) -> bool {
    method
        .binding
        .map_or(method.kind.is_dispatched(), |binding| !matches!(binding, MethodBinding::Direct(_)))
}
