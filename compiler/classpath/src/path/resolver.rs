//! Binds one method's references against a class path.

use oatmill_model::{
    CallKind, ClassBinding, ClassName, FieldAccess, FieldBinding, FieldRef, MethodBinding,
    MethodRef, Resolver,
};

use super::ClassPath;
use super::linking::Linked;
use super::table::EntryId;
use crate::link::{ARRAY_INTERFACES, Accessor, LinkedClass, Package, Selection};
use crate::{AccessFlags, Constants, Lambda, Member, Method};

const CLASS: ClassName<'_> = ClassName::plain("java/lang/Class");
/// The fields that the runtime changes behind compiled code's back.
const UNSTABLE_FIELDS: [(&str, &str); 4] = [
    ("java/lang/ref/Reference", "referent"),
    ("java/lang/System", "in"),
    ("java/lang/System", "out"),
    ("java/lang/System", "err"),
];

/// Is told of all that a resolver's answers rest on, so that code can be reused while that stands.
pub trait Witness: std::fmt::Debug {
    /// A class was looked for, and perhaps not found.
    fn class(&self, name: ClassName<'_>);
    /// A method's code was looked for, in the class that the reference names.
    fn body(&self, method: MethodRef<'_>);
    /// [`ClassPath::likely_callee`] was asked.
    fn only(&self, method: MethodRef<'_>, kind: CallKind);
}

/// The [`Resolver`] for one running method. Making one is cheap.
///
/// A class that does not link on this class path may yet link at run time. Its methods still bind
/// the references whose access does not depend on its ancestors.
#[derive(Clone, Copy, Debug)]
pub struct MethodResolver<'a> {
    pub(super) path: &'a ClassPath,
    pub(super) entry: EntryId,
    method: Method<'a>,
    package: Package<'a>,
    /// The class whose access rights apply: the method's own or, for a hidden class, its host.
    host: Option<&'a LinkedClass>,
    pub(super) witness: Option<&'a dyn Witness>,
}

impl<'a> MethodResolver<'a> {
    pub(super) fn new(path: &'a ClassPath, entry: EntryId, method: Method<'a>) -> Self {
        let package = Package { loader: path.loader(entry), name: method.class().package() };
        Self {
            path,
            entry,
            method,
            package,
            host: path.link_entry(entry).as_deref().ok(),
            witness: None,
        }
    }

    /// The same resolver, with a witness to its answers.
    #[must_use]
    pub fn witnessed(self, witness: Option<&'a dyn Witness>) -> Self {
        Self { witness, ..self }
    }

    /// Who is told of its answers.
    pub fn witness(&self) -> Option<&'a dyn Witness> {
        self.witness
    }

    /// The method that it binds for.
    pub fn running(&self) -> MethodRef<'a> {
        self.method.reference()
    }

    /// The class of this name, accessible or not.
    fn find(&self, name: ClassName<'_>) -> Option<&'a LinkedClass> {
        self.witness.inspect(|witness| witness.class(name));
        if name == self.path.table.name(self.entry) {
            return self.host;
        }
        let listed = || self.path.lookup(name, self.entry).map(|id| self.path.link_entry(id));
        self.find_hidden(name).or_else(listed)?.as_deref().ok()
    }

    /// Only its host and the host's other hidden classes can name a hidden class.
    fn find_hidden(&self, name: ClassName<'_>) -> Option<&'a Linked> {
        Lambda::host_name(name).filter(|&host| host == self.path.table.name(self.entry))?;
        self.path.link_hidden(self.entry, name)
    }

    fn find_accessible(&self, name: ClassName<'_>) -> Option<&'a LinkedClass> {
        self.find(name).filter(|class| self.package.can_access(class))
    }

    fn is_dex(&self) -> bool {
        matches!(self.method.class().constants(), Constants::Dex(_))
    }

    fn accessor(&self) -> Accessor<'a> {
        Accessor { package: self.package, host: self.host, is_dex: self.is_dex() }
    }

    fn can_use(&self, member: Member<'_>, holder: &'a LinkedClass, named: &LinkedClass) -> bool {
        self.accessor().can_use(member, holder, named, |host| self.nest(host) == self.nest(holder))
    }

    /// The host of the nest that a class of the running method's package is in.
    fn nest(&self, class: &'a LinkedClass) -> &'a LinkedClass {
        let is_hidden = |_: &&LinkedClass| self.find_hidden(class.class().name()).is_some();
        let class = self.host.filter(is_hidden).unwrap_or(class);
        let claimed = class.class().nest_host().and_then(|name| self.find(name));
        let admits = |host: &&LinkedClass| {
            host.shares_package(class) && host.class().has_nest_member(class.class().name())
        };
        claimed.filter(admits).unwrap_or(class)
    }

    /// An array has `Object`'s methods, overrides none, and makes `clone` public.
    fn array_method(&self, method: MethodRef<'_>, kind: CallKind) -> Option<MethodBinding<'a>> {
        self.class(method.class).filter(|_| kind == CallKind::Virtual)?;
        let found = self.find(ClassName::OBJECT)?.resolve_method(method.name, method.ty)?;
        let is_public =
            found.method.flags().contains(AccessFlags::PUBLIC) || method.name == "clone";
        direct(found.into()).filter(|_| is_public && !found.method.is_static())
    }
}

fn direct(selection: Selection<'_>) -> Option<MethodBinding<'_>> {
    selection.method().map(|it| MethodBinding::Direct(it.holder.class().name()))
}

/// What is left of a class after all array dimensions are taken off, unless that is primitive.
fn element_class(mut name: ClassName<'_>) -> Option<ClassName<'_>> {
    while let Some(component) = name.component() {
        name = component.class()?;
    }
    Some(name)
}

impl Resolver for MethodResolver<'_> {
    fn class(&self, name: ClassName<'_>) -> Option<ClassBinding> {
        let Some(element) = element_class(name) else {
            return Some(ClassBinding { is_exact: true, ..ClassBinding::default() });
        };
        let class = self.find_accessible(element)?;
        let is_class = element == name && !class.class().is_interface();
        let is_abstract = class.class().flags().contains(AccessFlags::ABSTRACT);
        let is_plain = is_class && !is_abstract && !class.has_finalizer() && name != CLASS;
        Some(ClassBinding {
            depth: is_class.then(|| class.depth()),
            is_exact: class.is_final(),
            instance_size: is_plain.then(|| class.instance_size()),
        })
    }

    fn field(&self, reference: FieldRef<'_>, access: FieldAccess) -> Option<FieldBinding<'_>> {
        if reference.class.component().is_some() {
            return None;
        }
        let named = self.find_accessible(reference.class)?;
        let found = named.resolve_field(reference.name, reference.ty)?;
        let (field, holder) = (found.field, found.holder.class().name());
        let writes_final = access.is_put() && field.flags().contains(AccessFlags::FINAL);
        let links = field.is_static() == access.is_static()
            && self.can_use(*field, found.holder, named)
            && (!writes_final || self.method.can_write_final(*field));
        links.then(|| FieldBinding {
            holder,
            offset: found.holder.field_offset(field),
            is_final: field.flags().contains(AccessFlags::FINAL)
                && !(field.is_static() && self.path.finals.are_reassigned(found.holder.class())),
            is_volatile: field.flags().contains(AccessFlags::VOLATILE)
                || UNSTABLE_FIELDS.iter().any(|it| holder.0 == it.0 && reference.name == it.1),
        })
    }

    fn method(
        &self,
        method: MethodRef<'_>,
        kind: CallKind,
        names_interface: Option<bool>,
    ) -> Option<MethodBinding<'_>> {
        // A hidden class is a class file even if its host is DEX, and must then guess its tags.
        let is_guessed =
            self.host.is_some_and(|it| matches!(it.class().constants(), Constants::Dex(_)));
        let names_interface = names_interface.filter(|_| !is_guessed);
        let must_be_interface = kind.is_dispatched().then_some(kind == CallKind::Interface);
        let fits = |is: bool| ![names_interface, must_be_interface].contains(&Some(!is));
        if method.class.component().is_some() {
            return self.array_method(method, kind).filter(|_| fits(false));
        }
        let named = self.find_accessible(method.class)?;
        let resolved = named.resolve_method(method.name, method.ty)?;
        let links = fits(named.class().is_interface())
            && resolved.method.is_static() != kind.has_receiver()
            && self.can_use(*resolved.method, resolved.holder, named)
            && !resolved.method.is_signature_polymorphic();
        if !links {
            return None;
        }
        if method.name.0.starts_with(b"<") {
            // R8 removes constructors that only call their superclass's, and ART finds that one.
            let is_found = resolved.holder == named || self.is_dex();
            return direct(resolved.into()).filter(|_| kind == CallKind::Special && is_found);
        }
        let is_fixed =
            resolved.method.flags().intersects(AccessFlags::PRIVATE | AccessFlags::FINAL)
                && !resolved.holder.class().is_interface();
        match kind {
            CallKind::Static => direct(resolved.into()),
            CallKind::Special | CallKind::Super => {
                direct(self.accessor().select_special(named, resolved, kind)?)
            }
            CallKind::Virtual if is_fixed => direct(resolved.into()),
            CallKind::Virtual if named.is_final() => direct(named.select(resolved)),
            CallKind::Virtual => named.vtable_index(resolved).map(MethodBinding::Vtable),
            // Even for a private method, since nothing else checks the receiver.
            CallKind::Interface => Some(MethodBinding::Interface),
        }
    }

    fn is_initialized(&self, name: ClassName<'_>) -> bool {
        let own_name = self.method.class().name();
        let is_ancestor = |own: &LinkedClass| {
            !own.class().is_interface() && own.ancestry().any(|it| it.class().name() == name)
        };
        (self.method.is_static() || self.method.name() == "<init>")
            && (name == own_name || self.find(own_name).is_some_and(is_ancestor))
    }

    fn is_subtype(&self, mut sub: ClassName<'_>, mut sup: ClassName<'_>) -> bool {
        while sub != sup && sup != ClassName::OBJECT {
            match (sub.component(), sup.component()) {
                (Some(a), Some(b)) => match a.class().zip(b.class()) {
                    Some(components) => (sub, sup) = components,
                    None => return false,
                },
                (Some(_), None) => return ARRAY_INTERFACES.contains(&sup),
                (None, Some(_)) => return false,
                (None, None) => {
                    let classes = self.known(sub).zip(self.known(sup));
                    return classes.is_some_and(|((_, sub), (_, sup))| sub.is_subtype_of(sup));
                }
            }
        }
        true
    }
}
