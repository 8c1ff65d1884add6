//! Binds one method's references against a class path.

use oatmill_model::{ClassName, Fact, MethodRef};

use super::ClassPath;
use super::linking::Linked;
use super::table::EntryId;
use crate::link::{Accessor, Binder, LinkedClass, Package, Scope};
use crate::{Lambda, Method};

/// Is told of all that a resolver's answers rest on, so that code can be reused while that stands.
pub trait DependencySink: std::fmt::Debug {
    /// An answer has been given that holds while `fact` does.
    fn note(&self, fact: Fact<'_>);
}

/// The [`Resolver`](oatmill_model::Resolver) for one running method. Making one is cheap.
pub type MethodResolver<'a> = Binder<'a, PathScope<'a>>;

/// A class path, as one method sees it.
///
/// A class that does not link on this class path may yet link at run time. Its methods still bind
/// the references whose access does not depend on its ancestors.
#[derive(Clone, Copy, Debug)]
pub struct PathScope<'a> {
    pub(super) path: &'a ClassPath,
    pub(super) entry: EntryId,
    method: Method<'a>,
    package: Package<'a>,
    /// The class whose access rights apply: the method's own or, for a hidden class, its host.
    host: Option<&'a LinkedClass>,
    pub(super) sink: Option<&'a dyn DependencySink>,
}

impl<'a> MethodResolver<'a> {
    pub(super) fn new(path: &'a ClassPath, entry: EntryId, method: Method<'a>) -> Self {
        let package = Package { loader: path.loader(entry), name: method.class().package() };
        let host = path.link_entry(entry).as_deref().ok();
        Self::over(PathScope { path, entry, method, package, host, sink: None })
    }

    /// The same resolver, telling a sink what its answers rest on.
    #[must_use]
    pub fn reporting_to(self, sink: Option<&'a dyn DependencySink>) -> Self {
        Self::over(PathScope { sink, ..*self })
    }

    /// Who is told of its answers.
    pub fn sink(&self) -> Option<&'a dyn DependencySink> {
        self.sink
    }

    /// The method that it binds for.
    pub fn running(&self) -> MethodRef<'a> {
        self.method.reference()
    }
}

impl<'a> PathScope<'a> {
    /// Only its host and the host's other hidden classes can name a hidden class.
    fn find_hidden(&self, name: ClassName<'_>) -> Option<&'a Linked> {
        Lambda::host_name(name).filter(|&host| host == self.path.table.name(self.entry))?;
        self.path.link_hidden(self.entry, name)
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
}

impl<'a> Scope<'a> for PathScope<'a> {
    fn subject(&self) -> Method<'a> {
        self.method
    }

    fn accessor(&self) -> Accessor<'a> {
        Accessor { package: self.package, host: self.host, is_dex: self.method.class().is_dex() }
    }

    fn find(&self, name: ClassName<'_>) -> Option<&'a LinkedClass> {
        self.sink.inspect(|sink| sink.note(Fact::SameShape(name)));
        if name == self.path.table.name(self.entry) {
            return self.host;
        }
        let listed = || self.path.lookup(name, self.entry).map(|id| self.path.link_entry(id));
        self.find_hidden(name).or_else(listed)?.as_deref().ok()
    }

    fn known(&self, name: ClassName<'_>) -> Option<&'a LinkedClass> {
        self.sink.inspect(|sink| sink.note(Fact::SameShape(name)));
        let visible = self.path.known(name).filter(|&(id, _)| self.path.can_see(self.entry, id));
        visible.map(|(_, class)| class)
    }

    fn can_access(&self, class: &'a LinkedClass) -> bool {
        self.package.can_access(class)
    }

    fn shares_nest(&self, host: &'a LinkedClass, holder: &'a LinkedClass) -> bool {
        self.nest(host) == self.nest(holder)
    }
}
