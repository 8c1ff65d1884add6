//! A new file for a loaded class, from an agent.
//!
//! It may change only code and attributes, so the class keeps its layout and its members. Each method
//! whose code differs gets a *successor*, and reflection reads the new attributes.
//!
//! The first one for a class that is being loaded may also add *helpers*: methods that are static or
//! private, and so have no place in a vtable. Coverage tools add one to each class.

use std::sync::{Arc, Mutex, MutexGuard};

use oatmill_classpath::classfile::Attributes;
use oatmill_classpath::{AccessFlags, Class as Parsed};
use oatmill_model::MethodType;

use super::parse::throw_refusal;
use super::{UPCALLS, errors};
use crate::classes::prelude::*;
use crate::ground::config::config;

/// What agents have done to a class.
#[derive(Default)]
pub(super) struct History {
    latest: Option<&'static Parsed>,
    /// What a retransformation starts from, unless that is the latest file.
    base: Option<Box<[u8]>>,
    helpers: Vec<Method>,
}

/// One that has been checked, and is yet to take effect.
pub(crate) struct Revision {
    class: Class,
    file: &'static Parsed,
    base: Option<Box<[u8]>>,
    successors: Vec<Method>,
    helpers: Vec<Method>,
}

/// Whether a new file may add helpers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Helpers {
    Allowed,
    Refused,
}

fn is_helper(method: oatmill_classpath::Method<'_>) -> bool {
    let is_undispatched = method.flags().intersects(AccessFlags::STATIC | AccessFlags::PRIVATE);
    is_undispatched && method.has_code() && method.name() != "<clinit>"
}

/// What a new file may not do. It is shown as the end of `java`'s message.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum Change {
    #[error("change superclass or interfaces")]
    Hierarchy,
    #[error("change the class modifiers")]
    ClassModifiers,
    #[error("change the class NestHost, NestMembers, Record, or PermittedSubclasses attribute")]
    Attribute,
    #[error("change the schema (add/remove fields)")]
    Schema,
    #[error("add a method")]
    AddedMethod,
    #[error("delete a method")]
    DeletedMethod,
    #[error("change method modifiers")]
    MethodModifiers,
}

impl Change {
    /// The first by which a new file differs from an old one.
    pub(crate) fn between(old: &Parsed, new: &Parsed, helpers: Helpers) -> Option<Self> {
        fn components(class: &Parsed) -> Option<Vec<impl PartialEq>> {
            let all = class.metadata().and_then(Attributes::record_components).ok()??;
            Some(
                all.into_iter()
                    .map(|it| (it.name, it.ty.text(), it.attributes.signature().ok()))
                    .collect(),
            )
        }
        fn fields(class: &Parsed) -> impl Iterator<Item = impl PartialEq> {
            class.fields().map(|it| (it.name(), it.ty(), it.flags() & AccessFlags::OF_FIELDS))
        }
        fn permitted(class: &Parsed) -> Option<Vec<ClassName<'_>>> {
            class.permitted_subclasses().map(Vec::from_iter)
        }
        let flags = |class: &Parsed| class.flags().bits() & !super::metadata::ACC_SUPER;
        let counterparts = || new.methods().map(|it| (it, old.find_method(it.name(), it.ty())));
        let may_add = |method| helpers == Helpers::Allowed && is_helper(method);
        let changes = [
            (
                Self::Hierarchy,
                old.superclass() != new.superclass() || old.interfaces().ne(new.interfaces()),
            ),
            (Self::ClassModifiers, flags(old) != flags(new)),
            (
                Self::Attribute,
                old.nest_host() != new.nest_host()
                    || old.nest_members().ne(new.nest_members())
                    || components(old) != components(new)
                    || permitted(old) != permitted(new),
            ),
            (Self::Schema, fields(old).ne(fields(new))),
            (Self::AddedMethod, counterparts().any(|(new, old)| old.is_none() && !may_add(new))),
            (
                Self::DeletedMethod,
                counterparts().filter_map(|it| it.1).count() < old.methods().len(),
            ),
            (
                Self::MethodModifiers,
                counterparts().any(|(new, old)| old.is_some_and(|old| old.flags() != new.flags())),
            ),
        ];
        changes.into_iter().find(|row| row.1).map(|row| row.0)
    }
}

impl Class {
    fn history(self) -> MutexGuard<'static, History> {
        self.0.lazy.history.get_or_init(<Box<Mutex<_>>>::default).lock().unwrap()
    }

    /// Whether an agent may give it a new file.
    pub(crate) fn is_modifiable(self) -> bool {
        self.parsed().is_some_and(|file| !file.is_dex()) && !self.is_hidden()
    }

    /// The file whose attributes and constants reflection shows.
    #[inline]
    pub(crate) fn latest_file(self) -> Option<&'static Parsed> {
        self.0.lazy.history.get().and_then(|_| self.history().latest).or_else(|| self.parsed())
    }

    /// What a retransformation of a [modifiable](Self::is_modifiable) class starts from.
    pub(crate) fn base_bytes(self) -> Vec<u8> {
        let base = self.history().base.as_deref().map(Vec::from);
        base.unwrap_or_else(|| self.latest_file().and_then(Parsed::file).unwrap_or_default().into())
    }

    /// Notes what it was before the transformers that can retransform have changed it.
    pub(crate) fn set_base_bytes(self, base: Box<[u8]>) {
        self.history().base = Some(base);
    }

    /// Checks a new file of its name, as `java` does. `base` is as for [`Self::set_base_bytes`].
    pub(crate) fn revise(
        self,
        thread: &Thread,
        file: Arc<Parsed>,
        base: Option<Box<[u8]>>,
        helpers: Helpers,
    ) -> Result<Revision> {
        let old = self.latest_file().expect("it is modifiable");
        file.check_format().map_err(|refusal| throw_refusal(thread, refusal))?;
        if let Some(change) = Change::between(old, &file, helpers) {
            let message = format_args!("class redefinition failed: attempted to {change}");
            return Err(Exception::UNSUPPORTED_OPERATION.throw(thread, message));
        }
        // The names of the classes for its lambdas are those of the first file's.
        file.forgo_hidden_classes();
        if config().flags.verify_remote.get() && self.loader() != Loader::boot() {
            self.verify(thread, &file, None)?;
        }
        self.group().add_weight(file.size() as u64);
        let file = &**self.group().keep(file);
        let successor = |method: Method| {
            let current = method.successor().unwrap_or(method).declared();
            let new = file.find_method(current.name(), current.ty()).expect("none is missing");
            (new.has_code() && !new.has_same_code(current)).then(|| method.revised(new))
        };
        let earlier = self.history().helpers.clone();
        let successors = self.methods().chain(earlier).filter_map(successor).collect::<Option<_>>();
        let added = file.methods().filter(|it| old.find_method(it.name(), it.ty()).is_none());
        let helpers = added.map(|it| Method::helper(self, it)).collect::<Option<_>>();
        let (successors, helpers) =
            successors.zip(helpers).ok_or_else(|| errors::throw_no_room(thread))?;
        Ok(Revision { class: self, file, base, successors, helpers })
    }

    /// Withdraws the stored code of the methods to which verifying has just added casts.
    pub(super) fn apply_casts(self, thread: &Thread) -> Result<()> {
        let Some(file) = self.parsed().filter(|_| self.compiled().is_some()) else { return Ok(()) };
        let changed = self.methods().filter(|method| method.declared().has_casts());
        let successors = changed.map(|it| it.revised(it.declared())).collect::<Option<Vec<_>>>();
        let successors = successors.ok_or_else(|| errors::throw_no_room(thread))?;
        if !successors.is_empty() {
            let helpers = Vec::new();
            UPCALLS.revise(thread, Revision { class: self, file, base: None, successors, helpers });
        }
        Ok(())
    }

    pub(super) fn find_helper(self, name: Mutf8<'_>, ty: MethodType<'_>) -> Option<Method> {
        let history = self.0.lazy.history.get()?.lock().unwrap();
        history
            .helpers
            .iter()
            .copied()
            .find(|it| it.reference().name == name && it.reference().ty == ty)
    }
}

impl Revision {
    /// Returns the declared methods that it has replaced. The world is stopped.
    pub(crate) fn apply(self) -> Vec<Method> {
        let mut history = self.class.history();
        (history.latest, history.base) = (Some(self.file), self.base);
        history.helpers.extend(self.helpers);
        drop(history);
        self.successors.into_iter().map(Method::succeed).collect()
    }
}

impl Method {
    /// What the [latest file](Class::latest_file) of its class says of it.
    pub(crate) fn latest(self) -> oatmill_classpath::Method<'static> {
        let own = self.declared();
        let latest = self.class().latest_file().filter(|&it| !std::ptr::eq(it, own.class()));
        latest.and_then(|file| file.find_method(own.name(), own.ty())).unwrap_or(own)
    }
}

impl Field {
    /// The same for a field.
    pub(crate) fn latest(self) -> oatmill_classpath::Field<'static> {
        self.class.latest_file().expect("a field's class has a file").field(self.index)
    }
}
