//! Links the classes of a class path, ancestors first.

use std::sync::Arc;

use oatmill_model::ClassName;
use rustc_hash::FxHashSet;

use super::ClassPath;
use super::table::{Definition, EntryId};
use crate::link::{Domain, LinkError, LinkedClass};
use crate::{Class, Lambda};

pub(super) type Linked = Result<Arc<LinkedClass>, LinkError>;

/// Two loaders are enough: no two of the JDK's modules share a package.
pub(super) const JDK_LOADER: u32 = 0;
const APPLICATION_LOADER: u32 = 1;

fn supertypes(class: &Class) -> impl Iterator<Item = ClassName<'_>> {
    class.superclass().into_iter().chain(class.interfaces())
}

impl ClassPath {
    /// The JDK's classes see only each other.
    pub(super) fn can_see(&self, referrer: EntryId, other: EntryId) -> bool {
        !self.table[referrer].is_jdk() || self.table[other].is_jdk()
    }

    /// The class that `referrer` means by a name.
    pub(super) fn lookup(&self, name: ClassName<'_>, referrer: EntryId) -> Option<EntryId> {
        let found = self.table.find(name.bytes()).filter(|&id| self.can_see(referrer, id));
        if found.is_none() {
            self.note_missing(name, referrer);
        }
        found
    }

    pub(super) fn loader(&self, id: EntryId) -> u32 {
        if self.table[id].is_jdk() { JDK_LOADER } else { APPLICATION_LOADER }
    }

    /// A class, hidden or not, and its entry or its host's. A missing one is not noted as such.
    pub(super) fn link_named(&self, name: ClassName<'_>) -> Option<(EntryId, &Linked)> {
        if let Some(id) = self.table.find(name.bytes()) {
            return Some((id, self.link_entry(id)));
        }
        let host = self.table.find(Lambda::host_name(name)?.bytes())?;
        Some((host, self.link_hidden(host, name)?))
    }

    /// Like [`Self::link_named`], for a class that links.
    pub(super) fn known(&self, name: ClassName<'_>) -> Option<(EntryId, &LinkedClass)> {
        let (id, linked) = self.link_named(name)?;
        Some((id, linked.as_deref().ok()?))
    }

    pub(super) fn link_entry(&self, id: EntryId) -> &Linked {
        match self.table[id].lazy().linked.get() {
            Some(linked) => linked,
            None => self.link_with_ancestors(id),
        }
    }

    /// A depth-first walk on a stack of its own, since the input decides the depth.
    #[cold]
    fn link_with_ancestors(&self, root: EntryId) -> &Linked {
        let visit = |id| {
            let names = self.table.load(id).into_iter().flat_map(|class| supertypes(class));
            (id, names.filter_map(move |name| self.lookup(name, id)))
        };
        let mut stack = vec![visit(root)];
        let mut seen = FxHashSet::from_iter([root]);
        loop {
            let (id, ancestors) = stack.last_mut().expect("the root is popped last");
            let id = *id;
            match ancestors
                .find(|&it| self.table[it].lazy().linked.get().is_none() && seen.insert(it))
            {
                Some(ancestor) => stack.push(visit(ancestor)),
                None => {
                    let linked = self.table[id].lazy().linked.get_or_init(|| {
                        let class =
                            self.table.load(id).map_err(|it| LinkError::Damaged(it.clone()));
                        self.link_class(class?, id)
                    });
                    stack.pop();
                    if stack.is_empty() {
                        return linked;
                    }
                }
            }
        }
    }

    /// The hidden class of `host` that has this name.
    pub(super) fn link_hidden(&self, host: EntryId, name: ClassName<'_>) -> Option<&Linked> {
        let index = self.table.load(host).ok()?.hidden_class_index(name)?;
        self.link_all_hidden(host).get(index)
    }

    pub(super) fn link_all_hidden(&self, host: EntryId) -> &[Linked] {
        let Ok(class) = self.table.load(host) else { return &[] };
        let link = |hidden: &Arc<Class>| {
            for id in supertypes(hidden).filter_map(|name| self.lookup(name, host)) {
                self.link_entry(id);
            }
            self.link_class(hidden, host)
        };
        self.table[host]
            .lazy()
            .hidden
            .get_or_init(|| class.hidden_classes().iter().map(link).collect())
    }

    /// Links the class of `entry`, or a hidden class of it, after a visit to all its supertypes.
    fn link_class(&self, class: &Arc<Class>, entry: EntryId) -> Linked {
        let supertype = |name| {
            let id = self.lookup(name, entry).ok_or_else(|| LinkError::missing(name))?;
            // One that is still unlinked is waiting for this class.
            self.table[id].lazy().linked.get().cloned().unwrap_or(Err(LinkError::Circular))
        };
        let superclass = class.superclass().map(supertype).transpose()?;
        let interfaces = class.interfaces().map(supertype).collect::<Result<Vec<_>, _>>()?;
        let is_exported = match &self.table[entry].definition {
            Definition::Jdk { jdk, module, .. } => {
                jdk.exports(&jdk.modules()[*module as usize], class.package())
            }
            _ => true,
        };
        let domain = Domain { loader: self.loader(entry), is_exported };
        LinkedClass::new(Arc::clone(class), domain, superclass, &interfaces).map(Arc::new)
    }
}
