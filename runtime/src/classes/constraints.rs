//! Loading constraints (JVMS 5.3.4): two loaders whose classes share a member must mean the same
//! classes by the names in its descriptor, whenever they come to load them.

use std::sync::{LazyLock, Mutex, MutexGuard};

use oatmill_classpath::AccessFlags;
use oatmill_model::{FieldType, MethodType};
use rustc_hash::FxHashMap;

use super::errors::{dotted, lineage, loader_name, signature, sort_of};
use crate::classes::CLASSES;
use crate::classes::prelude::*;
use crate::ground::state;

state! {
    constraints: LazyLock<Mutex<Constraints>> = LazyLock::new(Mutex::default),
}

/// A name as one loader means it.
type Key = (Loader, Box<[u8]>);

fn key(loader: Loader, name: ClassName<'_>) -> Key {
    (loader, name.bytes().into())
}

/// What is known of names that their loaders have yet to load.
#[derive(Default)]
pub(super) struct Constraints {
    /// The class that such a name must turn out to be, or `void` if it must stay without one.
    promised: FxHashMap<Key, Class>,
    /// The loaders that must agree on it, while none of them has a class for it.
    peers: FxHashMap<Key, Vec<Loader>>,
}

impl Constraints {
    /// No name gains a meaning but under this lock, whose holder reaches no safepoint.
    pub(super) fn lock() -> MutexGuard<'static, Self> {
        CLASSES.constraints.constraints.lock().unwrap()
    }

    /// The class that a loader has for a name, or must come to have.
    pub(super) fn meaning(&self, loader: Loader, name: ClassName<'_>) -> Option<Class> {
        loader.find_loaded(name).or_else(|| self.promised.get(&key(loader, name)).copied())
    }

    /// Binds a loader, and all that must agree with it, to this class for its name.
    pub(super) fn promise(&mut self, loader: Loader, name: ClassName<'_>, class: Class) {
        let mut waiting = vec![loader];
        while let Some(loader) = waiting.pop() {
            if loader.find_loaded(name).is_none() {
                self.promised.insert(key(loader, name), class);
            }
            waiting.extend(self.peers.remove(&key(loader, name)).unwrap_or_default());
        }
    }

    /// Binds them to have no class for a name, or else returns the one that it has come to mean.
    pub(super) fn forgo(&mut self, loader: Loader, name: ClassName<'_>) -> Option<Class> {
        let meaning = self.meaning(loader, name);
        if meaning.is_none() {
            self.promise(loader, name, Class::primitive(None));
        }
        // The proof may rest on a class that has only been promised.
        meaning
            .filter(|class| !class.is_primitive())
            .inspect(|class| loader.group().need(class.group()))
    }

    pub(super) fn is_forgone(&self, loader: Loader, name: ClassName<'_>) -> bool {
        self.meaning(loader, name).is_some_and(Class::is_primitive)
    }

    /// Says whether the two can still agree on the name.
    fn impose(&mut self, [a, b]: [Loader; 2], name: ClassName<'static>) -> bool {
        match (self.meaning(a, name), self.meaning(b, name)) {
            (Some(one), Some(other)) => return one == other,
            (Some(class), None) => self.promise(b, name, class),
            (None, Some(class)) => self.promise(a, name, class),
            (None, None) => self.join([a, b], name),
        }
        true
    }

    fn join(&mut self, [a, b]: [Loader; 2], name: ClassName<'_>) {
        for (loader, peer) in [(a, b), (b, a)] {
            let peers = self.peers.entry(key(loader, name)).or_default();
            if peers.last() != Some(&peer) {
                peers.push(peer);
            }
        }
    }

    /// Forgets dying loaders and classes. The loaders that were promised such a class must still
    /// agree with each other.
    pub(super) fn purge(&mut self) {
        let stays = |loader: &Loader| !loader.group().is_dying();
        self.peers.retain(|(loader, _), peers| {
            peers.retain(stays);
            stays(loader) && !peers.is_empty()
        });
        self.promised.retain(|(loader, _), _| stays(loader));
        let mut firsts = FxHashMap::default();
        for ((loader, _), class) in
            Vec::from_iter(self.promised.extract_if(|_, class| class.is_dying()))
        {
            let first = *firsts.entry(class).or_insert(loader);
            if first != loader {
                self.join([first, loader], class.name());
            }
        }
    }
}

/// Constrains the loaders of two classes, and returns a name on which they disagree already.
fn disagreement(
    classes: [Class; 2],
    types: impl IntoIterator<Item = FieldType<'static>>,
) -> Option<ClassName<'static>> {
    let loaders = classes.map(Class::loader);
    // The built-in loaders delegate to each other by package, and so always agree.
    if loaders[0] == loaders[1] || loaders.into_iter().all(Loader::is_built_in) {
        return None;
    }
    let mut constraints = Constraints::lock();
    let mut names = types.into_iter().filter_map(FieldType::class);
    names.find(|&name| base_name(name).is_some_and(|base| !constraints.impose(loaders, base)))
}

/// What is left when all array dimensions are taken off, unless that is primitive.
pub(super) fn base_name(name: ClassName<'_>) -> Option<ClassName<'_>> {
    name.component().map_or(Some(name), |component| base_name(component.class()?))
}

fn types_of(ty: MethodType<'_>) -> impl Iterator<Item = FieldType<'_>> {
    ty.params().chain(ty.result())
}

fn throw(thread: &Thread, violation: &str, classes: [Class; 2]) -> Thrown {
    let [a, b] = classes.map(|class| lineage(thread, (&class.java_name(), class.module())));
    Exception::LINKAGE
        .throw(thread, format_args!("loader constraint violation{violation} ({a}; {b})"))
}

/// Throws for a loader that has come up with another class than it must.
pub(super) fn throw_broken_promise(
    thread: &Thread,
    loader: Loader,
    sort: &str,
    promised: Class,
) -> Thrown {
    if promised.is_primitive() {
        let message = format!(
            "loader {} wants to load a class that was missing when DEX code that names it was \
             verified",
            loader_name(thread, loader)
        );
        return Exception::LINKAGE.throw(thread, message);
    }
    let message = format!(
        "loader constraint violation: loader {} wants to load {sort} {}. A different {} with the \
         same name was previously loaded by {}. ({})",
        loader_name(thread, loader),
        promised.java_name(),
        sort_of(promised.flags()),
        loader_name(thread, promised.loader()),
        lineage(thread, (&promised.java_name(), promised.module()))
    );
    Exception::LINKAGE.throw(thread, message)
}

impl Class {
    /// Imposes the constraints of its code's use of a field.
    pub(super) fn constrain_field(self, thread: &Thread, field: Field) -> Result<()> {
        let (declared, classes) = (field.declared(), [self, field.class]);
        let Some(name) = disagreement(classes, [declared.ty()]) else { return Ok(()) };
        let [own, other] = classes.map(|class| loader_name(thread, class.loader()));
        let violation = format!(
            ": when resolving field \"{}\" of type {name}, the class loader {own} of the current \
             class, {}, and the class loader {other} for the field's defining {}, {}, have \
             different Class objects for type {name}",
            declared.name(),
            self.java_name(),
            sort_of(field.class.flags()),
            field.class.java_name(),
            name = dotted(name.bytes())
        );
        Err(throw(thread, &violation, classes))
    }

    /// Imposes the constraints of its code's call of a method that was found from `named`.
    pub(super) fn constrain_call(self, thread: &Thread, named: Self, method: Method) -> Result<()> {
        let classes = [self, method.class()];
        let Some(name) = disagreement(classes, types_of(method.reference().ty)) else {
            return Ok(());
        };
        let [own, other] = classes.map(|class| loader_name(thread, class.loader()));
        let violation = format!(
            ": when resolving {}method '{}' the class loader {own} of the current class, {}, and \
             the class loader {other} for the method's defining class, {}, have different Class \
             objects for the type {name} used in the signature",
            if named.is_interface() { "interface " } else { "" },
            signature(Some(named), method.reference()),
            self.name(),
            method.class().name()
        );
        Err(throw(thread, &violation, classes))
    }

    /// Imposes the constraints between the methods that it selects and those that they override.
    pub(super) fn constrain_overrides(self, thread: &Thread) -> Result<()> {
        if self.loader().is_built_in() || self.is_interface() {
            return Ok(());
        }
        let supertypes = self.0.ancestors.iter().chain(&self.0.all_interfaces);
        let is_open = |method: &Method| {
            method.flags().intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED)
                && !method.is_static()
        };
        for overridden in supertypes.flat_map(|supertype| supertype.methods()).filter(is_open) {
            let Some(selected) = self.linked().select(overridden.linked()).method() else {
                continue;
            };
            let selected = self.inherited_method(selected);
            let types = types_of(overridden.reference().ty);
            if let Some(name) = disagreement([selected.class(), overridden.class()], types) {
                return Err(self.throw_override(thread, selected, overridden, name));
            }
        }
        Ok(())
    }

    fn throw_override(
        self,
        thread: &Thread,
        selected: Method,
        overridden: Method,
        name: ClassName<'_>,
    ) -> Thrown {
        let classes = [selected.class(), overridden.class()];
        let [own_loader, other_loader] = classes.map(|class| loader_name(thread, class.loader()));
        let ([own, other], class) = (classes.map(Self::java_name), self.java_name());
        let name = dotted(name.bytes());
        let clash =
            format!("have different Class objects for the type {name} used in the signature");
        let describe = |method: Method| signature(Some(method.class()), method.reference());
        // A superclass that has the interface has also given its method an entry in the vtable.
        let is_in_vtable = self.superclass().is_some_and(|it| it.is_subtype_of(overridden.class()));
        if overridden.class().is_interface() && !(is_in_vtable && selected.class() == self) {
            let violation = format!(
                " in interface itable initialization for class {class}: when selecting method \
                 '{}' the class loader {other_loader} for super interface {other}, and the class \
                 loader {own_loader} of the selected method's {}, {own} {clash}",
                describe(overridden),
                sort_of(selected.class().flags())
            );
            return throw(thread, &violation, [overridden.class(), selected.class()]);
        }
        let violation = format!(
            " for class {class}: when selecting overriding method '{}' the class loader \
             {own_loader} of the selected method's type {own}, and the class loader {other_loader} \
             for its super type {other} {clash}",
            describe(selected)
        );
        throw(thread, &violation, classes)
    }
}
