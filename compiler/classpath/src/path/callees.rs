//! What the inliner asks of a class path. Access plays no part: the call has linked already.

use oatmill_model::{CallKind, ClassName, Fact, MethodRef};

use super::hierarchy::{Hierarchy, is_concrete};
use super::linking::JDK_LOADER;
use super::source::Content;
use super::{ClassPath, MethodResolver};
use crate::link::{LinkedClass, Scope, Standing};
use crate::{Lambda, Method};

const BASE: &str = "java.base";

impl<'a> MethodResolver<'a> {
    /// Whether the running method's file may hold a copy of another resolver's method.
    ///
    /// The runtime must find its class by name, and by the names in the copy mean the same classes.
    /// That holds for `java.base`, and for the inputs that share the running method's loader.
    pub fn may_inline(&self, callee: &MethodResolver<'_>) -> bool {
        let [own, other] = [self.entry, callee.entry].map(|id| self.path.entry(id).module());
        let linked = || self.path.link_entry(callee.entry).as_ref();
        other == Some(BASE)
            || other == own
                && self.path.table[callee.entry].is_input
                && linked().is_ok_and(|class| class.standing() != Some(Standing::Invalid))
    }

    /// Whether a class that has been bound is the very one that the running method meets. A program
    /// may define its own version of any class of the class path that is not loaded yet.
    pub fn is_certain(&self, name: ClassName<'_>) -> bool {
        // The JDK lets no loader define a class in `java`.
        if name.bytes().starts_with(b"java/") || name == self.running().class {
            return true;
        }
        let is_other = |class: &&LinkedClass| class.package().loader != JDK_LOADER;
        // A lambda class is made from its host, whose code is running.
        let class = Lambda::host_name(name).map_or_else(|| self.known(name), |_| None);
        let host = self.accessor().host;
        class.filter(is_other).is_none_or(|it| host.is_some_and(|host| host.is_subtype_of(it)))
    }

    /// Whether initialising a class may run any code, or throw.
    pub fn has_initializer(&self, class: ClassName<'_>) -> bool {
        self.known(class).is_none_or(|it| it.may_fail_verification() || it.has_initializer())
    }

    /// See [`ClassPath::likely_callee`].
    pub fn likely_callee(&self, call: MethodRef<'_>, kind: CallKind) -> Option<Likely<'a>> {
        self.sink.inspect(|sink| sink.note(Fact::LikelyCallee(call, kind)));
        self.path.likely_callee(call, kind)
    }
}

impl ClassPath {
    /// Whether it has only the JDK's classes, which are all [certain](MethodResolver::is_certain).
    pub fn is_all_jdk(&self) -> bool {
        self.elements.iter().all(|element| matches!(element.content, Content::Jdk(_)))
    }
}

/// The class that declares a call's likely callee, and the receiver's class if only one is likely.
type Likely<'a> = (ClassName<'a>, Option<ClassName<'a>>);

impl ClassPath {
    /// A method of the very class that `method` names, and the resolver for its references.
    pub fn declaration(&self, method: MethodRef<'_>) -> Option<(MethodResolver<'_>, Method<'_>)> {
        let (id, holder) = self.known(method.class)?;
        let method = holder.class().find_method(method.name, method.ty)?;
        Some((self.entry(id).resolver(method), method))
    }

    /// What a dispatched call is likely to choose.
    ///
    /// If it names an input, that is what all the known subtypes agree on. Below any other class
    /// nothing is known, and the guess is that class itself.
    pub fn likely_callee(&self, call: MethodRef<'_>, kind: CallKind) -> Option<Likely<'_>> {
        let (id, named) = self.known(call.class)?;
        let resolved = named.resolve_method(call.name, call.ty)?;
        let (receiver, is_alone) = if self.table[id].is_input {
            let hierarchy = self.hierarchy.get_or_init(|| Hierarchy::new(self));
            let receivers = hierarchy.agreeing(named, resolved)?;
            (&*receivers[0], receivers.len() == 1)
        } else {
            (Some(named).filter(|it| is_concrete(it) && it.depth() > 0)?, true)
        };
        let holder = receiver.select_for(resolved, kind)?.holder.class().name();
        // A guard on the method finds only code in the same file.
        let can_guard = is_alone || self.table[self.known(holder)?.0].is_input;
        can_guard.then(|| (holder, is_alone.then(|| receiver.class().name())))
    }
}
