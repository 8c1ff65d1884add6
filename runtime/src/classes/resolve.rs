//! Resolves the references in a class's code, with all checks (JVMS 5.4.3). Nothing is initialised.

use std::sync::{Mutex, OnceLock};

use oatmill_classpath::{AccessFlags, Lambda};
use oatmill_model::{CallKind, FieldAccess, FieldRef, FieldType, MethodRef};
use rustc_hash::FxHashMap;

use super::errors::{self, signature, text};
use crate::classes::prelude::*;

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

/// What one class's references to classes have come to. The first outcome is final, even if a
/// loader gives threads that ask at once different answers (JVMS 5.4.3).
#[derive(Default)]
pub(super) struct Resolutions(OnceLock<Box<Mutex<ByName>>>);

type ByName = FxHashMap<Box<[u8]>, Resolution>;
type Resolution = Result<Class, Global>;

impl Resolutions {
    pub(super) fn get(&self, name: ClassName<'_>) -> Option<Resolution> {
        self.0.get()?.lock().unwrap().get(name.bytes()).copied()
    }

    fn settle(&self, name: ClassName<'_>, outcome: Resolution) -> Resolution {
        let mut known = self.0.get_or_init(Box::default).lock().unwrap();
        *known.entry(name.bytes().into()).or_insert(outcome)
    }
}

impl Class {
    /// The class that its code means by a name, accessible or not. No loader knows a hidden class,
    /// but the class itself and its lambda classes do.
    pub(crate) fn load_named(self, thread: &Thread, name: ClassName<'_>) -> Result<Self> {
        let host = self.host();
        if let Some(class) = [self, host].into_iter().find(|&class| class.is_named(name)) {
            return Ok(class);
        }
        if Lambda::host_name(name).is_some_and(|name| host.is_named(name))
            && let Some(lambda) = host.lambda_class(thread, name)?
        {
            return Ok(lambda);
        }
        match name.component().and_then(FieldType::class) {
            Some(component) if host.is_named(component) => host.array(thread),
            _ => self.loader().load(thread, name),
        }
    }

    pub(crate) fn resolve_class(self, thread: &Thread, name: ClassName<'_>) -> Result<Self> {
        let resolutions = &self.0.lazy.resolutions;
        let outcome = match resolutions.get(name) {
            Some(outcome) => outcome,
            None => match self.load_accessible(thread, name).map_err(|it| thread.catch(it)) {
                // The JDK's own loaders give one answer, so that need not be kept.
                Ok(class) if self.loader().is_built_in() => Ok(class),
                Err(error) if !Exception::LINKAGE.matches(error) => return Err(thread.throw(error)),
                outcome => {
                    resolutions.settle(name, outcome.map_err(|it| self.group().global(Some(it))))
                }
            },
        };
        outcome.map_err(|error| thread.throw(error.get(thread).expect("an error is not null")))
    }

    fn load_accessible(self, thread: &Thread, name: ClassName<'_>) -> Result<Self> {
        let class = self.load_named(thread, name)?;
        if self.can_access(class) {
            Ok(class)
        } else {
            Err(errors::throw_class_access(thread, self, class.base()))
        }
    }

    /// Whether the running method may write a final field is left to [`Method::check_write`].
    pub(crate) fn resolve_field(
        self,
        thread: &Thread,
        reference: FieldRef<'_>,
        access: FieldAccess,
    ) -> Result<Field> {
        let named = self.resolve_class(thread, reference.class)?;
        let name = text(reference.name.0);
        let Some(field) = named.find_field(reference.name, reference.ty) else {
            return Err(named.throw_missing_field(thread, reference.name, reference.ty));
        };
        let (declared, holder) = (field.declared(), field.class);
        if !self.can_use(thread, *declared, holder, named)? {
            let what = format!("field {}.{name}", holder.java_name());
            return Err(errors::throw_member_access(thread, self, holder, declared.flags(), &what));
        }
        self.constrain_field(thread, field)?;
        let sort = staticness(access.is_static());
        if declared.is_static() != access.is_static() {
            let message = format!("Expected {sort} field {}.{name}", named.java_name());
            return Err(Exception::INCOMPATIBLE_CLASS_CHANGE.throw(thread, message));
        }
        // The site of a lambda fills in the fields of its class.
        let is_own = holder == self || holder.host() == self;
        if access.is_put() && declared.flags().contains(AccessFlags::FINAL) && !is_own {
            let message = format!(
                "Update to {sort} final field {}.{name} attempted from a different class ({}) than \
                 the field's declaring class",
                named.java_name(),
                self.java_name()
            );
            return Err(Exception::ILLEGAL_ACCESS.throw(thread, message));
        }
        Ok(field)
    }

    pub(crate) fn resolve_call(
        self,
        thread: &Thread,
        reference: MethodRef<'_>,
        kind: CallKind,
        names_interface: Option<bool>,
    ) -> Result<Callee> {
        let named = self.resolve_class(thread, reference.class)?;
        let method = named.resolve_method(thread, Some(self), reference, kind, names_interface)?;
        let is_fixed = method.flags().intersects(AccessFlags::PRIVATE | AccessFlags::FINAL)
            && !method.class().is_interface();
        Ok(match kind {
            CallKind::Static => Callee::Direct(method),
            _ if reference.name == "<init>" || named.component().is_some() => {
                Callee::Direct(method)
            }
            CallKind::Special | CallKind::Super => {
                Callee::Direct(self.select_special(thread, named, method, kind)?)
            }
            CallKind::Virtual if is_fixed => Callee::Direct(method),
            CallKind::Virtual => match named.linked().vtable_index(method.linked()) {
                Some(index) if !named.linked().is_final() => Callee::Vtable(index),
                _ => Callee::Direct(named.select(thread, method)?),
            },
            CallKind::Interface => Callee::Interface { interface: named, method },
        })
    }

    /// The method that a reference to this class means, before any selection. Without a `user`,
    /// access is not checked.
    pub(crate) fn resolve_method(
        self,
        thread: &Thread,
        user: Option<Self>,
        reference: MethodRef<'_>,
        kind: CallKind,
        names_interface: Option<bool>,
    ) -> Result<Method> {
        let incompatible =
            |message| Err(Exception::INCOMPATIBLE_CLASS_CHANGE.throw(thread, message));
        let quoted = || format!("'{}'", signature(Some(self), reference));
        let (found, wanted, tag) = match self.is_interface() {
            true => ("interface", "class", "InterfaceMethodref"),
            false => ("class", "interface", "Methodref"),
        };
        if kind.is_dispatched() && (kind == CallKind::Interface) != self.is_interface() {
            return incompatible(format!(
                "Found {found} {}, but {wanted} was expected",
                self.java_name()
            ));
        }
        // A lambda class is a class file even if its host is DEX, and must then guess its tags.
        let is_dex = user.is_some_and(|user| user.host().is_dex());
        if names_interface == Some(!self.is_interface()) && !is_dex {
            return incompatible(format!("Method {} must be {tag} constant", quoted()));
        }
        let Some(method) = self.find_method(reference.name, reference.ty) else {
            return Err(Exception::NO_SUCH_METHOD.throw(thread, quoted()));
        };
        let is_inherited =
            || is_dex && self.linked().inherits_constructors_of(method.class().linked());
        if reference.name == "<init>" && method.class() != self && !is_inherited() {
            let (class, method) = (self.java_name(), signature(None, reference));
            let message = format!("{class}: method '{method}' not found");
            return Err(Exception::NO_SUCH_METHOD.throw(thread, message));
        }
        let is_array_clone = self.component().is_some() && reference.name == "clone";
        if let Some(user) = user.filter(|_| !is_array_clone)
            && !user.can_use(thread, *method.declared(), method.class(), self)?
        {
            let what = format!("method '{}'", signature(Some(method.class()), reference));
            return Err(errors::throw_member_access(
                thread,
                user,
                method.class(),
                method.flags(),
                &what,
            ));
        }
        user.map_or(Ok(()), |user| user.constrain_call(thread, self, method))?;
        if method.is_static() == kind.has_receiver() {
            let expectation = match kind {
                CallKind::Static => "Expected static",
                CallKind::Virtual => "Expecting non-static",
                _ => "Expected instance not static",
            };
            return incompatible(format!("{expectation} method {}", quoted()));
        }
        Ok(method)
    }

    fn select_special(
        self,
        thread: &Thread,
        named: Self,
        resolved: Method,
        kind: CallKind,
    ) -> Result<Method> {
        let (host, reference) = (self.host(), resolved.reference());
        // ART looks for the method in the superclass, whichever class is named.
        let is_in_parent = || {
            let has = |parent: Self| parent.find_method(reference.name, reference.ty).is_some();
            host.is_subtype_of(named)
                && (named.is_interface() || host.superclass().is_some_and(has))
        };
        if kind == CallKind::Super && !is_in_parent() {
            let message = format_args!("'{}'", signature(host.superclass(), reference));
            return Err(Exception::NO_SUCH_METHOD.throw(thread, message));
        }
        let selection = match self.accessor().select_special(
            named.linked(),
            resolved.linked(),
            kind,
        ) {
            Some(selection) => selection,
            None if self.is_exempt() => return Ok(resolved),
            None => {
                let message = "Bad invokespecial instruction: current class isn't assignable to reference class.";
                return Err(Exception::VERIFY.throw(thread, message));
            }
        };
        match selection.method() {
            Some(found) if found.holder == resolved.class().linked() => {
                Ok(resolved.class().inherited_method(found))
            }
            Some(found) => Ok(host.inherited_method(found)),
            None => Err(errors::throw_unselected_special(thread, named, resolved, selection)),
        }
    }
}

impl Method {
    /// Throws if the field is final, and this is not the initialiser that may write it.
    pub(crate) fn check_write(self, thread: &Thread, field: Field) -> Result<()> {
        let declared = field.declared();
        let is_guarded =
            declared.flags().contains(AccessFlags::FINAL) && field.class == self.class();
        // A redefined method has a file of its own, with the same fields.
        if !is_guarded
            || self.declared().can_write_final(*self.declared().class().field(field.index))
        {
            return Ok(());
        }
        let message = format!(
            "Update to {} final field {}.{} attempted from a different method ({}) than the \
             initializer method {} ",
            staticness(declared.is_static()),
            field.class.java_name(),
            declared.name(),
            self.reference().name,
            if declared.is_static() { "<clinit>" } else { "<init>" }
        );
        Err(Exception::ILLEGAL_ACCESS.throw(thread, message))
    }
}

fn staticness(is_static: bool) -> &'static str {
    if is_static { "static" } else { "non-static" }
}
